/* What every CPU kernel sees before its first line: all that NVRTC offers with no include. Each
 * cold compile parses it, so whatever CUDA keeps behind an include stays out. */
#pragma once
#pragma clang system_header

#define __KILN_DEVICE_NAME "the CPU device"

#include "primitives.h"

#include "kiln_raise.h"

#include "builtin/language.h"
#include "kiln_base.h"

#include "builtin/vectors.h"

#include "builtin/indices.h"

#include "builtin/atomics.h"
#include "builtin/integers.h"
#include "builtin/math.h"
#include "builtin/packed.h"
#include "builtin/refusals.h"
#include "builtin/warp.h"

#include "kiln_launch.h"

/* NVRTC has none of these extensions, and a kernel that runs here should compile there. */
#pragma clang diagnostic error "-Wc++20-designator"
#pragma clang diagnostic error "-Wc99-extensions"
#pragma clang diagnostic error "-Wc11-extensions"
#pragma clang diagnostic error "-Wgnu-case-range"
#pragma clang diagnostic error "-Wgnu-conditional-omitted-operand"
#pragma clang diagnostic error "-Wgnu-statement-expression"
#pragma clang diagnostic error "-Wgnu-folding-constant"
