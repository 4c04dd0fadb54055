# No test here needs an AMD GPU.

add_library(fake-hip SHARED fake_hip.c fake_hip_shared.c)
set_target_properties(fake-hip PROPERTIES
    OUTPUT_NAME amdhip64 SUFFIX .so.6 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lib)

function(use_fake_hip test target)
    set(environment ROCM_PATH=${CMAKE_CURRENT_BINARY_DIR} FAKE_HIP_TARGET=${target}
                    KILN_HIPRTC_LIBRARY=${KILN_TEST_ROCM}/lib/libhiprtc.so)
    set_tests_properties(${test} PROPERTIES LABELS hiprtc ENVIRONMENT "${environment}")
endfunction()

# Runs test-NAME on "hip", with the real hipRTC and a library that runs no kernel.
function(test_on_fake_hip name target)
    add_dependencies(test-${name} fake-hip)
    kiln_add_run(${name}.fake-${target} COMMAND test-${name} hip)
    use_fake_hip(${name}.fake-${target} ${target})
endfunction()

if(KILN_SANITIZE)
    kiln_skip_test(hip "ROCm's libraries need a newer libstdc++ than the sanitizers load")
    return()
endif()

kiln_add_test(hip-library SOURCES library.c)
set_tests_properties(hip-library PROPERTIES ENVIRONMENT ROCM_PATH=${KILN_TEST_ROCM})

foreach(file back_end built_in)
    string(REPLACE _ - name test-hip-${file})
    add_executable(${name} ${file}.c)
    target_link_libraries(${name} PRIVATE kiln-test-support)
endforeach()
foreach(name hip-back-end geometry gpu-builds compile elements headers whole-files dialect-acceptance)
    test_on_fake_hip(${name} gfx90a)
endforeach()

foreach(target gfx90a gfx942 gfx1100)
    test_on_fake_hip(hip-built-in ${target})
    kiln_add_script(hip-compile-all.fake-${target} compile_all.sh)
    use_fake_hip(hip-compile-all.fake-${target} ${target})
endforeach()

foreach(name instructions releases)
    kiln_add_script(hip-${name} ${name}.sh)
    use_fake_hip(hip-${name} gfx90a)
endforeach()

kiln_add_script(allocation.fake-gfx90a ../allocation/allocation.sh hip)
use_fake_hip(allocation.fake-gfx90a gfx90a)

kiln_add_run(hip-two-warps.cpu
    COMMAND test-conformance cpu "{active_mask,shuffle*,syncwarp,votes_*,warp_*}"
    ENVIRONMENT CONFORMANCE_WAVEFRONT=${CMAKE_CURRENT_SOURCE_DIR}/two_warps.cu)
kiln_add_run(hip-swapping.cpu COMMAND test-conformance cpu "atomics*"
    ENVIRONMENT CONFORMANCE_WAVEFRONT=${CMAKE_CURRENT_SOURCE_DIR}/swapping.cu)

kiln_add_script(algorithms-ahead.gfx942 ../algorithms/ahead.sh gfx942)
kiln_add_script(dialect-table.gfx942 ../dialect/table.sh gfx942)
kiln_add_script(dialect-parts.gfx942 ../dialect/parts.sh gfx942)
kiln_add_script(dialect-standards.gfx942 ../dialect/standards.sh gfx942)
kiln_add_script(dialect-platform.gfx942 ../dialect/platform.sh gfx942 ${CMAKE_C_COMPILER})
set_tests_properties(algorithms-ahead.gfx942 dialect-table.gfx942 dialect-parts.gfx942
                     dialect-platform.gfx942 dialect-standards.gfx942 PROPERTIES LABELS hiprtc
                     ENVIRONMENT KILN_HIPRTC_LIBRARY=${KILN_TEST_ROCM}/lib/libhiprtc.so)
