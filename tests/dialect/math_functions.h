/* The math functions under test, each with CUDA's error bound and an independent reference. */
#pragma once

#include <stddef.h>

enum { NO_SUCH_FORM = -1 };

typedef struct math_function {
    const char *name;
    const char *call; /* of x and y, with F(name) for the form under test; NULL means F(name)(x) */
    long double (*unary)(long double);
    long double (*binary)(long double, long double);

    /* Steps from the correctly rounded result, for float and for double. */
    int ulps[2];

    /* Where this is set, it gives an absolute error that passes too. */
    double (*slack)(double x, long double exact, int is_double);
} math_function;

extern const math_function math_functions[];
extern const size_t math_function_count;
