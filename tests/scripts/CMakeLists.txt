# Tests that run programs and host compilers as a user does. Each script's arguments are the source
# folder, the build folder and its own.
function(kiln_add_script name script)
    add_test(NAME ${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${PROJECT_SOURCE_DIR}
                                  ${PROJECT_BINARY_DIR} ${ARGN})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

kiln_add_script(command command.sh)
kiln_add_script(examples.cpu examples.sh cpu)
kiln_add_script(examples.cuda examples.sh cuda)
kiln_add_script(host-compiler.default host_compiler.sh ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER})
kiln_add_script(host-compiler.clang host_compiler.sh clang-19 clang++-19)
if(KILN_SANITIZE)
    kiln_skip_test(install "a sanitized library needs its flags in every program that links it")
else()
    kiln_add_script(install install.sh ${CMAKE_COMMAND})
endif()
