/* What every CUDA kernel sees before its first line, beyond NVRTC's own declarations. */
#pragma once

#include "kiln_base.h"

#include "kiln_launch.h"
