add_library(kiln-workload STATIC workload.c)
target_link_libraries(kiln-workload PUBLIC kiln kiln-base)

add_executable(bench-workloads timing.c)
add_executable(bench-compile-growth compile_growth.c)
foreach(target bench-workloads bench-compile-growth)
    target_link_libraries(${target} PRIVATE kiln-workload)
endforeach()
