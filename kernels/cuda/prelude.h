/* What every CUDA kernel sees before its first line, beyond NVRTC's own declarations. */
#pragma once

/* CCCL redefines the limits of the integer types, with other spellings. */
#pragma nv_diag_suppress 47

#include "kiln_compiler_macros.h"

#include "kiln_base.h"

#include "kiln_launch.h"
#include "kiln_raise.h"
#include "kiln_runtime_flags.h"

/* For the line that the worker puts into <cooperative_groups.h>. */
template <int _Zero = 0> bool __kiln_is_cooperative() { return __kiln_link<_Zero>.is_cooperative; }
