/* The module kiln._native. */
#include "python/native/native.h"

void free_object(void *object) {
    PyTypeObject *type = Py_TYPE((PyObject *)object);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(object);
    Py_DECREF(type);
}

static PyObject *version(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    return text_of(kiln_version());
}

static bool add_type(PyObject *module, PyType_Spec *spec, PyTypeObject **out) {
    *out = (PyTypeObject *)PyType_FromSpec(spec);
    return *out && !PyModule_AddType(module, *out);
}

static bool add_value(PyObject *module, const char *name, PyObject *value) {
    bool ok = !PyModule_AddObjectRef(module, name, value);
    Py_XDECREF(value);
    return ok;
}

static bool fill(PyObject *module) {
    return errors_open() && operands_open() && add_type(module, &range_spec, &range_type) &&
           add_type(module, &context_spec, &context_type) &&
           add_type(module, &queue_spec, &queue_type) &&
           add_type(module, &program_spec, &program_type) &&
           add_type(module, &kernel_spec, &kernel_type) &&
           add_type(module, &memory_spec, &memory_type) &&
           !PyModule_AddFunctions(module, range_functions) &&
           !PyModule_AddFunctions(module, device_functions) &&
           !PyModule_AddFunctions(module, algorithm_functions) &&
           !PyModule_AddIntConstant(module, "CPU", DL_CPU) &&
           !PyModule_AddIntConstant(module, "CUDA", DL_CUDA) &&
           add_value(module, "HOST_DEVICES",
                     Py_BuildValue("iii", DL_CPU, DL_CUDA_HOST, DL_ROCM_HOST)) &&
           add_value(
               module, "OPERATIONS",
               Py_BuildValue("{sisisi}", "sum", KILN_ADD, "min", KILN_LEAST, "max", KILN_GREATEST));
}

PyMODINIT_FUNC PyInit__native(void) {
    static PyMethodDef functions[] = {{"version", version, METH_NOARGS, NULL}, {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "kiln._native", .m_size = -1,
                                     .m_methods = functions};
    PyObject *module = PyModule_Create(&definition);
    if (module && !fill(module)) Py_CLEAR(module);
    return module;
}
