foreach(name argon heat poisson ramp spheres)
    add_executable(${name} ${name}.c)
    target_link_libraries(${name} PRIVATE Kiln::kiln m)
    target_compile_options(${name} PRIVATE -Wpedantic)
endforeach()

add_executable(wave-packet wave_packet.cpp)
target_link_libraries(wave-packet PRIVATE Kiln::kiln)

if(TARGET Kiln::mpi)
    add_executable(heat-mpi heat_mpi.c)
    target_link_libraries(heat-mpi PRIVATE Kiln::mpi)
    target_compile_options(heat-mpi PRIVATE -Wpedantic)
endif()
add_subdirectory(cublas)

# In a project of its own this would happen by itself.
add_subdirectory(particles)
_kiln_generate_files(particles TRUE)

if(TARGET Kiln::fortran)
    add_executable(wave wave.f90)
    target_link_libraries(wave PRIVATE Kiln::fortran)
endif()
