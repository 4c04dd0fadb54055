/* What every CPU kernel sees before its first line: all that NVRTC offers with no include. Every
 * compile pays for its size, so anything that needs an include in CUDA stays out. */
#pragma once
#pragma clang system_header

#define __KILN_DEVICE_NAME "the CPU device"

#include "primitives.h"

#include "kiln_raise.h"

#include "kiln_base.h"
#include "kiln_builtin/language.h"

#include "kiln_builtin/vectors.h"

#include "kiln_builtin/indices.h"

#include "atomics.h"
#include "heap.h"
#include "kiln_builtin/barrier_votes.h"
#include "kiln_builtin/cache_hints.h"
#include "kiln_builtin/integers.h"
#include "kiln_builtin/ordered_atomics.h"
#include "kiln_builtin/packed.h"
#include "kiln_builtin/refusals.h"
#include "kiln_builtin/runtime_types.h"
#include "kiln_builtin/warp.h"
#include "math.h"
#include "named_barriers.h"
#include "spaces.h"

#include "surfaces.h"
#include "textures.h"

#include "kiln_builtin/dpx.h"

#include "kiln_launch.h"

#include "kiln_builtin/strict.h"
