# Tests that need no real device.

add_library(fake-driver SHARED fake_driver.c)
set_target_properties(fake-driver PROPERTIES
    OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fake)

# kiln_test_on_fake_driver(NAME [ARGUMENT...])
# Runs test-NAME on "cuda", with the real NVRTC and a driver that runs no kernel.
function(kiln_test_on_fake_driver name)
    add_dependencies(test-${name} fake-driver)
    kiln_add_run(${name}.fake-cuda COMMAND test-${name} cuda ${ARGN})
    set_tests_properties(${name}.fake-cuda PROPERTIES
        ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:${PROJECT_BINARY_DIR}/tests/fake)
endfunction()

kiln_add_test(bad-calls SOURCES bad_calls.c)

foreach(file driver_services driver_use geometry)
    string(REPLACE _ - name ${file})
    add_executable(test-${name} ${file}.c)
    target_link_libraries(test-${name} PRIVATE kiln-test-support)
    kiln_test_on_fake_driver(${name})
endforeach()

find_package(CUDAToolkit 12 QUIET)
if(CUDAToolkit_FOUND)
    kiln_add_test(cuda-declarations SOURCES cuda_declarations.c)
    target_include_directories(test-cuda-declarations SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

    add_library(fake-profiler SHARED fake_profiler.c)
    set_target_properties(fake-profiler PROPERTIES OUTPUT_NAME roctx64 SUFFIX .so.4)
    target_include_directories(fake-profiler SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
    kiln_add_test(named-ranges SOURCES named_ranges.c)
    target_compile_definitions(test-named-ranges
        PRIVATE FAKE_PROFILER="$<TARGET_FILE:fake-profiler>")
    add_dependencies(test-named-ranges fake-profiler)
else()
    kiln_skip_test(named-ranges "no CUDA toolkit was found")
    kiln_skip_test(cuda-declarations "no CUDA toolkit was found")
endif()
