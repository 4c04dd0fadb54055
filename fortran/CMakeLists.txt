include(KilnFortran.cmake)
include(Module.cmake)

set(sources ${CMAKE_CURRENT_BINARY_DIR}/kiln.f90 kiln_fortran.c)
kiln_write_fortran_module(${CMAKE_CURRENT_BINARY_DIR}/kiln.f90)

set(why_not "there is no Fortran compiler")
set(built_by nothing)
set(header "")
if(NOT KILN_WITH_FORTRAN)
    set(why_not "KILN_WITH_FORTRAN is off")
elseif(CMAKE_Fortran_COMPILER_LOADED)
    _kiln_fortran_header(header why_not)
endif()
if(header)
    _kiln_add_fortran(${header} ${sources})
    set_target_properties(kiln-fortran PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${KILN_LIBRARY_FOLDER})
    string(REGEX MATCH "^[^.]+" built_by "${CMAKE_Fortran_COMPILER_ID} ${CMAKE_Fortran_COMPILER_VERSION}")
else()
    message(STATUS "Kiln: the Fortran module is not compiled, since ${why_not}")
endif()
if(NOT KILN_INSTALL_DEVELOPMENT)
    return()
endif()

# A .mod file suits only one compiler, so the sources are installed in any case.
install(FILES ${sources} DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/kiln/fortran)
file(RELATIVE_PATH sources_from_library ${CMAKE_INSTALL_FULL_LIBDIR}
     ${CMAKE_INSTALL_FULL_DATAROOTDIR}/kiln/fortran)
configure_file(KilnFortranConfig.cmake.in KilnFortranConfig.cmake @ONLY)
install(FILES KilnFortran.cmake ${CMAKE_CURRENT_BINARY_DIR}/KilnFortranConfig.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Kiln)

if(TARGET kiln-fortran)
    # Optional, so that a build of only the C targets can be installed.
    install(TARGETS kiln-fortran OPTIONAL)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/kiln-fortran/kiln.mod OPTIONAL
            DESTINATION ${CMAKE_INSTALL_LIBDIR}/kiln/fortran)
    configure_file(kiln-fortran.pc.in kiln-fortran.pc @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/kiln-fortran.pc
            DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
