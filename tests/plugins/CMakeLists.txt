kiln_add_test(libraries SOURCES libraries_test.c DEVICES cpu cuda)
foreach(factor 2 3)
    add_library(plugin-${factor} MODULE kernel.c plugin.c)
    target_link_libraries(plugin-${factor} PRIVATE kiln)
    target_compile_definitions(plugin-${factor} PRIVATE FACTOR=${factor})
    set_target_properties(plugin-${factor} PROPERTIES C_VISIBILITY_PRESET default)
    target_compile_definitions(test-libraries
        PRIVATE PLUGIN_${factor}="$<TARGET_FILE:plugin-${factor}>")
    add_dependencies(test-libraries plugin-${factor})
endforeach()

add_executable(plugin-host host.c)
target_link_libraries(plugin-host PRIVATE ${CMAKE_DL_LIBS})
foreach(device cpu cuda)
    kiln_add_script(plugins.${device} plugins.sh ${device} $<TARGET_FILE:plugin-2>
                    $<TARGET_FILE:plugin-3>)
endforeach()
