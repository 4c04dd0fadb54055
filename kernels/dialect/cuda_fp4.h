#error "this device does not support 4-bit floats"
