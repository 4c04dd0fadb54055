#include "jit/whole/headers.h"

#include <string.h>
#include <strings.h>

#define STD_TEMPLATES                                                                              \
    "vector map set multimap multiset unordered_map unordered_set list forward_list deque queue "  \
    "priority_queue stack valarray function unique_ptr shared_ptr weak_ptr future basic_string "   \
    "basic_ostream basic_istream uniform_int_distribution uniform_real_distribution "              \
    "normal_distribution"
#define STD_CLASSES                                                                                \
    "string wstring ostream istream iostream fstream ofstream ifstream stringstream "              \
    "ostringstream istringstream thread mutex exception runtime_error mt19937 mt19937_64 "         \
    "default_random_engine"

bool whole_is_system_header(const char *name) {
    return whole_matches(
               name,
               "any atomic barrier bitset cctype cerrno cfenv charconv chrono ciso646 clocale "
               "codecvt compare concepts condition_variable csetjmp csignal cstdarg ctgmath cuchar "
               "cwchar cwctype deque exception execution filesystem format forward_list fstream "
               "future iomanip ios iosfwd iostream istream latch list locale map memory "
               "memory_resource mutex numbers optional ostream queue random ranges ratio regex "
               "scoped_allocator semaphore set shared_mutex source_location span sstream stack "
               "stdexcept streambuf string string_view system_error thread typeindex typeinfo "
               "unordered_map unordered_set valarray variant vector version bits/* ext/* "
               "experimental/* parallel/* tr1/* cxxabi.h") ||
           whole_matches(
               name, "alloca.h byteswap.h complex.h cpuid.h ctype.h dirent.h dlfcn.h emmintrin.h "
                     "endian.h err.h errno.h error.h execinfo.h fcntl.h features.h fenv.h "
                     "fnmatch.h getopt.h glob.h grp.h immintrin.h iso646.h libgen.h locale.h "
                     "malloc.h memory.h mm_malloc.h netdb.h nmmintrin.h pmmintrin.h poll.h "
                     "pthread.h pwd.h regex.h sched.h semaphore.h setjmp.h signal.h smmintrin.h "
                     "spawn.h stdarg.h stdatomic.h strings.h sysexits.h syslog.h termios.h "
                     "tgmath.h tmmintrin.h values.h wchar.h wctype.h x86intrin.h xmmintrin.h "
                     "arpa/* linux/* net/* netinet/* sys/*");
}

/* What kernels use of the parts of <cuda_runtime.h> is built in. */
static bool is_part_of_runtime(const char *name) {
    return whole_matches(name, "builtin_types.h channel_descriptor.h common_functions.h crt/* "
                               "cuda_device_runtime_api.h cuda_surface_types.h "
                               "cuda_texture_types.h device_atomic_functions.h "
                               "device_double_functions.h device_types.h driver_functions.h "
                               "host_config.h host_defines.h library_types.h sm_2* sm_3* sm_6* "
                               "surface_functions.h surface_indirect_functions.h surface_types.h "
                               "texture_fetch_functions.h texture_indirect_functions.h "
                               "texture_types.h");
}

bool whole_is_other_library(const char *name) {
    return whole_matches(name, "mpi.h omp.h openacc.h fftw3* cblas.h lapacke.h mkl.h hdf5.h "
                               "H5Cpp.h netcdf.h zlib.h png.h jpeglib.h Python.h GL/* GLES* GLFW/* "
                               "EGL/* X11/* SDL2/* vulkan/* gsl/* gtest/* opencv2/* pybind11/*");
}

static bool is_host_library(const char *name) {
    if (whole_matches(name, "thrust/*"))
        return !whole_matches(name, "thrust/complex.h thrust/pair.h thrust/tuple.h "
                                    "thrust/functional.h thrust/version.h thrust/iterator/*");
    return whole_matches(
               name,
               "cublas* cudnn* cufft.h cufftXt.h cufftw.h cufile.h cupti* curand.h "
               "curand_mtgp32_host.h cusolverDn.h cusolverSp* cusolverRf.h cusolverMg.h "
               "cusolver_common.h cusparse* cutensor.h cuda_profiler_api.h cudaProfiler.h "
               "cuda_gl_interop.h cuda_egl_interop.h cudaGL.h cudaEGL.h cuda_occupancy.h "
               "cudaTypedefs.h cudla.h nccl.h npp.h nppi* npps* nppdefs.h nvjpeg.h nvml.h "
               "nvrtc.h nvJitLink.h nvToolsExt* nvtx3/* cub/device/* cub/util_allocator.cuh") ||
           whole_is_other_library(name);
}

bool whole_is_host_header(const char *name) {
    return whole_is_system_header(name) || is_part_of_runtime(name) || is_host_library(name);
}

const char *whole_library_signs(const char *name) {
    if (whole_matches(name, "cub/*")) return "cub CUB_*";
    if (whole_matches(name, "thrust/*")) return "thrust THRUST_*";
    if (whole_matches(name, "cuda/*")) return "cuda CCCL_* _CCCL* _LIBCUDACXX* NV_*";
    return whole_matches(name, "curand_*") ? "curand* CURAND_* skipahead*" : NULL;
}

bool whole_is_toolkit_header(const char *name) {
    return whole_library_signs(name) ||
           whole_matches(name, "cuda_fp* cuda_bf16.h cuda_pipeline* cuda_awbarrier* nv/* mma.h "
                               "cooperative_groups* cuComplex.h math_constants.h vector_types.h "
                               "vector_functions.h");
}

const char *whole_device_part(const char *name) {
    if (whole_matches(name, "cub/*")) return "cub/cub.cuh";
    return whole_matches(name, "thrust/*") ? "thrust/functional.h" : NULL;
}

bool whole_is_macro_of(const char *header, const char *macro) {
    size_t length = strcspn(header, "./_");
    return length && !strncasecmp(header, macro, length) && macro[length] == '_' &&
           !whole_is_system_header(header) && !is_part_of_runtime(header) &&
           !whole_matches(header, "cuda* cub/* thrust/*");
}

static bool is_any_missing(const whole_unit *unit) {
    WHOLE_EACH (const whole_header, header, unit->headers)
        if (!header->is_for_host) return true;
    return false;
}

static bool is_host_type(const whole_unit *unit, int at) {
    const whole_symbol *symbol = unit->tokens[at].symbol;
    const char *name = symbol->text.start;
    if (symbol->is_declared || symbol->is_declared_inside)
        return symbol->names_host_type || (symbol->names_scope && !whole_is(unit, at + 1, "::"));
    if (whole_is(unit, at + 1, ", ) = [") && !whole_is(unit, at - 1, "( , < :: const"))
        return false; /* a parameter's name */
    if (whole_is(unit, at - 1, "::") && whole_is(unit, at - 2, "std") &&
        whole_matches(name, "chrono filesystem string_view optional variant any atomic bitset"))
        return true;
    if (whole_matches(
            name, "steady_clock system_clock high_resolution_clock time_point cv testing pybind11"))
        return whole_is(unit, at + 1, ":: <") && !is_any_missing(unit);
    return whole_matches(name, STD_TEMPLATES " " STD_CLASSES) ||
           whole_matches(name, "FILE timeval timespec pthread_* MPI_* device_vector host_vector "
                               "device_ptr cudaGraph* cudaArray* cudaDevice* cudaMem* cublas* "
                               "cusparse* cusolver* cudnn* nccl* cufftHandle cufftResult "
                               "curandGenerator_t CUresult CUstream");
}

bool whole_has_host_type(const whole_unit *unit, int from, int to) {
    for (int at = from; at < to; at++)
        if (is_host_type(unit, at)) return true;
    return false;
}

static bool uses(const whole_unit *unit, const char *names) {
    WHOLE_EACH (whole_symbol *const, each, unit->symbols)
        if ((*each)->uses & WHOLE_USED_ALONE && !(*each)->is_declared &&
            whole_matches((*each)->text.start, names))
            return true;
    return false;
}

static bool has_passed_over(const whole_unit *unit, const char *names) {
    WHOLE_EACH (const whole_header, header, unit->headers)
        if (header->is_for_host && whole_matches(header->name, names)) return true;
    return unit->has_library && whole_matches("cub/", names);
}

/* With these a class can point to the host's objects, and a function can be declared with them. */
static void declare_host_classes(const whole_unit *unit, kiln_bytes *out) {
    WHOLE_EACH (whole_symbol *const, each, unit->symbols) {
        const char *name = (*each)->text.start;
        if (!((*each)->uses & WHOLE_USED_ALONE)) continue;
        bool is_template = whole_matches(name, STD_TEMPLATES);
        if ((is_template || whole_matches(name, STD_CLASSES)) && !(*each)->is_declared)
            kiln_bytes_printf(out, "namespace std { %sclass %s; }\n",
                              is_template ? "template <class...> " : "", name);
    }
}

void whole_write_supplies(whole_unit *unit, kiln_bytes *out) {
    static const struct {
        const char *headers; /* NULL if nvcc brings it with no include */
        const char *names, *text;
    } supplies[] = {
        {NULL, "FILE", "struct FILE;"},
        {NULL, "fill fill_n copy equal iter_swap lower_bound", "#include <algorithm>"},
        {"*",
         "clamp minmax min_element max_element for_each find find_if count count_if any_of none_of "
         "all_of copy_n transform reverse upper_bound binary_search sort minmax_element copy_if "
         "equal_range is_sorted",
         "#include <algorithm>"},
        {"bits/stdc++.h", "array", "#include <array>"},
        {"bits/stdc++.h", "tuple make_tuple tie apply", "#include <tuple>"},
        {"bits/stdc++.h", "complex polar", "#include <complex>"},
        {"bits/stdc++.h", "accumulate inner_product iota gcd lcm", "#include <numeric>"},
        {"bits/stdc++.h", "plus minus multiplies less greater invoke ref", "#include <functional>"},
        {"bits/stdc++.h", "begin end distance next prev", "#include <iterator>"},
        {"*", "FLT_* DBL_*", "#include <float.h>"},
        {"cublas* cusparse* cusolver* cudnn* nccl.h cub/* thrust/*",
         "half half2 __half* __float2half*", "#include <cuda_fp16.h>"},
        {"cublas* cusolver* nccl.h cub/*", "nv_bfloat16* __nv_bfloat16*", "#include <cuda_bf16.h>"},
        {"cublas* cusparse* cusolver* cufft*",
         "cuComplex cuFloatComplex cuDoubleComplex cuC* make_cu*", "#include <cuComplex.h>"},
        {"cufft*", "cufftReal cufftDoubleReal cufftComplex cufftDoubleComplex",
         "#include <cuComplex.h>\ntypedef float cufftReal;\ntypedef double cufftDoubleReal;\n"
         "typedef cuComplex cufftComplex;\ntypedef cuDoubleComplex cufftDoubleComplex;"},
        {"cufft*", "CUFFT_FORWARD CUFFT_INVERSE",
         "enum { CUFFT_FORWARD = -1, CUFFT_INVERSE = 1 };"},
        {"cublas*", "cublasOperation_t CUBLAS_OP_*",
         "typedef enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C } cublasOperation_t;"},
        {"cublas*", "cublasHandle_t", "typedef struct cublasContext *cublasHandle_t;"},
        {"cusparse*", "cusparseHandle_t", "typedef struct cusparseContext *cusparseHandle_t;"},
    };
    /* Clang would warn at each #line of a file's name that is not UTF-8, and NVRTC of each name
     * that only the host code uses. */
    kiln_bytes_printf(out, "#ifdef __clang__\n"
                           "#pragma clang diagnostic ignored \"-Winvalid-source-encoding\"\n"
                           "#else\n#pragma nv_diag_suppress 177\n#endif\n"
                           "#include <kiln_as_nvcc.h>\n");
    for (size_t i = 0; i < sizeof supplies / sizeof *supplies; i++)
        if ((!supplies[i].headers || has_passed_over(unit, supplies[i].headers)) &&
            uses(unit, supplies[i].names))
            kiln_bytes_printf(out, "%s\n", supplies[i].text);
    if (unit->has_name_restrict) kiln_bytes_printf(out, "#undef restrict\n");
    if (whole_named(unit, "throw")->uses & WHOLE_CALLED)
        kiln_bytes_printf(
            out,
            "struct __kiln_thrown { template <class T> operator T() { for (;;) __trap(); } };\n");
    if (has_passed_over(unit, "*")) declare_host_classes(unit, out);
    /* Thrust has these beside its algorithms, and they are those of the standard library. */
    for (const char *const *name = (const char *const[]){"min", "max", "swap", NULL}; *name; name++)
        if (whole_named(unit, *name)->uses & WHOLE_OF_THRUST && has_passed_over(unit, "thrust/*"))
            kiln_bytes_printf(out, "namespace thrust { using std::%s; }\n", *name);
}
