/* Kiln's own declarations of the driver API and NVRTC, against the toolkit's headers. */
#include "jit/rtc/cuda/nvrtc.h"
#include "runtime/gpu/raster_api.h"
#include "tests/support/support.h"

#include <cuda.h>
#include <cudaProfiler.h>
#include <nvrtc.h>

/* An enumeration is compatible with the unsigned int that Kiln declares in its place. */
#define CHECK_FUNCTION(result, field, symbol, parameters)                                          \
    if (!__builtin_types_compatible_p(__typeof__(symbol), result parameters))                      \
        fail_msg("%s has another type", #symbol);

static void functions_have_the_toolkits_types(void **state) {
    (void)state;
    GPU_FUNCTIONS(CHECK_FUNCTION)
    CUDA_FUNCTIONS(CHECK_FUNCTION)
    NVRTC_FUNCTIONS(CHECK_FUNCTION)
}

/* The header turns cuMemAlloc into cuMemAlloc_v2, and dlsym needs the latter. Drivers before 12.8
 * have only the first cuEventElapsedTime. */
static void symbols_are_the_current_versions(void **state) {
    (void)state;
#define CHECK_SYMBOL(result, field, symbol, parameters)                                            \
    if (strcmp(#symbol, "cuEventElapsedTime") != 0)                                                \
        assert_string_equal(#symbol, KILN_EXPANDED_(symbol));
    GPU_FUNCTIONS(CHECK_SYMBOL)
    CUDA_FUNCTIONS(CHECK_SYMBOL)
}

static void constants_have_the_toolkits_values(void **state) {
    (void)state;
#define CHECK_CONSTANT(field, name, value) assert_int_equal(name, value);
    GPU_CONSTANTS(CHECK_CONSTANT)
    GPU_RASTER_CONSTANTS(CHECK_CONSTANT)
    assert_int_equal(CUDA_HEAP_LIMIT, CU_LIMIT_MALLOC_HEAP_SIZE);
    assert_int_equal(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + 2);
    assert_int_equal(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + 2);
}

static void a_copy_of_rows_has_the_toolkits_layout(void **state) {
    (void)state;
    assert_int_equal(sizeof(gpu_rows), sizeof(CUDA_MEMCPY2D));
    assert_int_equal(offsetof(gpu_rows, from.memory_type), offsetof(CUDA_MEMCPY2D, srcMemoryType));
    assert_int_equal(offsetof(gpu_rows, from.address), offsetof(CUDA_MEMCPY2D, srcDevice));
    assert_int_equal(offsetof(gpu_rows, to.pitch), offsetof(CUDA_MEMCPY2D, dstPitch));
    assert_int_equal(offsetof(gpu_rows, count), offsetof(CUDA_MEMCPY2D, Height));
}

static void a_kernel_node_has_the_toolkits_layout(void **state) {
    (void)state;
    typedef CUDA_KERNEL_NODE_PARAMS theirs;
    assert_int_equal(sizeof(gpu_kernel_call), sizeof(theirs));
    assert_int_equal(offsetof(gpu_kernel_call, block), offsetof(theirs, blockDimX));
    assert_int_equal(offsetof(gpu_kernel_call, shared_bytes), offsetof(theirs, sharedMemBytes));
    assert_int_equal(offsetof(gpu_kernel_call, params), offsetof(theirs, kernelParams));
}

static void a_launch_with_an_attribute_has_the_toolkits_layout(void **state) {
    (void)state;
    assert_true(__builtin_types_compatible_p(__typeof__(((gpu_api *)NULL)->launch_with),
                                             __typeof__(&cuLaunchKernelEx)));
    assert_int_equal(GPU_MAY_START_EARLY, CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
    assert_int_equal(sizeof(gpu_attribute), sizeof(CUlaunchAttribute));
    assert_int_equal(offsetof(gpu_attribute, value), offsetof(CUlaunchAttribute, value));
    assert_int_equal(sizeof(gpu_launch_call), sizeof(CUlaunchConfig));
    assert_int_equal(offsetof(gpu_launch_call, stream), offsetof(CUlaunchConfig, hStream));
    assert_int_equal(offsetof(gpu_launch_call, attribute_count),
                     offsetof(CUlaunchConfig, numAttrs));
}

static void rasters_have_the_toolkits_layouts(void **state) {
    (void)state;
#define CHECK_LAYOUT(ours, member, theirs, their_member)                                           \
    assert_true(sizeof(ours) == sizeof(theirs) &&                                                  \
                offsetof(ours, member) == offsetof(theirs, their_member))
    CHECK_LAYOUT(gpu_array_shape, flags, CUDA_ARRAY3D_DESCRIPTOR, Flags);
    CHECK_LAYOUT(gpu_resource, width, CUDA_RESOURCE_DESC, res.linear.sizeInBytes);
    CHECK_LAYOUT(gpu_resource, pitch, CUDA_RESOURCE_DESC, res.pitch2D.pitchInBytes);
    CHECK_LAYOUT(gpu_sampling, level_filter, CUDA_TEXTURE_DESC, mipmapFilterMode);
    CHECK_LAYOUT(gpu_sampling, border, CUDA_TEXTURE_DESC, borderColor);
    CHECK_LAYOUT(gpu_box, from.address, CUDA_MEMCPY3D, srcDevice);
    CHECK_LAYOUT(gpu_box, to.array, CUDA_MEMCPY3D, dstArray);
    CHECK_LAYOUT(gpu_box, depth, CUDA_MEMCPY3D, Depth);
}

TEST_MAIN(cmocka_unit_test(rasters_have_the_toolkits_layouts),
          cmocka_unit_test(a_launch_with_an_attribute_has_the_toolkits_layout),
          cmocka_unit_test(a_kernel_node_has_the_toolkits_layout),
          cmocka_unit_test(a_copy_of_rows_has_the_toolkits_layout),
          cmocka_unit_test(functions_have_the_toolkits_types),
          cmocka_unit_test(symbols_are_the_current_versions),
          cmocka_unit_test(constants_have_the_toolkits_values))
