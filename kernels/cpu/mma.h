#error "the CPU device does not support wmma (tensor core instructions)"
