# A copy of libkiln in which the linker sends each call that allocates to failing.c. It stands
# beside the real one, to find the same compilers.
file(STRINGS failing.c wrapped REGEX "^[A-Z_]*WRAP[A-Z_]*\\(")
list(TRANSFORM wrapped REPLACE "^[^,]*, ([a-z_]+),.*" "LINKER:--wrap=\\1")
add_library(kiln-failing SHARED failing.c $<TARGET_OBJECTS:kiln>)
target_link_libraries(kiln-failing PRIVATE $<TARGET_PROPERTY:kiln,LINK_LIBRARIES>)
target_link_options(kiln-failing PRIVATE ${wrapped} LINKER:--wrap=free)
set_target_properties(kiln-failing PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${KILN_LIBRARY_FOLDER})
add_dependencies(kiln-failing kiln)

add_executable(test-allocation each_in_turn.c scenarios.c scenarios_kernels.c)
target_link_libraries(test-allocation PRIVATE kiln-failing PkgConfig::JANSSON)
kiln_embed_kernels(test-allocation FILES scale.cu)
target_compile_definitions(test-allocation PRIVATE TEST_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
foreach(device cpu check)
    kiln_add_script(allocation.${device} allocation.sh ${device})
endforeach()
kiln_add_script(allocation.fake-cuda allocation.sh cuda fake)
add_dependencies(test-allocation fake-driver kiln-command)
