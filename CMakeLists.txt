cmake_minimum_required(VERSION 3.25)

file(STRINGS include/kiln/kiln.h version REGEX "^#define KILN_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(Kiln VERSION ${version} LANGUAGES C CXX
        DESCRIPTION "GPU kernels inside plain C, compiled when the program runs")

option(KILN_WITH_LLVM "Build the CPU device, if LLVM, Clang and LLD are found" ON)
option(KILN_BUILD_TESTS "Build the tests, which need cmocka, and the benchmarks" OFF)
option(KILN_WERROR "Treat warnings as errors" OFF)
set(KILN_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

include(GNUInstallDirs)
include(cmake/Settings.cmake)
include(cmake/Targets.cmake)

add_subdirectory(base)
add_subdirectory(cache)
add_subdirectory(jit)
add_subdirectory(runtime)
add_subdirectory(jit/rtc)
add_subdirectory(tools)

# jit/llvm defines the target kiln-llvm only if it finds its libraries.
if(KILN_WITH_LLVM)
    add_subdirectory(jit/llvm)
endif()
if(TARGET kiln-llvm)
    add_subdirectory(runtime/cpu)
    target_compile_definitions(kiln PRIVATE KILN_HAS_CPU)
else()
    message(STATUS "Kiln: building without LLVM, so for GPUs only: there is no CPU device")
endif()

if(PROJECT_IS_TOP_LEVEL)
    add_subdirectory(examples)
    add_custom_target(format COMMAND ${PROJECT_SOURCE_DIR}/tools/lint --fix)
endif()
if(KILN_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
    add_subdirectory(tools/measure)
    add_subdirectory(tools/bench)
endif()

include(cmake/Install.cmake)
