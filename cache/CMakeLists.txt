add_library(kiln-cache STATIC cache.c folder.c prune.c)
target_link_libraries(kiln-cache PUBLIC kiln-base)
