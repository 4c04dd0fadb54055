/* Each math function, on special values and seeded random ones, is within CUDA's error bound.
 * usage: test-dialect-math DEVICE [SAMPLES]     with SAMPLES it prints each worst error too */
#include "math_functions.h"
#include "tests/support/support.h"

#include <err.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double specials[] = {0,
                                  0.5,
                                  1,
                                  2,
                                  3,
                                  2.5,
                                  88.72,
                                  103.9,
                                  709.7,
                                  744.4,
                                  1e5,
                                  0x1p24 + 2,
                                  0x1p53,
                                  FLT_TRUE_MIN,
                                  FLT_MIN,
                                  FLT_MAX,
                                  DBL_TRUE_MIN,
                                  DBL_MIN,
                                  DBL_MAX,
                                  INFINITY,
                                  NAN};

enum { SPECIALS = 2 * sizeof specials / sizeof *specials, PAIRS = SPECIALS * SPECIALS, BLOCK = 64 };

static size_t samples = 6144;
static bool is_verbose;
static unsigned short seed[3] = {2, 0, 26};

static double special(size_t k) { return k % 2 ? -specials[k / 2] : specials[k / 2]; }

static double between(double low, double high) { return low + (high - low) * erand48(seed); }

static double random_value(int is_double) {
    double sign = nrand48(seed) % 3 ? 1 : -1;
    switch (nrand48(seed) % 9) {
    case 0: return sign * between(0, 1);
    case 1: return sign * between(0, 8);
    case 2: return sign * between(0, 40);
    case 3: return sign * between(0, is_double ? 760 : 110);
    case 4: return sign * exp2(is_double ? between(-1075, 1024) : between(-150, 128));
    case 5: return sign * exp2(between(-30, 34));
    case 6: return sign * (1 + between(-1, 1) * exp2(between(-24, 0)));
    case 7: return sign * rint(exp2(between(0, 18))) * M_PI_2;
    default: return sign * rint(between(0, 40)) / 2;
    }
}

/* The first inputs are every pair of special values. */
static void fill(double *x, double *y, int is_double) {
    for (size_t i = 0; i < samples; i++) {
        x[i] = i < PAIRS ? special(i % SPECIALS) : random_value(is_double);
        y[i] = i < PAIRS ? special(i / SPECIALS) : random_value(is_double);
        if (!is_double) x[i] = (float)x[i], y[i] = (float)y[i];
    }
}

static kiln_program *build(int is_double) {
    char *text = NULL;
    size_t size = 0;
    FILE *source = open_memstream(&text, &size);
    if (!source) err(EXIT_FAILURE, "open_memstream");
    fputs(is_double ? "typedef double T;\n#define F(name) name\n"
                    : "typedef float T;\n#define F(name) name##f\n",
          source);
    for (size_t k = 0; k < math_function_count; k++) {
        const math_function *function = &math_functions[k];
        if (function->ulps[is_double] == NO_SUCH_FORM) continue;
        fprintf(source,
                "extern \"C\" __global__ void run%zu(double *out, double *xs, double *ys) {\n"
                "    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                "    T x = xs[i], y = ys[i];\n",
                k);
        if (function->call)
            fprintf(source, "    out[i] = %s;\n}\n", function->call);
        else
            fprintf(source, "    out[i] = F(%s)(x);\n}\n", function->name);
    }
    fclose(source);
    kiln_program *program = NULL;
    assert_ok(kiln_program_create(test_context, &(kiln_source){.text = text}, &program));
    free(text);
    return program;
}

/* How many numbers of the type lie from zero to |x|. */
static int64_t ordinal(double x, int is_double) {
    union {
        double wide;
        float narrow;
        int64_t wide_bits;
        int32_t narrow_bits;
    } pun;
    if (is_double)
        pun.wide = fabs(x);
    else
        pun.narrow = fabsf((float)x);
    return is_double ? pun.wide_bits : pun.narrow_bits;
}

/* A wrong sign, of a zero too, and a wrong NaN are infinitely far off. */
static double distance(double got, long double exact, int is_double) {
    double want = is_double ? (double)exact : (float)exact;
    if (isnan(got) || isnan(want)) return isnan(got) && isnan(want) ? 0 : INFINITY;
    if (!signbit(got) != !signbit(want)) return INFINITY;
    return (double)llabs(ordinal(got, is_double) - ordinal(want, is_double));
}

static bool is_accurate(const math_function *function, int is_double, const double *got,
                        const double *x, const double *y) {
    double worst = 0;
    size_t at = 0;
    for (size_t i = 0; i < samples; i++) {
        long double exact = function->unary ? function->unary(x[i]) : function->binary(x[i], y[i]);
        double error = distance(got[i], exact, is_double);
        double slack = function->slack ? function->slack(x[i], exact, is_double) : 0;
        if (error > worst && !(fabsl(got[i] - exact) < slack)) worst = error, at = i;
    }
    bool passes = worst <= function->ulps[is_double];
    if (!passes || is_verbose)
        print_message("%s %s: %g ulp of %d, giving %a for x = %a, y = %a\n", passes ? "  " : "!!",
                      function->name, worst, function->ulps[is_double], got[at], x[at], y[at]);
    return passes;
}

/* A kernel that fell back would leave the vector forms untested. */
static void assert_chosen_executor(kiln_kernel *kernel, kiln_range range) {
    const char *chosen = getenv("KILN_CPU_EXECUTOR");
    kiln_executor executor;
    assert_ok(kiln_kernel_executor(kernel, range, &executor));
    if (chosen && test_is_on("cpu")) assert_string_equal(executor.name, chosen);
}

static void check_all(int is_double) {
    double *out = NULL;
    assert_ok(KILN_ALLOC(test_queue, KILN_MEMORY_HOST, 3 * samples, &out));
    double *x = out + samples, *y = x + samples;
    fill(x, y, is_double);
    kiln_program *program = build(is_double);
    int inaccurate = 0;
    for (size_t k = 0; k < math_function_count; k++) {
        if (math_functions[k].ulps[is_double] == NO_SUCH_FORM) continue;
        char name[32];
        snprintf(name, sizeof name, "run%zu", k);
        kiln_kernel *kernel = NULL;
        kiln_arg args[] = {KILN_ARG(out), KILN_ARG(x), KILN_ARG(y)};
        assert_ok(kiln_program_kernel(program, name, &kernel));
        kiln_range range = kiln_blocks((int64_t)samples / BLOCK, BLOCK);
        assert_chosen_executor(kernel, range);
        assert_ok(kiln_launch(test_queue, kernel, range, args, 3));
        assert_ok(kiln_queue_wait(test_queue));
        inaccurate += !is_accurate(&math_functions[k], is_double, out, x, y);
    }
    kiln_program_release(program);
    assert_int_equal(inaccurate, 0);
}

static void float_functions_keep_their_bounds(void **state) {
    (void)state;
    check_all(false);
}

static void double_functions_keep_their_bounds(void **state) {
    (void)state;
    check_all(true);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(float_functions_keep_their_bounds),
                                       cmocka_unit_test(double_functions_keep_their_bounds)};
    is_verbose = argc > 2;
    if (is_verbose) samples = strtoul(argv[2], NULL, 10) / BLOCK * BLOCK;
    test_start(argc, argv);
    return test_finish(cmocka_run_group_tests(tests, NULL, NULL));
}
