if(NOT TARGET kiln-llvm)
    return()
endif()

kiln_add_test(check-planted SOURCES planted_test.c DEVICES check)
kiln_add_test(check-host SOURCES host_test.c DEVICES check)
