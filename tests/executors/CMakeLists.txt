if(NOT TARGET kiln-llvm)
    return()
endif()

kiln_add_test(random SOURCES random_test.c generator.c DEVICES cpu cuda)

# A processor that lacks a level reports its test as skipped.
foreach(level v3 v2)
    add_test(NAME random.x86-64-${level} COMMAND test-random cpu 12 100)
    set_tests_properties(random.x86-64-${level} PROPERTIES
        ENVIRONMENT KILN_CPU_TARGET=x86-64-${level} SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()
