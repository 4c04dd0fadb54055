/* The same kernels, checked by the C++ compiler. */
#include "macro_test.c" /* NOLINT(bugprone-suspicious-include) */
