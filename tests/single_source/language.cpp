/* The same kernels and launches, compiled as C++. */
#include "tests/single_source/language.c" /* NOLINT(bugprone-suspicious-include) */
