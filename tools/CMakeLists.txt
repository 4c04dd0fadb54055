file(GLOB sources CONFIGURE_DEPENDS kiln/*.c)
add_executable(kiln-command ${sources})
target_link_libraries(kiln-command PRIVATE kiln m)
set_target_properties(kiln-command PROPERTIES OUTPUT_NAME kiln)
