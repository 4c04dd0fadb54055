# What Kiln adds to an application's CMake, after find_package(Kiln) or as a subproject.

cmake_policy(VERSION 3.20...3.25)

# kiln_embed_kernels(TARGET [FILES file...] [INCLUDE_DIRS folder...])
# Puts into the target these files, each header that its sources name in KILN_INCLUDE, and all that
# those include. Call it where the target is defined, any number of times.
function(kiln_embed_kernels target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FILES;INCLUDE_DIRS")
    if(DEFINED arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "kiln_embed_kernels: put FILES or INCLUDE_DIRS before "
                            "${arg_UNPARSED_ARGUMENTS}")
    endif()
    get_target_property(home ${target} SOURCE_DIR)
    if(NOT home STREQUAL CMAKE_CURRENT_SOURCE_DIR)
        message(FATAL_ERROR "kiln_embed_kernels: call it in ${home}, where ${target} is defined")
    endif()
    set_property(TARGET ${target} APPEND PROPERTY KILN_FILES ${arg_FILES})
    set_property(TARGET ${target} APPEND PROPERTY KILN_INCLUDE_DIRS ${arg_INCLUDE_DIRS})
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
    set(sources "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},SOURCES>>")
    set(sources "$<FILTER:${sources},INCLUDE,\\.([cChH]|cc|hh|[ch]pp|[ch]xx|cuh?|hip)$>")
    set(sources "$<FILTER:${sources},EXCLUDE,/${symbol}/files->")
    file(GENERATE OUTPUT "${stem}.cmake" CONTENT "
        set(SYMBOL ${symbol})
        set(SOURCE_DIR [==[${CMAKE_CURRENT_SOURCE_DIR}]==])
        set(BINARY_DIR [==[${CMAKE_CURRENT_BINARY_DIR}]==])
        set(BUILD_TREE [==[${CMAKE_BINARY_DIR}]==])
        set(FILES [==[${files}]==])
        set(SOURCES [==[${sources}]==])
        set(NAMED_DIRS [==[$<TARGET_PROPERTY:${target},KILN_INCLUDE_DIRS>]==])
        set(TARGET_DIRS [==[$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>]==])
        set(SYSTEM_DIRS [==[${CMAKE_${language}_IMPLICIT_INCLUDE_DIRECTORIES}]==])\n"
        CONDITION $<COMPILE_LANGUAGE:${language}>)
    add_custom_command(
        OUTPUT "${stem}.${suffix}"
        COMMAND ${CMAKE_COMMAND} "-DSTEM=${stem}" -DSUFFIX=${suffix} -P "${script}"
        DEPENDS "${script}" "${stem}.cmake" "${files}" "${sources}"
        DEPFILE "${stem}.d"
        COMMENT "Embedding the kernel files of ${target}"
        VERBATIM)
    target_sources(${target} PRIVATE "${stem}.${suffix}")
    target_compile_definitions(${target} PRIVATE KILN_EMBEDDED_SYMBOL_=${symbol})
endfunction()
