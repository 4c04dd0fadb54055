# One suite for every device.
foreach(name arguments compile headers memory programs queues raise ranges)
    kiln_add_test(${name} SOURCES ${name}.c DEVICES cpu check cuda)
endforeach()
kiln_add_test(specialized SOURCES specialized.c DEVICES cpu cuda)
kiln_add_test(threads SOURCES threads.c DEVICES cpu check cuda LABELS threads)

# These two run no kernel, so they test NVRTC on machines with no GPU too.
kiln_test_on_fake_driver(compile)
kiln_test_on_fake_driver(headers)
