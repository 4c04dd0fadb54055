# What Kiln adds to an application's CMake, after find_package(Kiln) or as a subproject.

cmake_policy(VERSION 3.20...3.25)

# kiln_embed_kernels(TARGET [FILES file...] [PARTS file...] [INCLUDE_DIRS folder...])
# Puts into the target these files, each header that its sources name in KILN_INCLUDE, and all that
# those include. Call it where the target is defined, any number of times. PARTS are not
# compiled ahead on their own.
function(kiln_embed_kernels target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FILES;PARTS;INCLUDE_DIRS")
    if(DEFINED arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "kiln_embed_kernels: put FILES before ${arg_UNPARSED_ARGUMENTS}")
    endif()
    get_target_property(home ${target} SOURCE_DIR)
    if(NOT home STREQUAL CMAKE_CURRENT_SOURCE_DIR)
        message(FATAL_ERROR "kiln_embed_kernels: call it in ${home}, where ${target} is defined")
    endif()
    foreach(list FILES PARTS INCLUDE_DIRS)
        set_property(TARGET ${target} APPEND PROPERTY KILN_${list} ${arg_${list}})
    endforeach()
    get_target_property(symbol ${target} KILN_EMBEDDED_SYMBOL)
    if(symbol)
        return()
    endif()

    string(MAKE_C_IDENTIFIER kiln_embedded_${target} symbol)
    set_property(TARGET ${target} PROPERTY KILN_EMBEDDED_SYMBOL ${symbol})
    set(language CXX)
    set(suffix cpp)
    if(CMAKE_C_COMPILER_LOADED)
        set(language C)
        set(suffix c)
    endif()
    set(stem "${CMAKE_CURRENT_BINARY_DIR}/${symbol}/files-$<CONFIG>")
    set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/KilnEmbed.cmake")
    set(files "$<TARGET_PROPERTY:${target},KILN_FILES>")
    set(parts "$<TARGET_PROPERTY:${target},KILN_PARTS>")
    set(sources "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},SOURCES>>")
    set(sources "$<FILTER:${sources},INCLUDE,\\.([cChH]|cc|hh|[ch]pp|[ch]xx|cuh?|hip)$>")
    set(sources "$<FILTER:${sources},EXCLUDE,/${symbol}/files->")
    file(GENERATE OUTPUT "${stem}.cmake" CONTENT "
        set(SYMBOL ${symbol})
        set(SOURCE_DIR [==[${CMAKE_CURRENT_SOURCE_DIR}]==])
        set(BINARY_DIR [==[${CMAKE_CURRENT_BINARY_DIR}]==])
        set(BUILD_TREE [==[${CMAKE_BINARY_DIR}]==])
        set(FILES [==[${files}]==])
        set(PARTS [==[${parts}]==])
        set(SOURCES [==[${sources}]==])
        set(NAMED_DIRS [==[$<TARGET_PROPERTY:${target},KILN_INCLUDE_DIRS>]==])
        set(TARGET_DIRS [==[$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>]==])
        set(SYSTEM_DIRS [==[${CMAKE_${language}_IMPLICIT_INCLUDE_DIRECTORIES}]==])\n"
        CONDITION $<COMPILE_LANGUAGE:${language}>)
    add_custom_command(
        OUTPUT "${stem}.${suffix}"
        COMMAND ${CMAKE_COMMAND} "-DSTEM=${stem}" -DSUFFIX=${suffix} -P "${script}"
        DEPENDS "${script}" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/KilnIncludes.cmake" "${stem}.cmake" "${files}" "${parts}" "${sources}"
        DEPFILE "${stem}.d"
        COMMENT "Embedding the kernel files of ${target}"
        VERBATIM)
    target_sources(${target} PRIVATE "${stem}.${suffix}")
    target_compile_definitions(${target} PRIVATE KILN_EMBEDDED_SYMBOL_=${symbol})
endfunction()

# kiln_build_kernels(TARGET DEVICES target... [TEST name] [OPTIONS option...])
# Compiles the kernels of an executable or shared library with `kiln build`: after each link, or as
# a test.
function(kiln_build_kernels target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "TEST" "DEVICES;OPTIONS")
    if(NOT DEFINED arg_DEVICES OR DEFINED arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "kiln_build_kernels: give DEVICES, as in DEVICES cpu sm_90")
    endif()
    get_target_property(type ${target} TYPE)
    if(NOT type MATCHES "EXECUTABLE|SHARED|MODULE")
        message(FATAL_ERROR "kiln_build_kernels: ${target} cannot be loaded; name an executable or "
                            "shared library that links it")
    endif()
    list(TRANSFORM arg_DEVICES PREPEND --target=)
    set(command Kiln::command build $<TARGET_FILE:${target}> ${arg_DEVICES} ${arg_OPTIONS})
    add_dependencies(${target} Kiln::command)
    if(DEFINED arg_TEST)
        add_test(NAME ${arg_TEST} COMMAND ${command})
    else()
        add_custom_command(TARGET ${target} POST_BUILD COMMAND ${command}
                           COMMENT "Compiling the kernels of ${target}" VERBATIM)
    endif()
endfunction()
