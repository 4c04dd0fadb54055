/* All that reads a user's source before or beside a compiler. */
#include "jit/rtc/names.h"
#include "jit/stored/origin.h"
#include "jit/text/scope.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static const kiln_scope_text *no_other_headers(kiln_scope *scope) { return scope->file; }

static void check_name(kiln_scope *scope, kiln_token name, kiln_name_kind kind) {
    (void)scope, (void)kind;
    require(name.length && name.length <= strlen(name.start));
}

static void read_scopes(const char *text) {
    kiln_scope_text file = {0};
    kiln_scope_text_add(&file, text);
    kiln_scope scope = {.file = &file, .headers = no_other_headers, .found = check_name};
    kiln_scope_read_blocks(&scope, "k", 1);
    for (int i = 0; i < scope.template_count; i++) require(*scope.templates[i].start == 't');
    kiln_scope_read_class(&scope, kiln_text_token("c"));
    if (strrchr(text, 'n')) kiln_scope_binds(text, kiln_text_token(strrchr(text, 'n')));
    kiln_scope_text_free(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    kiln_bytes text = exact_copy(data, size), out = {0};
    kiln_jit_request request = {
        .folder = "/project", .source = text.data, .source_size = strlen(text.data)};
    kiln_origin origin;
    require(kiln_origin_create(&request, &text, NULL, &origin));

    read_scopes(text.data);

    rtc_strings names = {0};
    rtc_guess_kernels(text.data, &names);
    rtc_use_namespaces(text.data, &out);
    rtc_strings_free(&names);

    kiln_bytes_free(&out);
    kiln_bytes_free(&text);
    return 0;
}
