/* Functions that NVRTC offers with no include, but that only NVIDIA's GPUs can run. Using one is an
 * error that names it. */
#pragma once

#define __KILN_REFUSED(feature)                                                                    \
    __attribute__((unavailable(__KILN_DEVICE_NAME " does not support " feature)))

#define __KILN_REFUSE(feature, name) template <class... A> __KILN_REFUSED(feature) int name(A...);
#define __KILN_CLUSTERS(name) __KILN_REFUSE("thread block clusters", name)
#define __KILN_RUNTIME(name) __KILN_REFUSE("calls of the CUDA runtime from kernels", name)
/* clang-format off */
__KILN_CLUSTERS(__clusterDim) __KILN_CLUSTERS(__clusterDimIsSpecified) __KILN_CLUSTERS(__clusterIdx)
__KILN_CLUSTERS(__clusterGridDimInClusters) __KILN_CLUSTERS(__clusterRelativeBlockIdx)
__KILN_CLUSTERS(__clusterRelativeBlockRank) __KILN_CLUSTERS(__clusterSizeInBlocks)
__KILN_CLUSTERS(__cluster_barrier_arrive) __KILN_CLUSTERS(__cluster_barrier_arrive_relaxed)
__KILN_CLUSTERS(__cluster_barrier_wait) __KILN_CLUSTERS(__cluster_map_shared_rank)
__KILN_CLUSTERS(__cluster_query_shared_rank) __KILN_CLUSTERS(__threadfence_cluster)
__KILN_RUNTIME(cudaDeviceSynchronize) __KILN_RUNTIME(cudaGetLastError) __KILN_RUNTIME(cudaMalloc)
__KILN_RUNTIME(cudaPeekAtLastError) __KILN_RUNTIME(cudaGetErrorString) __KILN_RUNTIME(cudaFree)
__KILN_RUNTIME(cudaStreamCreateWithFlags) __KILN_RUNTIME(cudaStreamDestroy)
__KILN_RUNTIME(cudaMemcpyAsync) __KILN_RUNTIME(cudaMemsetAsync) __KILN_RUNTIME(cudaGraphLaunch)
__KILN_RUNTIME(cudaGraphSetConditional) __KILN_RUNTIME(cudaGetCurrentGraphExec)
/* clang-format on */
#undef __KILN_REFUSE
#undef __KILN_CLUSTERS
#undef __KILN_RUNTIME

#define __KILN_WIDE_ATOMIC(name)                                                                   \
    template <class T, class... V>                                                                 \
    __KILN_REFUSED("128-bit atomics")                                                              \
    __attribute__((enable_if(sizeof(T) == 16, ""))) T name(T *, T, V...);
                                                        __KILN_WIDE_ATOMIC(atomicCAS)
                                                            __KILN_WIDE_ATOMIC(atomicExch)
#undef __KILN_WIDE_ATOMIC

#define __cluster_dims__(...)                                                                      \
    _Pragma("GCC error \"this device does not support thread block clusters\"")
