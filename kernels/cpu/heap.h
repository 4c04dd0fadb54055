/* malloc, free, new and delete. As on a GPU, they give a null pointer once the heap is full. */
#pragma once

inline void *malloc(size_t bytes) { return kiln_cpu_heap_take(bytes); }
inline void free(void *pointer) {
    if (pointer && !kiln_cpu_heap_give_back(pointer))
        __kiln_raise("%p was freed twice, or is not from a kernel's malloc or new", pointer);
}

/* These replace Clang's implicit declarations, which are for the device alone. */
#pragma clang force_cuda_host_device end
__device__ inline void *operator new(size_t bytes) { return malloc(bytes); }
__device__ inline void *operator new[](size_t bytes) { return malloc(bytes); }
__device__ inline void operator delete(void *object) noexcept { free(object); }
__device__ inline void operator delete[](void *object) noexcept { free(object); }
__device__ inline void operator delete(void *object, size_t) noexcept { free(object); }
__device__ inline void operator delete[](void *object, size_t) noexcept { free(object); }
#pragma clang force_cuda_host_device begin
