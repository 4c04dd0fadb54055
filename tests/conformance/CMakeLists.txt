kiln_add_executor_test(conformance SOURCES conformance_test.c DEVICES cpu check cuda)
