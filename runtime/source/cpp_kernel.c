/* Makes the fields of a kernel from a C++ file. */
#include "runtime/source/cpp_kernel.h"

#include <string.h>

const kiln_level_ *kiln_cpp_base_type(const kiln_level_ *type, const char *declaration) {
    for (kiln_token token = kiln_text_token(declaration); token.length;
         token = kiln_text_after(token)) {
        if (kiln_text_is_any(token, "* & [") && !(*token.start == '&' && token.start[1] == '&') &&
            type->inner)
            type = type->inner;
        if (kiln_text_is_any(token, KILN_TEXT_OPAQUE))
            token = kiln_text_closing(kiln_text_after(token));
        else if (kiln_text_is_any(token, "< ["))
            token = kiln_text_closing(token);
        else if (kiln_text_match(token, ") ("))
            break;
    }
    return type;
}

/* Clang does not say whether a lambda is in a function template. */
bool kiln_is_in_template(const kiln_definition_ *definition) {
    const kiln_cpp_kernel_ *kernel = kiln_local_kernel(definition);
    return kernel && (kiln_spelling_arguments(kernel->function).length ||
                      strstr(kernel->function, "(anonymous class)::"));
}

static char *end_of_parameter(char *text) {
    kiln_token token = kiln_text_token(text);
    while (token.length && *token.start != ',') token = kiln_text_after(kiln_text_closing(token));
    return text + (token.start - text);
}

void kiln_list_cpp_(kiln_cpp_kernel_ *kernel) {
    char *rest = memcpy(kernel->pieces, kernel->text, strlen(kernel->text) + 1);
    for (size_t i = 0; i < kernel->count; i++) {
        char *text = rest + strspn(rest, " "), *end = end_of_parameter(text);
        rest = end + (*end != '\0');
        while (end > text && end[-1] == ' ') end--;
        *end = '\0';
        const kiln_cpp_parameter_ *parameter = &kernel->parameters[i];
        kernel->fields[i] = (kiln_field_){text, parameter->size, parameter->alignment,
                                          kiln_cpp_base_type(parameter->type, text)->size};
    }
    kernel->definition.fields = kernel->fields;
    if (kernel->function) kernel->definition.setting.traits |= KILN_IS_LOCAL_;
    kiln_list_(&kernel->definition);
}
