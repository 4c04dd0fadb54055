/* What every CUDA kernel sees before its first line, beyond NVRTC's own declarations. */
#pragma once

#include "kiln_base.h"

#if __has_include("kiln_launch.h")
#include "kiln_launch.h"
#endif
