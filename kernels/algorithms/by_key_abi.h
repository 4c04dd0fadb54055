/* What by_key.cu and runtime/algorithm/by_key.c agree on. Compiled as C and as device code. */
#pragma once

enum { BY_KEY_FOLD, BY_KEY_INCLUSIVE, BY_KEY_EXCLUSIVE }; /* the kernels' `mode` */
enum { BY_KEY_TOTAL_BYTES = 16 };
