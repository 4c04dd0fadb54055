/* What every CUDA kernel sees before its first line, beyond NVRTC's own declarations. */
#pragma once

/* CCCL redefines the limits of the integer types, with other spellings. */
#pragma nv_diag_suppress 47

/* Every other compiler defines these, and an #if would take them for 0 here. */
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__
#define __CHAR_BIT__ 8
#define __SIZEOF_INT__ 4
#define __SIZEOF_LONG__ 8
#define __SIZEOF_LONG_LONG__ 8
#define __SIZEOF_SIZE_T__ 8
#define __SIZEOF_POINTER__ 8
#define __SIZEOF_INT128__ 16

#include "kiln_base.h"

#include "kiln_launch.h"
#include "kiln_raise.h"

/* For the line that the worker puts into <cooperative_groups.h>. */
template <int _Zero = 0> bool __kiln_is_cooperative() { return __kiln_link<_Zero>.is_cooperative; }
