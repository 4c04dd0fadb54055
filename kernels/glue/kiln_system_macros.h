/* The constants of the GNU C library that nvcc gives a file with no include, beyond those of Kiln's
 * standard headers. jit/whole/platform.c lists the ones that are left out. */
#pragma once

#define __WORDSIZE 64
#define __LITTLE_ENDIAN 1234
#define __BIG_ENDIAN 4321
#define __PDP_ENDIAN 3412
#define __BYTE_ORDER __LITTLE_ENDIAN
#define __FLOAT_WORD_ORDER __LITTLE_ENDIAN
#define __FLOAT_WORD_ORDER__ __ORDER_LITTLE_ENDIAN__
#define LITTLE_ENDIAN 1234
#define BIG_ENDIAN 4321
#define PDP_ENDIAN 3412
#define BYTE_ORDER LITTLE_ENDIAN

#define WORD_BIT 32
#define LONG_BIT 64
#define CHAR_WIDTH 8
#define SCHAR_WIDTH 8
#define UCHAR_WIDTH 8
#define SHRT_WIDTH 16
#define USHRT_WIDTH 16
#define INT_WIDTH 32
#define UINT_WIDTH 32
#define LONG_WIDTH 64
#define ULONG_WIDTH 64
#define LLONG_WIDTH 64
#define ULLONG_WIDTH 64
#define SSIZE_MAX LONG_MAX
#define LONG_LONG_MIN LLONG_MIN
#define LONG_LONG_MAX LLONG_MAX
#define ULONG_LONG_MAX ULLONG_MAX

#define PATH_MAX 4096
#define NAME_MAX 255
#define FILENAME_MAX 4096
#define HOST_NAME_MAX 64
#define LINE_MAX 2048
#define MAX_INPUT 255
#define NZERO 20
#define BUFSIZ 8192
#define EOF (-1)

#define __STDC_IEC_559__ 1
#define FP_ILOGB0 INT_MIN
#define FP_ILOGBNAN INT_MIN
#define M_Ef ((float)M_E)
#define M_LOG2Ef ((float)M_LOG2E)
#define M_LOG10Ef ((float)M_LOG10E)
#define M_LN2f ((float)M_LN2)
#define M_LN10f ((float)M_LN10)
#define M_PIf ((float)M_PI)
#define M_PI_2f ((float)M_PI_2)
#define M_PI_4f ((float)M_PI_4)
#define M_1_PIf ((float)M_1_PI)
#define M_2_PIf ((float)M_2_PI)
#define M_2_SQRTPIf ((float)M_2_SQRTPI)
#define M_SQRT2f ((float)M_SQRT2)
#define M_SQRT1_2f ((float)M_SQRT1_2)

/* A device's long double is a double. */
#define HUGE_VALL HUGE_VAL
#define M_El M_E
#define M_LOG2El M_LOG2E
#define M_LOG10El M_LOG10E
#define M_LN2l M_LN2
#define M_LN10l M_LN10
#define M_PIl M_PI
#define M_PI_2l M_PI_2
#define M_PI_4l M_PI_4
#define M_1_PIl M_1_PI
#define M_2_PIl M_2_PI
#define M_2_SQRTPIl M_2_SQRTPI
#define M_SQRT2l M_SQRT2
#define M_SQRT1_2l M_SQRT1_2
