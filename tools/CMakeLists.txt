add_executable(kiln-command kiln/build.c kiln/info.c kiln/main.c kiln/selftest.c)
target_link_libraries(kiln-command PRIVATE kiln)
set_target_properties(kiln-command PROPERTIES OUTPUT_NAME kiln)
