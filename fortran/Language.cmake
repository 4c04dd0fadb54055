# Enables Fortran if there is a compiler. That must happen in the top folder.
if(KILN_WITH_FORTRAN AND NOT CMAKE_Fortran_COMPILER AND NOT CMAKE_CROSSCOMPILING)
    # check_language caches a miss, and a compiler may have been installed since.
    unset(CMAKE_Fortran_COMPILER CACHE)
    include(CheckLanguage)
    check_language(Fortran)
endif()
if(KILN_WITH_FORTRAN AND CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
endif()
