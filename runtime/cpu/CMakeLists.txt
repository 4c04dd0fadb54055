file(GLOB sources CONFIGURE_DEPENDS *.c check/*.c)
target_sources(kiln PRIVATE ${sources})
kiln_has_assembly(kiln stack.c)
