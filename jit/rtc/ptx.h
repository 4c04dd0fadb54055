/* What a program defines, read from the PTX that NVRTC wrote. */
#pragma once

#include "jit/result.h"
#include "jit/rtc/compile.h"

typedef struct rtc_contents {
    kiln_jit_kernel *kernels;
    kiln_jit_variable *variables;
    size_t kernel_count, variable_count;
    rtc_strings strings; /* owns the names */
} rtc_contents;

/* Fills in all but the kernels' parameters and the variables' constness. */
void rtc_contents_read(const char *ptx, rtc_contents *out);
void rtc_contents_add_kernel(rtc_contents *contents, kiln_jit_kernel kernel);
void rtc_contents_free(rtc_contents *contents);
