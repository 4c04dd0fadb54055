
file(GLOB sources CONFIGURE_DEPENDS kiln/*.c)
add_executable(kiln-command ${sources})
target_link_libraries(kiln-command PRIVATE kiln m PkgConfig::JANSSON)
set_target_properties(kiln-command PROPERTIES OUTPUT_NAME kiln EXPORT_NAME command)
# The wheel copies the command from the build folder, with the library beside it.
set_target_properties(kiln-command PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
add_executable(Kiln::command ALIAS kiln-command)

# It takes libkiln from the application that it is loaded into, which may have none.
add_library(kiln-ahead MODULE ahead/ahead.c kiln/build_job.c kiln/source_options.c)
target_link_options(kiln-ahead PRIVATE LINKER:-z,lazy)
set_target_properties(kiln-ahead PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${KILN_WORKER_FOLDER})
if(KILN_INSTALL_DEVELOPMENT)
    install(TARGETS kiln-ahead DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/kiln)
endif()
add_dependencies(kiln-command kiln-ahead)
target_compile_definitions(kiln-command
    PRIVATE KILN_AHEAD_FROM_LIBRARY="${KILN_WORKERS_FROM_LIBRARY}/kiln-ahead.so")
