if(NOT TARGET kiln-llvm)
    return()
endif()

kiln_add_test(check-planted SOURCES planted_test.c DEVICES check)
kiln_add_test(check-host SOURCES host_test.c DEVICES check)

add_executable(debuggee debuggee.c)
target_link_libraries(debuggee PRIVATE kiln)
kiln_add_script(debug debug.sh)

foreach(device cpu cuda)
    kiln_add_script(run.${device} run.sh ${device})
endforeach()
