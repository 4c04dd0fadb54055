# A folder may use only those before it in its list. The test `layers` enforces this.
# libkiln and the workers both link these: what they say to each other, and a tokenizer of C.
set_property(GLOBAL PROPERTY KILN_JIT_SHARED_FOLDERS wire text)
# Only libkiln links these, and the files directly in jit/, which come last.
set_property(GLOBAL PROPERTY KILN_JIT_LIBRARY_FOLDERS workers stored)
# Only the workers link these. They use nothing of the library, apart from base/.
set_property(GLOBAL PROPERTY KILN_JIT_WORKER_FOLDERS translate whole serve rtc rtc/cuda rtc/hip llvm)

foreach(folder wire text translate whole serve)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
    add_library(kiln-${folder} STATIC ${sources})
    target_link_libraries(kiln-${folder} PUBLIC kiln-base)
endforeach()
target_link_libraries(kiln-translate PUBLIC kiln-text kiln-wire)
target_link_libraries(kiln-whole PUBLIC kiln-text kiln-wire)
target_link_libraries(kiln-serve PUBLIC kiln-translate kiln-whole)

file(GLOB sources CONFIGURE_DEPENDS *.c workers/*.c stored/*.c)
add_library(kiln-jit STATIC ${sources})
target_link_libraries(kiln-jit PUBLIC kiln-wire kiln-cache ${CMAKE_DL_LIBS})
target_compile_definitions(kiln-jit
    PRIVATE KILN_WORKERS_FROM_LIBRARY="${KILN_WORKERS_FROM_LIBRARY}")

# A cache key names Kiln by its sources, which builds for different processors have in common.
set(patterns base/* cache/* include/* jit/* kernels/* runtime/*)
list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
list(FILTER names EXCLUDE REGEX "/[.#]|~$") # editors' files
list(TRANSFORM names PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE paths)
list(JOIN names "\n" names)
file(CONFIGURE OUTPUT sources.txt CONTENT "${names}\n" @ONLY)
set(script ${PROJECT_SOURCE_DIR}/cmake/Digest.cmake)
add_custom_command(OUTPUT digest.c DEPENDS ${paths} ${CMAKE_CURRENT_BINARY_DIR}/sources.txt ${script}
    COMMAND ${CMAKE_COMMAND} -DBASE=${PROJECT_SOURCE_DIR} -DLIST=sources.txt -DOUTPUT=digest.c
            -P ${script} VERBATIM)
target_sources(kiln-jit PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/digest.c)
