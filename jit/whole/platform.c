#include "jit/whole/platform.h"

#include "jit/whole/headers.h"

/* A file's layouts and arithmetic may depend on these, so they are the same for every target. */
const char WHOLE_PLATFORM[] =
    "__NVCC__=1 __NVCC_DIAG_PRAGMA_SUPPORT__=1 __CUDA_ARCH_LIST__=__CUDA_ARCH__ "
    "__CUDA_API_VER_MAJOR__=__CUDACC_VER_MAJOR__ __CUDA_API_VER_MINOR__=__CUDACC_VER_MINOR__ "
    "__CUDART_API_VERSION=CUDART_VERSION __CUDA_RUNTIME_H__=1 __CUDA_RUNTIME_API_H__=1 "
    "__VECTOR_TYPES_H__=1 __DRIVER_TYPES_H__=1 "
    "__GNUC__=12 __GNUC_MINOR__=2 __GNUC_PATCHLEVEL__=0 __GNUG__=12 __GXX_ABI_VERSION=1017 "
    "__GXX_EXPERIMENTAL_CXX0X__=1 __BIGGEST_ALIGNMENT__=16 __EXCEPTIONS=1 "
    "__cpp_exceptions=199711L __GXX_RTTI=1 __cpp_rtti=199711L "
    "__linux__=1 __linux=1 linux=1 __gnu_linux__=1 __unix__=1 __unix=1 unix=1 __ELF__=1 "
    "__x86_64__=1 __x86_64=1 __amd64__=1 __amd64=1 __LP64__=1 _LP64=1 __MMX__=1 __SSE__=1 "
    "__SSE2__=1 __SSE_MATH__=1 __SSE2_MATH__=1 "
    "__GLIBC__=2 __GLIBC_MINOR__=36 __GLIBCXX__=20220819 _GLIBCXX_RELEASE=12 "
    "_GLIBCXX_USE_CXX11_ABI=1 _GNU_SOURCE=1 _DEFAULT_SOURCE=1 _POSIX_SOURCE=1 "
    "_POSIX_C_SOURCE=200809L _XOPEN_SOURCE=700 _ISOC99_SOURCE=1 _ISOC11_SOURCE=1 __USE_GNU=1 "
    "__USE_MISC=1 __USE_XOPEN=1 __USE_ISOC99=1 _MATH_H=1 _STDIO_H=1 _STDLIB_H=1 _STRING_H=1 "
    "__GNUC_PREREQ(a,b)=((a)*100+(b)<=1202) __GLIBC_PREREQ(a,b)=((a)*100+(b)<=236) "
    "__BEGIN_DECLS=extern\"C\"{ __END_DECLS=} __THROW=noexcept "
    "__CUDA_ARCH_HAS_FEATURE__(name)=__CUDA_ARCH_FEAT_##name "
    "__OPTIMIZE__ __STRICT_ANSI__ "
    "__CUDACC_RTC__ __clang__ __clang_major__ __clang_minor__ __clang_patchlevel__ __llvm__ "
    "__CUDA__ __PTX__ __NVPTX__ __LITTLE_ENDIAN__ __SIZEOF_FLOAT128__ __FLOAT128__ __HIP__ "
    "__HIPCC__ __HIPCC_RTC__ __HIP_DEVICE_COMPILE__ __AMDGCN__ __AMDGPU__ ";

const char *whole_macros_of(const char *header) {
    static const struct {
        const char *headers, *macros;
    } table[] = {
        {"sys/param.h", "MIN(a,b) (((a)<(b))?(a):(b))\nMAX(a,b) (((a)>(b))?(a):(b))\nNBBY 8\n"
                        "howmany(x,y) (((x)+((y)-1))/(y))\nroundup(x,y) (howmany(x,y)*(y))\n"
                        "powerof2(x) ((((x)-1)&(x))==0)\nMAXPATHLEN 4096\nMAXHOSTNAMELEN 64\n"
                        "HZ 100\nEXEC_PAGESIZE 4096\nDEV_BSIZE 512\n"},
        {"values.h", "BITSPERBYTE 8\nCHARBITS 8\nSHORTBITS 16\nINTBITS 32\nLONGBITS 64\n"
                     "MINSHORT SHRT_MIN\nMAXSHORT SHRT_MAX\nMININT INT_MIN\nMAXINT INT_MAX\n"
                     "MINLONG LONG_MIN\nMAXLONG LONG_MAX\nMINFLOAT FLT_MIN\nMINDOUBLE DBL_MIN\n"
                     "MAXDOUBLE DBL_MAX\n"},
        {"sys/user.h", "PAGE_SHIFT 12\nPAGE_SIZE (1UL << 12)\n"},
        {"errno.h cerrno", "EPERM 1\nENOENT 2\nEIO 5\nEAGAIN 11\nENOMEM 12\nEFAULT 14\nEBUSY 16\n"
                           "EINVAL 22\nEDOM 33\nERANGE 34\nENOSYS 38\nEOVERFLOW 75\n"},
        {"fenv.h cfenv",
         "FE_TONEAREST 0\nFE_DOWNWARD 0x400\nFE_UPWARD 0x800\nFE_TOWARDZERO 0xc00\n"},
        {"byteswap.h", "bswap_16 __builtin_bswap16\nbswap_32 __builtin_bswap32\n"
                       "bswap_64 __builtin_bswap64\n"},
    };
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        if (whole_matches(header, table[i].headers)) return table[i].macros;
    return "";
}

bool whole_is_system_macro(const char *header, const char *macro) {
    return whole_is_system_header(header) &&
           whole_matches(macro,
                         "SIGINT SIGSEGV SIGFPE SIGBUS SIGKILL SIGTERM SIGUSR* O_RD* O_WRONLY "
                         "O_CLOEXEC O_DIRECT MAP_ANON* MAP_HUGE* MADV_* PROT_* RLIMIT_* "
                         "PTHREAD_* FE_* _SC_* _POSIX_*");
}

const char *whole_implicit_header_of(const char *macro) {
    static const struct {
        const char *header, *macros;
    } table[] = {
        {"float.h", "LDBL_* __LDBL_* __SIZEOF_LONG_DOUBLE__ DECIMAL_DIG __DECIMAL_DIG__"},
        {"stdint.h", "__INT_FAST* __UINT_FAST* __INT_LEAST* __UINT_LEAST* __WINT_* __SIG_ATOMIC_*"},
        {"math.h", "FP_INT_* FP_LLOGB* HUGE_VAL_F* MATH_ERRNO MATH_ERREXCEPT math_errhandling "
                   "SNAN SNANF SNANL issubnormal"},
        {"limits.h",
         "AIO_PRIO_DELTA_MAX BC_BASE_MAX BC_DIM_MAX BC_SCALE_MAX BC_STRING_MAX BOOL_MAX "
         "BOOL_WIDTH CHARCLASS_NAME_MAX COLL_WEIGHTS_MAX DELAYTIMER_MAX EXPR_NEST_MAX "
         "IOV_MAX LOGIN_NAME_MAX MAX_CANON MB_LEN_MAX MQ_PRIO_MAX NGROUPS_MAX NL_ARGMAX "
         "NL_LANGMAX NL_MSGMAX NL_NMAX NL_SETMAX NL_TEXTMAX PIPE_BUF PTHREAD_KEYS_MAX "
         "PTHREAD_STACK_MIN RE_DUP_MAX RTSIG_MAX SEM_VALUE_MAX TTY_NAME_MAX XATTR_*"},
        {"stdio.h", "FOPEN_MAX L_tmpnam P_tmpdir SEEK_SET SEEK_CUR SEEK_END SEEK_DATA SEEK_HOLE "
                    "TMP_MAX stdin stdout stderr"},
        {"stdlib.h", "FD_SETSIZE MB_CUR_MAX NFDBITS WEXITSTATUS WIFEXITED WNOHANG"},
        {"endian.h", "htobe* htole* be16toh be32toh be64toh le16toh le32toh le64toh"},
        {"time.h", "CLOCK_BOOTTIME* CLOCK_MONOTONIC* CLOCK_PROCESS_CPUTIME_ID CLOCK_REALTIME* "
                   "CLOCK_TAI CLOCK_THREAD_CPUTIME_ID TIMER_ABSTIME TIME_UTC"},
        {"driver_types.h",
         "CUDA_IPC_HANDLE_SIZE cudaArrayColorAttachment cudaArrayDeferredMapping cudaArraySparse* "
         "cudaDeviceBlockingSync cudaDeviceLmem* cudaDeviceMapHost cudaDeviceMask "
         "cudaDeviceSchedule* cudaDeviceSyncMemops cudaEventRecordDefault cudaEventRecordExternal "
         "cudaEventWait* cudaExternal* cudaGraphKernelNodePort* cudaInitDeviceFlags* "
         "cudaIpcMemLazy* "
         "cudaKernelNodeAttr* cudaMemPoolCreateUsage* cudaNvSci* cudaOccupancyD* "
         "cudaPeerAccessDefault cudaStreamAttr* cudaStreamFireAndForget cudaStreamGraph* "
         "cudaStreamTailLaunch"},
    };
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        if (whole_matches(macro, table[i].macros)) return table[i].header;
    return NULL;
}
