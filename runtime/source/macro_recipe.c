/* From a single-source kernel's definition to a request for the compiler. */
#include "base/error.h"
#include "jit/wire/cpu_abi.h"
#include "runtime/source/macro_source.h"

#include <string.h>

extern const kiln_header kiln_algorithm_kernels[], kiln_algorithm_headers[];

kiln_status kiln_macro_recipe(const kiln_definition_ *definition, const kiln_recipe *defaults,
                              const char *target, kiln_recipe *out, kiln_hash *macros) {
    if (kiln_macro_is_built_in(definition)) {
        const kiln_header *file = kiln_algorithm_kernels;
        while (strcmp(file->name, definition->file) != 0) file++;
        kiln_source source = {.text = file->text,
                              .name = file->name,
                              .headers = kiln_algorithm_headers,
                              .defines = definition->constants};
        return kiln_recipe_create(&source, NULL, NULL, target, out);
    }
    if (definition->format != KILN_DEFINITION_FORMAT_)
        return kiln_fail(
            KILN_ERROR_ARGUMENT,
            "the kernel was built with another <kiln/kiln.h> than this library's; rebuild it");
    kiln_macro_source text = {.is_for_debugger = strstr(target, KILN_CPU_DEBUG_SUFFIX) != NULL};
    kiln_status status = kiln_macro_source_write(definition, &text);
    kiln_source source = {.text = text.code.data,
                          .name = text.name.data,
                          .headers = (const kiln_header *)text.headers.data,
                          .include_dirs = text.include_dirs};
    kiln_jit_request start = {.folder = text.folder.data, .host = text.host};
    if (!status) status = kiln_recipe_create(&source, &start, defaults, target, out);
    *macros = text.macros;
    kiln_macro_source_free(&text);
    return status;
}

static bool error_says(const char *from_clang, const char *from_nvrtc) {
    return strstr(kiln_last_error(), from_clang) || strstr(kiln_last_error(), from_nvrtc);
}

kiln_status kiln_macro_explain(const kiln_recipe *recipe, kiln_status status) {
    if (status != KILN_ERROR_COMPILE) return status;
    const char *folder = recipe->request.folder;
    if (error_says("' file not found", "cannot open source file"))
        return kiln_fail(status,
                         "%snote: KILN_INCLUDE looks in %s, then in the context's headers and "
                         "include_dirs. Add the header's folder to those, or put the header into "
                         "the program: write KILN_EMBED(\"name.h\") before KILN_INCLUDE, and give "
                         "the compiler the folder with -I\n",
                         kiln_last_error(), *folder && folder[1] != '<' ? folder : "the program");
    if (error_says("undeclared identifier", "\" is undefined") ||
        strstr(kiln_last_error(), "unknown type name"))
        return kiln_fail(status,
                         "%snote: a kernel sees only what KILN_COMMON and KILN_INCLUDE gave it "
                         "earlier in its file%s%s\n",
                         kiln_last_error(),
                         recipe->request.host & KILN_IS_LOCAL_
                             ? " (in a template, anywhere in it), and its template's arguments. "
                               "Pass the function's other values "
                               "as parameters, or declare them in the body"
                             : "",
                         strstr(recipe->request.source, "kiln_shared_header.h")
                             ? ". If a header lacks a macro of the host's, name it in KILN_MACROS"
                             : "");
    return status;
}
