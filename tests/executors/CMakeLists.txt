if(NOT TARGET kiln-llvm)
    return()
endif()

# Runs test-NAME on the CPU once more, with a setting.
function(run_with name suffix setting)
    kiln_add_run(${name}.${suffix} COMMAND test-${name} cpu ${ARGN} ENVIRONMENT ${setting})
endfunction()

kiln_add_test(executor-choice SOURCES choice_test.c DEVICES cpu)
kiln_add_test(workloads SOURCES workloads_test.c DEVICES cpu check LIBRARIES kiln-workload)
kiln_add_test(random SOURCES random_test.c generator.c DEVICES cpu check cuda)
kiln_add_test(edges SOURCES edges_test.c DEVICES cpu)
run_with(edges vector KILN_CPU_EXECUTOR=vector)
run_with(edges reference KILN_CPU_EXECUTOR=reference)

kiln_add_test(pool SOURCES pool_test.c DEVICES cpu LABELS threads)
set_tests_properties(pool.cpu PROPERTIES ENVIRONMENT KILN_CPU_THREADS=5)
run_with(pool one-thread KILN_CPU_THREADS=1)

# On a processor that lacks a level, its tests are reported as skipped.
foreach(level x86-64-v3 x86-64-v2)
    run_with(random ${level} KILN_CPU_TARGET=${level} 12 100)
    run_with(edges ${level} "KILN_CPU_TARGET=${level};KILN_CPU_EXECUTOR=vector")
endforeach()
# Kernels whose vector form has a dead block, and a loop with two entries.
run_with(random dead-block KILN_CPU_TARGET=x86-64-v3 1 280427)
run_with(random two-entries KILN_CPU_TARGET=x86-64-v3 1 100237)
# A kernel that joins masks made from integers.
run_with(random row-masks "KILN_CPU_TARGET=x86-64-v4;KILN_COMPILE_TIMEOUT=30" 1 220084)
run_with(workloads x86-64-v3 KILN_CPU_TARGET=x86-64-v3)
