/* The integer types of POSIX and glibc, for 64-bit Linux. */
#pragma once

#include <time.h>

typedef long ssize_t, off_t;
typedef unsigned char u_char, u_int8_t;
typedef unsigned short ushort, u_short, u_int16_t;
typedef unsigned uint, u_int, u_int32_t;
typedef unsigned long ulong, u_long, u_int64_t;
