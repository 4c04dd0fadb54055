# A folder may use only those before it, and only through their FOLDER/FOLDER.h. The files directly
# in runtime/ come last. The test `layers` enforces this.
set(folders source backend gpu cpu device memory context raster kernel variant queue program algorithm
            binding tune ahead watch mpi)
set_property(GLOBAL PROPERTY KILN_RUNTIME_FOLDERS ${folders})

# A folder with a CMakeLists.txt of its own adds its files there.
list(REMOVE_ITEM folders gpu cpu mpi)
list(TRANSFORM folders APPEND /*.c OUTPUT_VARIABLE patterns)
file(GLOB sources CONFIGURE_DEPENDS *.c ${patterns})
add_library(kiln SHARED ${sources})
add_library(Kiln::kiln ALIAS kiln)
kiln_embed(kiln kiln_validation_kernels ${PROJECT_SOURCE_DIR}/kernels
           ${PROJECT_SOURCE_DIR}/kernels/validation/selftest.cu)
set(algorithms ${PROJECT_SOURCE_DIR}/kernels/algorithms)
file(GLOB algorithm_kernels CONFIGURE_DEPENDS ${algorithms}/*.cu)
file(GLOB algorithm_headers CONFIGURE_DEPENDS ${algorithms}/*.h)
kiln_embed(kiln kiln_algorithm_kernels ${algorithms} ${algorithm_kernels})
kiln_embed(kiln kiln_algorithm_headers ${algorithms} ${algorithm_headers})
target_link_libraries(kiln PRIVATE kiln-jit kiln-text PkgConfig::JANSSON m)
target_include_directories(kiln PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# Threads and thread-exit handlers outlive a dlclose, so the library must too.
target_link_options(kiln PRIVATE LINKER:-z,nodelete)
# base/processors.c must see the affinity before OpenMP narrows it.
target_link_options(kiln PRIVATE LINKER:-z,initfirst)
kiln_export_only_own_names(kiln)
set_target_properties(kiln PROPERTIES
    SOVERSION ${KILN_ABI}
    LIBRARY_OUTPUT_DIRECTORY ${KILN_LIBRARY_FOLDER})

add_subdirectory(gpu)
