#error "this device does not support 6-bit floats"
