# What find_package(Kiln) reads.
include("${CMAKE_CURRENT_LIST_DIR}/KilnTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/KilnFunctions.cmake")

# find_package(Kiln COMPONENTS mpi) adds Kiln::mpi.
if("mpi" IN_LIST Kiln_FIND_COMPONENTS)
    find_package(MPI QUIET COMPONENTS C)
    if(MPI_C_FOUND AND EXISTS "${CMAKE_CURRENT_LIST_DIR}/KilnMpiTargets.cmake")
        include("${CMAKE_CURRENT_LIST_DIR}/KilnMpiTargets.cmake")
        set(Kiln_mpi_FOUND TRUE)
    elseif(Kiln_FIND_REQUIRED_mpi)
        set(Kiln_FOUND FALSE)
        set(Kiln_NOT_FOUND_MESSAGE "Kiln::mpi needs MPI for C, and a Kiln that was built with it")
    endif()
endif()

# find_package(Kiln COMPONENTS fortran) adds Kiln::fortran.
if("fortran" IN_LIST Kiln_FIND_COMPONENTS)
    include("${CMAKE_CURRENT_LIST_DIR}/KilnFortranConfig.cmake")
    if(TARGET Kiln::fortran)
        set(Kiln_fortran_FOUND TRUE)
    elseif(Kiln_FIND_REQUIRED_fortran)
        set(Kiln_FOUND FALSE)
        set(Kiln_NOT_FOUND_MESSAGE "there is no Kiln::fortran, since ${kiln_why_not}")
    endif()
endif()
