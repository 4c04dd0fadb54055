# Back ends add their files with target_sources(kiln PRIVATE ...).
add_library(kiln SHARED ../base/error.c)
add_library(Kiln::kiln ALIAS kiln)
target_link_libraries(kiln PRIVATE kiln-jit m)
target_include_directories(kiln PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# Threads and thread-exit handlers outlive a dlclose, so the library must too.
target_link_options(kiln PRIVATE LINKER:-z,nodelete)
set_target_properties(kiln PROPERTIES
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}
    LIBRARY_OUTPUT_DIRECTORY ${KILN_LIBRARY_FOLDER})
