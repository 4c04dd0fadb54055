# Tests that run programs and host compilers as a user does.
kiln_add_script(command command.sh)
foreach(device cpu check cuda)
    kiln_add_script(examples.${device} examples.sh ${device})
endforeach()
kiln_add_script(host-compiler.default host_compiler.sh ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER})
kiln_add_script(host-compiler.clang host_compiler.sh clang-19 clang++-19)
kiln_add_script(json json.sh)
kiln_add_script(manual manual.sh)
