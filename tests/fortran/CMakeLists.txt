if(NOT TARGET kiln-fortran)
    kiln_skip_test(fortran "the Fortran module is not compiled")
    return()
endif()

add_executable(test-fortran module.f90)
target_link_libraries(test-fortran PRIVATE Kiln::fortran)
# The expected values are exact. Optimising the test would only slow the build.
target_compile_options(test-fortran PRIVATE -O0
                       "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-std=f2018;-Wno-compare-reals>")
foreach(device cpu check cuda)
    kiln_add_script(fortran.${device} module.sh ${device})
endforeach()
