add_library(physics STATIC physics.c)
target_link_libraries(physics PRIVATE Kiln::kiln)
target_compile_options(physics PRIVATE "-ffile-prefix-map=${PROJECT_SOURCE_DIR}=.")
kiln_embed_kernels(physics)
