# runner/ launches the kernels of workloads/, on Kiln or on OpenCL.
add_library(kiln-workload STATIC runner/outputs.c runner/recipe.c runner/workload.c)
target_link_libraries(kiln-workload PUBLIC kiln kiln-base)
add_executable(bench-workloads runner/timing.c)
target_link_libraries(bench-workloads PRIVATE kiln-workload)

pkg_check_modules(OPENCL QUIET IMPORTED_TARGET OpenCL)
if(OPENCL_FOUND)
    add_executable(bench-opencl runner/timing.c runner/outputs.c runner/recipe.c
                                runner/workload_opencl.c)
    target_link_libraries(bench-opencl PRIVATE kiln-base PkgConfig::OPENCL)
endif()

# kiln_bench_beside_nvcc(NAME CUDA_FILE SOURCE...)
# Builds bench-NAME from C sources and one file for nvcc. That is slow, so only the target
# gpu-benchmarks builds these.
set(KILN_BENCH_ARCH sm_90 CACHE STRING "The GPU that nvcc builds the benchmarks' rivals for")
find_package(CUDAToolkit 12 QUIET)
add_custom_target(gpu-benchmarks)
function(kiln_bench_beside_nvcc name cuda_file)
    if(NOT CUDAToolkit_NVCC_EXECUTABLE)
        return()
    endif()
    add_custom_command(
        OUTPUT ${name}.o DEPENDS ${cuda_file} DEPFILE ${name}.d
        COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -O3 -std=c++17 -arch=${KILN_BENCH_ARCH}
                -Xcompiler=-fPIC -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include
                -MD -MF ${name}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/${cuda_file} -o ${name}.o)
    add_executable(bench-${name} EXCLUDE_FROM_ALL ${ARGN} race.c ${name}.o)
    target_link_libraries(bench-${name} PRIVATE kiln m CUDA::cudart_static stdc++)
    add_dependencies(gpu-benchmarks bench-${name})
endfunction()

# cpu/ measures the CPU device: its compiler, and its kernels against OpenMP's loops.
add_executable(bench-compile-growth cpu/compile_growth.c)
target_link_libraries(bench-compile-growth PRIVATE kiln kiln-base)

find_package(OpenMP QUIET COMPONENTS C)
if(OpenMP_C_FOUND)
    foreach(name reduction triad)
        add_executable(bench-${name} cpu/${name}.c race.c)
        target_link_libraries(bench-${name} PRIVATE kiln m OpenMP::OpenMP_C)
        target_compile_options(bench-${name} PRIVATE -O3 -ffp-contract=fast
                               $<$<NOT:$<BOOL:${CMAKE_CROSSCOMPILING}>>:-march=native>)
    endforeach()
endif()

# gpu/ measures kernels on an NVIDIA GPU, against those of nvcc and CUB.
kiln_bench_beside_nvcc(algorithms gpu/algorithms_cub.cu gpu/algorithms.c)
kiln_bench_beside_nvcc(ordinary gpu/ordinary_nvcc.cu gpu/ordinary.c gpu/ordinary_unannotated.c)
kiln_bench_beside_nvcc(gpu-triad gpu/triad_nvcc.cu gpu/triad.c)
kiln_bench_beside_nvcc(gpu-launch gpu/launch_driver.cu gpu/launch.c)
if(TARGET bench-gpu-launch)
    target_link_libraries(bench-gpu-launch PRIVATE CUDA::cuda_driver)
endif()

add_executable(bench-geometry EXCLUDE_FROM_ALL gpu/geometry.c race.c)
target_link_libraries(bench-geometry PRIVATE kiln m)
add_dependencies(gpu-benchmarks bench-geometry)

# algorithms/ measures sorts and selections, against CUB and the parallel standard library.
kiln_bench_beside_nvcc(gpu-sorting algorithms/peer_cub.cu algorithms/sorting.c)
if(TARGET bench-gpu-sorting)
    target_link_libraries(bench-gpu-sorting PRIVATE CUDA::curand)
endif()
find_package(TBB QUIET)
if(TBB_FOUND)
    add_executable(bench-cpu-sorting EXCLUDE_FROM_ALL algorithms/sorting.c race.c
                                                      algorithms/peer_standard.cpp)
    target_link_libraries(bench-cpu-sorting PRIVATE kiln m TBB::tbb)
    target_compile_options(bench-cpu-sorting PRIVATE -O3 -march=native -Wno-deprecated-declarations)
endif()

# runtime/ measures the library's own costs: memory, the cache, queues and graphs.
add_executable(bench-footprint runtime/footprint.c)
target_link_libraries(bench-footprint PRIVATE kiln)

add_executable(bench-cache runtime/cache.c)
target_link_libraries(bench-cache PRIVATE cache-answers PkgConfig::XXHASH)

add_executable(bench-queues runtime/queues.c race.c)
target_link_libraries(bench-queues PRIVATE kiln m)

add_executable(bench-cpp-launch EXCLUDE_FROM_ALL runtime/cpp_launch.cpp runtime/cpp_launch_c.c race.c)
target_link_libraries(bench-cpp-launch PRIVATE kiln m)
add_dependencies(gpu-benchmarks bench-cpp-launch)

kiln_bench_beside_nvcc(services runtime/services_cuda.cu runtime/services.c)

# fortran/ measures what the Fortran module adds to a launch.
if(TARGET Kiln::fortran)
    add_executable(bench-fortran-launch fortran/launch.c fortran/launch.f90 race.c)
    target_link_libraries(bench-fortran-launch PRIVATE Kiln::fortran m)
    set_target_properties(bench-fortran-launch PROPERTIES LINKER_LANGUAGE C)
endif()
