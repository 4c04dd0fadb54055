/* The C header <stdio.h>. Kernels have only printf, which is built in. */
#pragma once

#include <stddef.h>

typedef long ssize_t, off_t;

#define EOF (-1)
