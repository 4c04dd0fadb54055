#error "the CPU device does not support CUB"
