# Builds the Fortran module. Kiln's own build uses this, and so does find_package(Kiln) in a project
# whose Fortran compiler cannot read the installed kiln.mod.

# _kiln_fortran_header(RESULT WHY_NOT)
# Finds the ISO_Fortran_binding.h of the enabled Fortran compiler, or says why it cannot be used.
function(_kiln_fortran_header result why_not)
    set(${result} "" PARENT_SCOPE)
    if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU AND CMAKE_Fortran_COMPILER_VERSION VERSION_LESS 12)
        set(${why_not} "gfortran before 12 describes arrays to C wrongly" PARENT_SCOPE)
        return()
    endif()
    execute_process(COMMAND "${CMAKE_Fortran_COMPILER}" -print-file-name=include
                    OUTPUT_VARIABLE own OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    get_filename_component(root "${CMAKE_Fortran_COMPILER}" REALPATH)
    get_filename_component(root "${root}/../.." ABSOLUTE)
    foreach(folder IN ITEMS "${own}" "${root}/include/flang" "${root}/include"
                            ${CMAKE_Fortran_IMPLICIT_INCLUDE_DIRECTORIES})
        if(IS_ABSOLUTE "${folder}" AND EXISTS "${folder}/ISO_Fortran_binding.h")
            set(${result} "${folder}/ISO_Fortran_binding.h" PARENT_SCOPE)
            return()
        endif()
    endforeach()
    set(${why_not} "${CMAKE_Fortran_COMPILER} has no ISO_Fortran_binding.h" PARENT_SCOPE)
endfunction()

# _kiln_add_fortran(HEADER SOURCE...)
# Adds Kiln::fortran. It is static, so that only the application needs a Fortran runtime.
function(_kiln_add_fortran header)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/kiln-fortran")
    # The header's own folder may hold another C compiler's headers too.
    configure_file("${header}" "${folder}/c/ISO_Fortran_binding.h" COPYONLY)
    add_library(kiln-fortran STATIC ${ARGN})
    add_library(Kiln::fortran ALIAS kiln-fortran)
    target_link_libraries(kiln-fortran PUBLIC Kiln::kiln)
    target_include_directories(kiln-fortran PUBLIC "${folder}" PRIVATE "${folder}/c")
    # Every launch runs the C half, and none runs the Fortran half. -O3 would unroll 32 short loops.
    target_compile_options(kiln-fortran PRIVATE $<IF:$<COMPILE_LANGUAGE:Fortran>,-O0,-O2>)
    if(CMAKE_Fortran_COMPILER_ID STREQUAL LLVMFlang AND CMAKE_Fortran_COMPILER_VERSION VERSION_LESS 20)
        target_compile_options(kiln-fortran PRIVATE
                               "$<$<COMPILE_LANGUAGE:Fortran>:SHELL:-mmlir -allow-assumed-rank>")
    endif()
    set_target_properties(kiln-fortran PROPERTIES Fortran_MODULE_DIRECTORY "${folder}"
                          Fortran_FORMAT FREE POSITION_INDEPENDENT_CODE ON)
endfunction()
