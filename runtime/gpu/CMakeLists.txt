target_sources(kiln PRIVATE cuda.c cuda_compiler.c device.c launch.c memory.c module.c queue.c)
