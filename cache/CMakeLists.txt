add_library(kiln-cache STATIC cache.c claim.c entry.c folder.c memory.c place.c prune.c work.c)
target_link_libraries(kiln-cache PUBLIC kiln-base)
