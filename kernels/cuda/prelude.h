/* What every CUDA kernel sees before its first line, beyond NVRTC's own declarations. */
#pragma once

/* CCCL redefines the limits of the integer types, with other spellings. */
#pragma nv_diag_suppress 47

#include "kiln_base.h"

#include "kiln_launch.h"
#include "kiln_raise.h"
