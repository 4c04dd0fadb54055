/* The host compilers' names for a C++ kernel's function. The input is such a name, and then a line
 * with the template's declaration. */
#include "runtime/source/cpp_kernel.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t *end = memchr(data, '\n', size);
    if (!end) return 0;
    kiln_bytes function = exact_copy(data, (size_t)(end - data));
    kiln_bytes declaration = exact_copy(end + 1, size - function.size - 1);
    kiln_scope scope = {.templates = {kiln_text_token(declaration.data)}, .template_count = 1};
    enum { GCC, CLANG, CLANG_WITH_NO_FILE };
    for (int way = GCC; way <= CLANG_WITH_NO_FILE; way++) {
        kiln_cpp_kernel_ kernel = {.function = function.data,
                                   .mangled = way == GCC ? NULL : "FvP3vecE"};
        kiln_local_names names = {0};
        kiln_bytes_printf(&names.wanted, "T N ");
        kiln_local_arguments_declare(&kernel, way == CLANG ? &scope : NULL, &names);
        require(!names.inner.failed);
        kiln_local_names_free(&names);
    }
    kiln_bytes_free(&function);
    kiln_bytes_free(&declaration);
    return 0;
}
