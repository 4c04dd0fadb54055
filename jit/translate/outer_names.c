#include "jit/translate/outer_names.h"

#include "jit/text/scope.h"
#include "jit/translate/declarations.h"
#include "jit/translate/directive.h"
#include "jit/translate/host_file.h"
#include "jit/translate/passes.h"
#include "jit/wire/request.h"

#include <string.h>
#include <strings.h>

static bool is_unqualified(const text_unit *unit, int at) {
    return text_is_name(unit, at) && !text_is(unit, at - 1, ". -> ::");
}

const char *text_explain_hidden_name(const text_unit *source, int at) {
    if (source->kind != TEXT_SOURCE) return NULL;
    int first = source->tokens[at].statement, last = at;
    while (last < source->count - 2 && !text_is(source, last, "; { }")) last++;
    for (int mark = 4; mark < source->count; mark++) {
        if (!text_is(source, mark, KILN_HIDDEN_NAME " " KILN_UNTOLD_NAME)) continue;
        const char *reason =
            text_is(source, mark, KILN_HIDDEN_NAME)
                ? "which belongs to the function or the class round it; pass it as a parameter, or "
                  "declare it in the kernel's body or in KILN_COMMON instead. If the kernel means "
                  "a "
                  "global one, write its full name, starting with ::"
                : "a template's argument that Kiln cannot name on a device, such as a lambda, a "
                  "function's own class, a pack or an `auto` number; use a class from KILN_COMMON "
                  "or a number of a stated type, or declare a parameter of the kernel with it";
        for (int use = first; use <= last; use++)
            if (is_unqualified(source, use) &&
                text_same(source->tokens[use].text, source->tokens[mark - 3].text))
                return text_format(source->job, "the kernel uses \"%.*s\", %s",
                                   TEXT_SPELL(source, use), reason);
    }
    return NULL;
}

/* Whether the token is the name in a declaration at file scope, or of an enumerator there. */
static bool declares(const text_unit *unit, int at) {
    const text_token *token = &unit->tokens[at];
    if (!is_unqualified(unit, at)) return false;
    if (unit->tokens[token->parent].role == TEXT_ENUM)
        return text_is(unit, at - 1, "{ ,") && text_is_at_file_scope(unit, token->parent) &&
               !text_is(unit, text_keyword_of(unit, token->parent) + 1, "class struct");
    if (!text_is_at_file_scope(unit, at)) return false;
    return text_declared_name(unit, token->statement) == at ||
           (text_is(unit, at - 1, "struct class enum union") && text_is(unit, at + 1, "{ :")) ||
           (text_is(unit, at - 1, ",") && text_is(unit, at + 1, "= [ { ;") &&
            at > text_past_template(unit, token->statement));
}

/* The namespaces round a token, as "a::b::". Unnamed ones count for nothing. */
static const char *namespace_path(const text_unit *unit, int at) {
    const char *path = "";
    while ((at = unit->tokens[at].parent)) {
        if (unit->tokens[at].role != TEXT_SCOPE) continue;
        for (int word = at - 1; text_is_name(unit, word) && !text_is(unit, word, "namespace");
             word -= 1 + text_is(unit, word - 1, "::"))
            path = text_format(unit->job, "%.*s::%s", TEXT_SPELL(unit, word), path);
    }
    return path;
}

/* Whether the kernel's units declare the name, in that namespace unless it is NULL. */
static bool is_shared(const text_job *job, kiln_token name, const char *path) {
    const text_unit *unit;
    for (size_t i = 0; (unit = text_unit_at(job, i)); i++)
        for (int at = 1; at < unit->count - 1; at++)
            if (text_same(unit->tokens[at].text, name) && declares(unit, at) &&
                (path ? !strcmp(namespace_path(unit, at), path)
                      : !strstr(namespace_path(unit, at), KILN_LOCAL_NAMESPACE)))
                return true;
    return false;
}

/* Whether the token is a parameter of a kernel or a helper, or one of a kernel's indices. */
static bool is_parameter(const text_unit *unit, int at) {
    int open = unit->tokens[at].parent;
    if (!text_is(unit, open, "(")) return false;
    if ((text_is_at_file_scope(unit, open) || text_is(unit, open - 1, KILN_TEMPLATE_BODY)) &&
        !text_is(unit, at - 1, "< , ("))
        return text_is(unit, at + 1, ", ) __KILN_INDEX_RANGE");
    kiln_token macro = unit->tokens[open - 1].text;
    return !strncmp(macro.start, "__KILN_", strlen("__KILN_")) &&
           memmem(macro.start, macro.length, "INDICES", strlen("INDICES"));
}

static int end_of_section(const text_unit *source, int marker) {
    int end = text_next_section(source, marker);
    return end ? end : source->count - 1;
}

static bool is_outer(const text_unit *source, int at) {
    if (!is_unqualified(source, at)) return false;
    int first = text_declaration_of(source, at);
    for (int each = first; each <= at; each++)
        if (text_same(source->tokens[each].text, source->tokens[at].text) &&
            is_parameter(source, each))
            return false;
    return !kiln_scope_binds(source->tokens[first].text.start, source->tokens[at].text);
}

/* Whether the library has declared the name for the kernel, from a parameter's type or a template's
 * argument. */
static bool is_given(const text_unit *source, kiln_token name) {
    for (int at = 1; at < source->count - 1; at++)
        if (text_same(source->tokens[at].text, name) && declares(source, at) &&
            strstr(namespace_path(source, at), KILN_LOCAL_NAMESPACE))
            return true;
    return false;
}

const char *text_check_unseen_scope(const text_unit *source) {
    if (!(source->job->host & KILN_HOST_DOUBTS)) return NULL;
    int marker = 1;
    while (marker < source->count - 1 && !text_is(source, marker, KILN_LOCAL_NAMESPACE)) marker++;
    marker = text_next_section(source, source->tokens[marker].marker);
    for (int at = marker + 1, end = end_of_section(source, marker); at < end; at++) {
        kiln_token name = source->tokens[at].text;
        if (!strncasecmp(name.start + strspn(name.start, "_"), "kiln_", strlen("kiln_")) ||
            !is_outer(source, at) || !is_shared(source->job, name, NULL) || is_given(source, name))
            continue;
        return text_format(source->job,
                           "%s:%d: error: Kiln cannot tell whether the function or the class round "
                           "the kernel has its own \"%.*s\": their source is not at hand, is newer "
                           "than the program or comes from a macro, or Kiln cannot read a base "
                           "class. If the kernel means the one outside, write its full name, "
                           "starting with ::\n",
                           text_file_of(source, at), source->tokens[at].line,
                           TEXT_SPELL(source, at));
    }
    if (!(source->job->host & KILN_HOST_MAY_RENAME)) return NULL;
    return text_format(
        source->job,
        "%s:%d: error: Clang does not tell for sure what a template's arguments are, "
        "and the kernel's source is not at hand or is newer than the program; run "
        "`kiln build` while it is there, or take each argument from a parameter of "
        "the kernel, as T from `T *x`\n",
        text_file_of(source, marker + 1), source->tokens[marker + 1].line);
}

static bool is_used(const text_unit *source, int marker, kiln_token name) {
    for (int at = marker + 1, end = end_of_section(source, marker); at < end; at++)
        if (text_same(source->tokens[at].text, name) && is_outer(source, at)) return true;
    return false;
}

/* Whether what the file declares at `at` is in a namespace round the kernel, and the device would
 * take something else for it. */
static bool hides(const text_unit *source, const text_unit *file, int at, const char *own) {
    kiln_token name = file->tokens[at].text;
    const char *path = namespace_path(file, at);
    if (!*path || strncmp(path, own, strlen(path)) != 0 || is_shared(source->job, name, path) ||
        is_shared(source->job, name, own) || is_given(source, name))
        return false;
    return is_shared(source->job, name, NULL) ||
           (text_is_built_in(name) && text_is(file, at + 1, "(") &&
            text_is(file, at + 2, KILN_TEXT_NUMBERS));
}

/* Checks the file's tokens before `end`. */
static const char *check_names(const text_unit *source, int marker, const char *own,
                               const text_unit *file, int end) {
    for (int at = 1; at < end; at++) {
        if (!declares(file, at) || text_is(file, at - 1, "namespace") ||
            !is_used(source, marker, file->tokens[at].text) || !hides(source, file, at, own))
            continue;
        return text_format(
            file->job,
            "%s:%d: error: kernels do not see this \"%.*s\", and would get the one outside its "
            "namespace; put it inside KILN_COMMON, or give it another name\n",
            file->name, file->tokens[at].line, TEXT_SPELL(file, at));
    }
    return NULL;
}

/* The namespace comes from the source, since `void a::f() {` opens one with no brace of its own. */
const char *text_check_namespace_names(const text_unit *source, int marker, const text_unit *file) {
    int call = text_macro_call_at(file, source->tokens[marker + 1].line);
    const char *path = namespace_path(source, marker + 1);
    const char *own = text_format(file->job, "%.*s",
                                  (int)(strstr(path, KILN_LOCAL_NAMESPACE)
                                            ? strlen(path) - strlen(KILN_LOCAL_NAMESPACE "::")
                                            : strlen(path)),
                                  path);
    if (!*own || text_is(source, marker + 2, "__kiln_parameters " KILN_LOCAL_NAMESPACE))
        return NULL;
    const char *error = check_names(source, marker, own, file, call);
    for (int at = 1; !error && at < call; at++) {
        const text_unit *header = text_read_host_header(file, at, "namespace");
        if (header) error = check_names(source, marker, own, header, header->count - 1);
    }
    return error;
}
