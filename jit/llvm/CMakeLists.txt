# The CPU's compiler. Without its libraries, or on another kind of processor, this defines no target.

set(KILN_LLVM_PREFIX "" CACHE PATH "Where LLVM, Clang and LLD are installed")
find_program(KILN_LLVM_CONFIG NAMES llvm-config-19 llvm-config-22 llvm-config NAMES_PER_DIR
             HINTS ${KILN_LLVM_PREFIX}/bin /usr/lib/llvm-19/bin)
if(NOT KILN_LLVM_CONFIG OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
    return()
endif()
foreach(fact version includedir libdir targets-built)
    execute_process(COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} ${KILN_LLVM_CONFIG} --${fact}
                    OUTPUT_VARIABLE llvm_${fact} OUTPUT_STRIP_TRAILING_WHITESPACE)
endforeach()

set(libraries)
foreach(name lldELF lldCommon clang-cpp LLVM)
    find_library(KILN_${name}_LIBRARY ${name} PATHS ${llvm_libdir} NO_DEFAULT_PATH)
    list(APPEND libraries ${KILN_${name}_LIBRARY})
endforeach()
find_package(ZLIB QUIET)
pkg_check_modules(ZSTD QUIET IMPORTED_TARGET libzstd)
if(llvm_version VERSION_LESS 19 OR libraries MATCHES NOTFOUND OR NOT ZLIB_FOUND OR NOT ZSTD_FOUND
   OR NOT EXISTS ${llvm_includedir}/clang/Basic/Version.h)
    message(STATUS "Kiln: LLVM ${llvm_version} is too old, or Clang, LLD, zlib or zstd is missing")
    return()
endif()
message(STATUS "Kiln: the CPU device uses LLVM ${llvm_version}")

add_library(kiln-llvm-bridge STATIC
    bridge_clang.cpp bridge_files.cpp bridge_llvm.cpp bridge_signature.cpp)
target_include_directories(kiln-llvm-bridge SYSTEM PUBLIC ${llvm_includedir})
target_link_libraries(kiln-llvm-bridge PUBLIC kiln-serve)
set(system_libraries ZLIB::ZLIB PkgConfig::ZSTD Threads::Threads ${CMAKE_DL_LIBS} m)
# The bridge is glue that calls a library built without sanitizers, and it is slow to compile.
set(bridge_options -O1 -g0 -fno-rtti -fno-sanitize=all)
target_compile_options(kiln-llvm-bridge PRIVATE ${bridge_options})

set(header_folders cpu dialect standard glue)
add_executable(kiln-precompile precompile.c)
set_target_properties(kiln-precompile PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
target_link_libraries(kiln-precompile PRIVATE kiln-llvm-bridge ${libraries} ${system_libraries})
kiln_embed_builtin_headers(kiln-precompile ${header_folders})
add_custom_command(OUTPUT prelude.pch
    COMMAND ${CMAKE_COMMAND} -E env ASAN_OPTIONS=detect_leaks=0 ${CMAKE_CROSSCOMPILING_EMULATOR}
            $<TARGET_FILE:kiln-precompile> ${CMAKE_CURRENT_BINARY_DIR}/prelude.pch
    DEPENDS kiln-precompile VERBATIM)
set_source_files_properties(precompiled.c PROPERTIES
    OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/prelude.pch
    COMPILE_OPTIONS "-Wa,-I${CMAKE_CURRENT_BINARY_DIR}")
kiln_has_assembly(kiln-precompile precompile.c)

kiln_add_worker(kiln-llvm HEADERS ${header_folders} SOURCES
    arguments.c arm.c arm_order.c cfg.c cfg_flow.c debug.c instrument.c instrument_origins.c instrument_unset.c
    ir_build.c ir_memory.c ir_query.c leaves.c link.c lockstep.c main.c optimize.c
    precompiled.c primitive.c reach.c reference.c retarget.c returns.c rounding.c semantics.c shared.c
    ptx_calls.c ptx/read.c ptx/table.c ptx/write.c
    survey.c target.c undefined.c unit.c
    vector/entry.c vector/loops.c vector/neon.c vector/prepare.c vector/private.c vector/regions_build.c
    vector/regions_plan.c vector/shape.c vector/slots.c vector/vectorize.c vector/vet.c
    vector/axes.c vector/bytes.c vector/narrow.c vector/plain.c vector/scopes.c vector/traits.c vector/warps.c
    vector/waits.c vector/widen_leaf.c vector/turns.c vector/widen_turns.c
    vector/widen_address.c vector/widen_atomic.c vector/widen_block.c vector/widen_division.c
    vector/widen_call.c vector/widen_control.c vector/widen_lanes.c vector/widen_memory.c
    vector/widen_serial.c vector/widen_value.c vector/x86.c)
kiln_has_assembly(kiln-llvm precompiled.c)

# Loading LLVM's shared libraries takes as long as compiling a small kernel. Most of that time goes
# to relocation, which a program at a fixed address does not need.
if(KILN_STATIC_LLVM AND EXISTS ${llvm_libdir}/libLLVMCore.a AND EXISTS ${llvm_libdir}/libclangSema.a)
    file(GLOB archives ${llvm_libdir}/libclang[A-Z]*.a ${llvm_libdir}/libLLVM*.a)
    separate_arguments(unused UNIX_COMMAND ${llvm_targets-built})
    list(REMOVE_ITEM unused X86 AArch64)
    list(TRANSFORM unused REPLACE .+ "LEAVE_OUT(\\0)")
    list(JOIN unused "\n" unused)
    file(CONFIGURE OUTPUT unused_targets.h CONTENT "${unused}\n")
    target_sources(kiln-llvm PRIVATE bridge_static.cpp)
    set_source_files_properties(bridge_static.cpp PROPERTIES
        COMPILE_OPTIONS "${bridge_options}" INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(kiln-llvm PRIVATE kiln-llvm-bridge
        -Wl,--start-group ${KILN_lldELF_LIBRARY} ${KILN_lldCommon_LIBRARY} ${archives} -Wl,--end-group
        ${system_libraries})
    target_link_options(kiln-llvm PRIVATE -no-pie LINKER:--gc-sections $<$<CONFIG:Release>:-s>)
    return()
endif()
target_link_libraries(kiln-llvm PRIVATE kiln-llvm-bridge ${libraries} ${system_libraries})

# The libraries' build IDs are part of each cache key.
file(REAL_PATH ${KILN_LLVM_LIBRARY} llvm_library)
file(REAL_PATH ${KILN_clang-cpp_LIBRARY} clang_library)
if(CMAKE_SYSROOT)
    file(REAL_PATH ${CMAKE_SYSROOT} root)
    string(REPLACE ${root}/ / llvm_library ${llvm_library})
    string(REPLACE ${root}/ / clang_library ${clang_library})
endif()
target_compile_definitions(kiln PRIVATE
    KILN_LLVM_LIBRARY="${llvm_library}" KILN_CLANG_LIBRARY="${clang_library}")

# The run path names the libraries' own folders, not that of a development package's links to them.
list(TRANSFORM llvm_library REPLACE "/[^/]*$" "" OUTPUT_VARIABLE llvm_folder)
list(TRANSFORM clang_library REPLACE "/[^/]*$" "" OUTPUT_VARIABLE clang_folder)
set(run_path ${llvm_folder} ${clang_folder})
list(REMOVE_ITEM run_path ${CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES}
     /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
set_target_properties(kiln-llvm PROPERTIES INSTALL_RPATH "${run_path}")
