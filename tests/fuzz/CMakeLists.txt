# Every build compiles the targets. The preset `fuzz` links them, and tools/fuzz runs them.
set(names code_object entry format gnu launcher llvm_text messages npy ptx signature source spelling
          translate whole)
if(NOT KILN_SANITIZE MATCHES fuzzer)
    list(TRANSFORM names APPEND .c)
    add_library(fuzz-targets OBJECT ${names} stand_ins.c)
    return()
endif()

file(GLOB_RECURSE parsers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/jit/rtc/*.c
     ${PROJECT_SOURCE_DIR}/jit/llvm/ptx/*.c)
list(FILTER parsers EXCLUDE REGEX "/(main|[a-z]*rtc[a-z_]*)\\.c$")
list(APPEND parsers array.c npy.c npy_header.c output.c problem.c)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/tools/kiln/ REGEX "^[^/]")
add_library(fuzz-parsers STATIC ${parsers} $<TARGET_OBJECTS:kiln>)
target_link_libraries(fuzz-parsers PUBLIC kiln-jit kiln-translate kiln-whole PkgConfig::LIBELF m)
target_compile_definitions(kiln-whole PRIVATE WHOLE_MOST_WORK=1000000)
add_custom_target(fuzzers)
foreach(name IN LISTS names)
    add_executable(fuzz-${name} ${name}.c stand_ins.c)
    target_link_libraries(fuzz-${name} PRIVATE fuzz-parsers)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer
                        LINKER:--wrap=kiln_file_read,--wrap=__cxa_demangle)
    add_dependencies(fuzzers fuzz-${name})
endforeach()
