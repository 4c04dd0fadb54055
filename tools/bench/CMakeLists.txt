add_executable(bench-workloads workloads.c)
target_link_libraries(bench-workloads PRIVATE kiln kiln-base)
