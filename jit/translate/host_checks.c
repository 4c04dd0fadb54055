/* Mistakes that show only in the host's own file. */
#include "jit/translate/declarations.h"
#include "jit/translate/directive.h"
#include "jit/translate/host_file.h"
#include "jit/translate/host_macros.h"
#include "jit/translate/outer_names.h"
#include "jit/translate/overloads.h"
#include "jit/translate/passes.h"
#include "jit/wire/request.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define DEVICE_MACROS                                                                              \
    "__CUDA_ARCH__ __CUDACC__ __CUDACC_RTC__ __HIP_DEVICE_COMPILE__ __KILN_CPU__ __KILN_HIP__ "    \
    "KILN_ON_DEVICE KILN_ON_GPU KILN_CUDA_ARCH"

enum { MOST_PACKINGS = 64 };

static const char *check_conditions(const text_unit *file, int line) {
    int open = text_macro_call_at(file, line);
    for (int at = open; open && at < file->tokens[open].partner; at++) {
        kiln_token name = text_directive_subject(file, at, TEXT_IF " " TEXT_ELIF);
        for (; name.length; name = text_directive_next(file->tokens[at].text, name))
            if (kiln_text_is_any(name, DEVICE_MACROS))
                return text_format(
                    file->job,
                    "%s:%d: error: the host's preprocessor decides this test of %.*s, so the "
                    "device would take the host's branch; write if (KILN_ON_DEVICE), "
                    "if (KILN_ON_GPU) or if (KILN_CUDA_ARCH >= 800)\n",
                    file->name, file->tokens[at].line, (int)name.length, name.start);
    }
    return NULL;
}

static long packing_before(const text_unit *file, int end) {
    long stack[MOST_PACKINGS] = {0}, *top = stack;
    for (int at = 1; at < end; at++) {
        kiln_token token = text_directive_subject(file, at, "pragma");
        if (!kiln_text_is_any(token, "pack")) continue;
        for (kiln_token next; (next = text_directive_next(file->tokens[at].text, token)).length;
             token = next) {
            if (kiln_text_is_any(next, "push") && top < stack + MOST_PACKINGS - 1)
                top[1] = *top, top++;
            if (kiln_text_is_any(next, "pop") && top > stack) top--;
            if (kiln_text_is_any(next, "1 2 4 8 16")) *top = strtol(next.start, NULL, 10);
            if (kiln_text_is_any(next, ")") && kiln_text_is_any(token, "(")) *top = 0;
        }
    }
    return *top;
}

/* The file's #include of the header that the KILN_INCLUDE at `open` names, or 0. */
static int include_for(const text_unit *file, int open) {
    kiln_token quoted = file->tokens[open + 1].text;
    if (!open || !text_is(file, open - 1, "KILN_INCLUDE") || quoted.length <= 2) return 0;
    int nearest = 0;
    for (int at = 1; at < file->count - 1; at++)
        if (text_same(text_included_name(file, at),
                      (kiln_token){quoted.start + 1, quoted.length - 2}) &&
            (!nearest || abs(at - open) < abs(nearest - open)))
            nearest = at;
    return nearest;
}

static bool is_in_named_namespace(const text_unit *file, int at) {
    while ((at = file->tokens[at].parent))
        if (at > 2 && text_is(file, at - 2, "namespace ::")) return true;
    return false;
}

/* KILN_INCLUDE uses the packing of its own line and no namespace, so the host's #include must match
 * that. */
static const char *check_include(const text_unit *source, const text_unit *file, int line) {
    int open = text_macro_call_at(file, line), at = include_for(file, open);
    const char *fault = NULL;
    if (at && packing_before(file, at) != packing_before(file, open))
        fault = "has another #pragma pack than this KILN_INCLUDE; put the two side by side";
    else if (at && is_in_named_namespace(file, at) && text_headers_have_rival(file->job))
        fault = "is in a namespace, which kernels do not see; open the namespace in the header";
    if (!fault) return at ? text_check_macro_places(source, file, open, at) : NULL;
    kiln_token name = text_included_name(file, at);
    return text_format(file->job, "%s:%d: error: the #include of %.*s at line %d %s\n", file->name,
                       line, (int)name.length, name.start, file->tokens[at].line, fault);
}

/* Whether a unit has the name anywhere but as that of a declaration. */
static bool is_mentioned(const text_job *job, kiln_token name) {
    const text_unit *unit;
    for (size_t i = 0; (unit = text_unit_at(job, i)); i++) {
        for (int at = 1; at < unit->count - 1; at++) {
            const text_token *token = &unit->tokens[at];
            for (kiln_token word = text_directive_subject(unit, at, "define"); word.length;
                 word = text_directive_next(token->text, word))
                if (text_same(word, name)) return true;
            if (text_same(token->text, name) &&
                text_declared_name(unit, text_declaration_of(unit, at)) != at)
                return true;
        }
    }
    return false;
}

static bool is_from_template(const text_unit *source) {
    for (int at = 1; at < source->count - 1; at++)
        if (text_is(source, at, KILN_TEMPLATE_CLASS)) return true;
    return false;
}

/* The host may be calling an overload that kernels cannot see. An instance of a template also finds
 * the later ones, in its arguments' namespaces. A structured binding and a range `for` call
 * functions that they do not name. */
static const char *check_overloads(const text_unit *source, const text_unit *file, int line) {
    bool sees_all = is_from_template(source);
    int scope = file->tokens[text_declaration_of(file, text_macro_call_at(file, line))].parent;
    for (int at = 1; at < file->count - 1 && (sees_all || file->tokens[at].line < line); at++) {
        bool is_visible =
            sees_all || file->tokens[at].parent == scope || !is_in_named_namespace(file, at);
        int name = text_specialised_template(file, at);
        if (name && (text_is(file, name, "get operator") ||
                     is_mentioned(file->job, file->tokens[name].text)))
            return text_format(
                file->job,
                "%s:%d: error: kernels do not see this specialisation of \"%.*s\", and would "
                "use the template; put it inside KILN_COMMON\n",
                file->name, file->tokens[at].line, TEXT_SPELL(file, name));
        if (is_visible && text_has_rival(file, at) &&
            (text_is(file, at, "get begin end") || is_mentioned(file->job, file->tokens[at].text)))
            return text_format(
                file->job,
                "%s:%d: error: kernels do not see this overload of \"%.*s\", and may call "
                "another; put it inside KILN_COMMON, or give it another name\n",
                file->name, file->tokens[at].line, TEXT_SPELL(file, at));
    }
    return NULL;
}

static bool has_namespace(const text_job *job, kiln_token name) {
    const text_unit *unit;
    for (size_t i = 0; (unit = text_unit_at(job, i)); i++) {
        for (int at = 1; at < unit->count - 1; at++) {
            if (unit->tokens[at].role != TEXT_SCOPE) continue;
            for (int word = unit->tokens[at].statement; word < at; word++)
                if (text_same(unit->tokens[word].text, name) &&
                    !text_is(unit, word, "namespace :: std"))
                    return true;
        }
    }
    return false;
}

/* Whether `at` starts a statement of a block that the kernel on that line is in. */
static bool is_in_force(const text_unit *file, int at, int line) {
    return file->tokens[at].is_in_block &&
           text_encloses(file, file->tokens[at].parent, text_macro_call_at(file, line));
}

/* Kernels do not see a `using` or an `inline namespace` outside the macros. That matters only if
 * one name is in two namespaces. */
static const char *check_using(const text_unit *source, const text_unit *file, int line) {
    for (int at = 1; at < file->count - 1 && file->tokens[at].line < line; at++) {
        bool is_inline = text_is(file, at, "inline") && text_is(file, at + 1, "namespace");
        if (!(is_inline || text_is(file, at, "using")) ||
            !(text_is_at_file_scope(file, at) || is_in_force(file, at, line)))
            continue;
        for (int word = at, end = text_find_end(file, at, "; = {"); word < end; word++) {
            if (!has_namespace(source->job, file->tokens[word].text)) continue;
            kiln_token name = text_find_shared_name(source->job);
            if (!name.length) return NULL;
            return text_format(file->job,
                               "%s:%d: error: kernels do not see this `%.*s`, and two namespaces "
                               "have a \"%.*s\"; put it inside KILN_COMMON\n",
                               file->name, file->tokens[at].line, TEXT_SPELL(file, at),
                               (int)name.length, name.start);
        }
    }
    return NULL;
}

/* Whether a unit uses the name, and none declares it. */
static bool is_left_to_device(const text_job *job, kiln_token name, bool is_function) {
    bool is_used = false;
    const text_unit *unit;
    for (size_t i = 0; (unit = text_unit_at(job, i)); i++) {
        if (text_find_define(unit, name)) return false;
        for (int at = 1; at < unit->count - 1; at++) {
            if (!text_same(unit->tokens[at].text, name)) continue;
            if (text_is_at_file_scope(unit, at) && text_ends_operand(unit, at - 1)) return false;
            is_used |=
                !text_is(unit, at - 1, ". -> ::") && is_function == text_is(unit, at + 1, "(");
        }
    }
    return is_used;
}

/* If the file defines its own min or warpSize outside the macros, a kernel would silently get
 * CUDA's. In C++ a function whose parameters are not numbers is just another overload, and is
 * allowed. */
static const char *check_own_names(const text_unit *file, int line) {
    for (int at = 2; at < file->count - 2 && file->tokens[at].line < line; at++) {
        kiln_token name = file->tokens[at].text;
        if (!text_is_at_file_scope(file, at) || !text_ends_operand(file, at - 1)) continue;
        bool is_function =
            text_is(file, at + 1, "(") && text_is(file, text_skip(file, at + 1), "{ noexcept") &&
            text_is_built_in(name) && !is_in_named_namespace(file, at) &&
            (file->is_c || text_is(file, at + 2, "int long unsigned float double size_t int64_t"));
        bool is_variable = text_is(file, at + 1, "=") && text_is(file, at, "warpSize");
        if ((is_function || is_variable) && is_left_to_device(file->job, name, is_function))
            return text_format(
                file->job,
                "%s:%d: error: kernels do not see this \"%.*s\", and would get "
                "CUDA's; show it to them with KILN_COMMON or KILN_INCLUDE, or give it "
                "another name\n",
                file->name, file->tokens[at].line, TEXT_SPELL(file, at));
    }
    return NULL;
}

static const char *check_own_names_of_all(const text_unit *file, int line) {
    const char *error = check_own_names(file, line);
    for (int at = 1; !error && at < file->count - 1 && file->tokens[at].line < line; at++) {
        const text_unit *header = text_read_host_header(file, at, "");
        if (header) error = check_own_names(header, INT_MAX);
    }
    return error;
}

/* Whether the kernel or a header calls a function that CUDA has and ISO C does not. */
static bool calls_cuda_function(const text_job *job) {
    const text_unit *unit;
    for (size_t i = 0; (unit = text_unit_at(job, i)); i++)
        for (int at = 1; at < unit->count - 1; at++)
            if (text_is(unit, at + 1, "(") && text_is_cuda_function(unit->tokens[at].text))
                return true;
    return false;
}

const char *text_check_host_files(const text_unit *source) {
    const char *error = NULL, *name = NULL;
    const char *signs = DEVICE_MACROS " pack KILN_INCLUDE warpSize";
    if (!source->is_c || calls_cuda_function(source->job)) signs = NULL;
    const text_unit *file = NULL;
    for (int marker = 0; !error && (marker = text_next_section(source, marker));) {
        const char *own = text_file_of(source, marker + 1);
        if (!name || strcmp(name, own) != 0) file = text_read_host_file(source, marker + 1, signs);
        name = own;
        int line = source->tokens[marker + 1].line;
        if (file) error = check_conditions(file, line);
        if (file && !error) error = check_include(source, file, line);
        if (file && !error && !text_next_section(source, marker))
            error = check_own_names_of_all(file, line);
        if (file && !error && !source->is_c) error = check_using(source, file, line);
        if (file && !error && !source->is_c) error = check_overloads(source, file, line);
        if (file && !error && !source->is_c)
            error = text_check_namespace_names(source, marker, file);
    }
    return error;
}
