kiln_add_worker(kiln-rtc
    SOURCES compile.c files.c main.c names.c nvrtc.c ptx.c signature.c
    HEADERS cuda common launch)
# The C++ runtime is here only for its demangler. It is static because vendors' compilers may
# bring their own.
target_link_libraries(kiln-rtc PRIVATE -l:libstdc++.a ${CMAKE_DL_LIBS})
target_link_options(kiln-rtc PRIVATE LINKER:--exclude-libs,ALL)
# files.c replaces functions of libc for the compiler.
set_target_properties(kiln-rtc PROPERTIES ENABLE_EXPORTS ON)
