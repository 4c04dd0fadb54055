/* NVRTC, opened at run time, and the toolkit around it. */
#pragma once

#include "base/symbols.h"
#include "jit/rtc/compile.h"
#include "jit/rtc/cuda/gnu.h"

#include <limits.h>

#define NVRTC_FUNCTIONS(X)                                                                         \
    X(rtc_result, version, nvrtcVersion, (int *, int *))                                           \
    X(const char *, error_string, nvrtcGetErrorString, (rtc_result))                               \
    X(rtc_result, count_architectures, nvrtcGetNumSupportedArchs, (int *))                         \
    X(rtc_result, list_architectures, nvrtcGetSupportedArchs, (int *))                             \
    X(rtc_result, create, nvrtcCreateProgram,                                                      \
      (rtc_program *, const char *, const char *, int, const char *const *, const char *const *))  \
    X(rtc_result, destroy, nvrtcDestroyProgram, (rtc_program *))                                   \
    X(rtc_result, add_name, nvrtcAddNameExpression, (rtc_program, const char *))                   \
    X(rtc_result, compile, nvrtcCompileProgram, (rtc_program, int, const char *const *))           \
    X(rtc_result, lowered_name, nvrtcGetLoweredName, (rtc_program, const char *, const char **))   \
    X(rtc_result, log_size, nvrtcGetProgramLogSize, (rtc_program, size_t *))                       \
    X(rtc_result, log, nvrtcGetProgramLog, (rtc_program, char *))                                  \
    X(rtc_result, ptx_size, nvrtcGetPTXSize, (rtc_program, size_t *))                              \
    X(rtc_result, ptx, nvrtcGetPTX, (rtc_program, char *))                                         \
    X(rtc_result, cubin_size, nvrtcGetCUBINSize, (rtc_program, size_t *))                          \
    X(rtc_result, cubin, nvrtcGetCUBIN, (rtc_program, char *))

typedef struct rtc_library {
    NVRTC_FUNCTIONS(KILN_SYMBOL_FIELD)
    int major, minor;
    rtc_strings include_dirs;
} rtc_library;

extern rtc_library rtc;

/* Fills `rtc`, or says in the log why not. */
bool rtc_open(const char *path, kiln_bytes *log);

/* The newest architecture that this NVRTC knows, up to `wanted`; 0 if there is none. */
int rtc_nearest_architecture(int wanted);

/* nvrtc_files.c. How the running pass reads the user's source and headers. */
typedef enum { RTC_AS_WRITTEN, RTC_REWRITTEN, RTC_REWRITTEN_AS_CPP20 } rtc_reading;
extern rtc_reading rtc_rewriting;
