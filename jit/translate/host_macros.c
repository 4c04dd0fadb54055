/* Refuses a header whose macros on the host are not those that the device was given. macros.c does
 * that for the macros that a header tests. These are the ones that it merely uses, where the device
 * has another meaning for the name, and the ones that were passed on from the wrong place. */
#include "jit/translate/host_macros.h"

#include "jit/translate/host_file.h"
#include "jit/translate/passes.h"

#include <stdlib.h>
#include <string.h>

/* A header and all that it includes. Ends with NULL. */
typedef const text_unit *const *header_tree;

static kiln_token last_part(kiln_token path) {
    const char *slash = memrchr(path.start, '/', path.length);
    return slash ? (kiln_token){slash + 1, (size_t)(path.start + path.length - slash - 1)} : path;
}

static void add_headers(const text_job *job, kiln_token name, kiln_bytes *tree) {
    const text_unit *unit;
    for (size_t i = 1; name.length && (unit = text_unit_at(job, i)); i++) {
        bool is_new =
            text_same(last_part(name), last_part((kiln_token){unit->name, strlen(unit->name)}));
        for (size_t k = 0; is_new && k < tree->size / sizeof(void *); k++)
            is_new = ((header_tree)tree->data)[k] != unit;
        if (!is_new) continue;
        kiln_bytes_add(tree, (const void *)&unit, sizeof(void *));
        if (tree->failed) abort();
        for (int at = 1; at < unit->count - 1; at++)
            add_headers(job, text_included_name(unit, at), tree);
    }
}

static header_tree tree_of(const text_unit *unit, int include) {
    kiln_bytes tree = {0};
    add_headers(unit->job, text_included_name(unit, include), &tree);
    kiln_bytes_add(&tree, (const void *)&(void *){NULL}, sizeof(void *));
    return (header_tree)text_keep(unit->job, &tree);
}

static bool directive_has(const text_unit *unit, int at, const char *keywords, kiln_token name) {
    kiln_token word = text_directive_subject(unit, at, keywords);
    while (word.length && !text_same(word, name))
        word = text_directive_next(unit->tokens[at].text, word);
    return word.length;
}

static bool tests(header_tree tree, kiln_token name) {
    for (; *tree; tree++)
        for (int at = 1; at < (*tree)->count - 1; at++)
            if (directive_has(*tree, at, TEXT_IF " " TEXT_ELIF, name)) return true;
    return false;
}

static bool uses(header_tree tree, kiln_token name) {
    for (; *tree; tree++)
        for (int at = 1; at < (*tree)->count - 1; at++)
            if (text_same((*tree)->tokens[at].text, name) ||
                directive_has(*tree, at, "define " TEXT_IF " " TEXT_ELIF, name))
                return true;
    return false;
}

static bool defines(header_tree tree, kiln_token name) {
    while (*tree && !text_find_define(*tree, name)) tree++;
    return *tree;
}

static bool has_marker(const text_unit *source, const char *prefix, kiln_token name) {
    return text_find_define(source, kiln_text_token(text_format(source->job, "%s%.*s", prefix,
                                                                (int)name.length, name.start)));
}

/* Whether the header takes the name's meaning from the device, though the host has a macro. */
static bool is_lost(const text_unit *source, header_tree tree, kiln_token name) {
    for (const char *const *define = source->job->defines; *define; define++)
        if (text_same(kiln_text_token(*define), name)) return false;
    const text_unit *header;
    for (size_t i = 1; (header = text_unit_at(source->job, i)); i++)
        if (text_find_define(header, name)) return false;
    return uses(tree, name) && !has_marker(source, "__kiln_ours_", name);
}

static const char *refuse_lost(const text_unit *unit, int at, kiln_token name, const char *list) {
    const char *word = text_format(unit->job, "%.*s", (int)name.length, name.start);
    return text_format(unit->job,
                       "%s:%d: error: the header uses %s, and the device would not have the host's "
                       "macro of that name; write KILN_MACROS(%s%s) directly before the header's "
                       "#include, and KILN_INCLUDE directly after it\n",
                       text_file_of(unit, at), unit->tokens[at].line, word, word, list);
}

/* The macro that a marker of runtime/source/macro_probes.c names, or an empty token. */
static kiln_token probed_macro(const text_unit *source, int at) {
    kiln_token marker = text_directive_subject(source, at, "define");
    size_t length = strlen("__kiln_hosts_");
    bool is_one = marker.length > length && !strncmp(marker.start, "__kiln_hosts_", length);
    return is_one ? (kiln_token){marker.start + length, marker.length - length}
                  : (kiln_token){"", 0};
}

const char *text_check_probed_macros(const text_unit *source) {
    for (int at = 1; at < source->count - 1; at++) {
        kiln_token name = probed_macro(source, at);
        if (!name.length) continue;
        int include = at;
        for (kiln_token file; include < source->count - 2; include++)
            if ((file = text_included_name(source, include)).length && file.start[-1] == '"') break;
        /* The marker's value is the parameters that the macro was asked with. */
        kiln_token directive = source->tokens[at].text, list = text_directive_next(directive, name);
        if (is_lost(source, tree_of(source, include), name))
            return refuse_lost(source, include, name,
                               text_format(source->job, "%.*s",
                                           (int)(directive.start + directive.length - list.start),
                                           list.start));
    }
    return NULL;
}

static kiln_token self_calling_macro(const text_unit *source, int at) {
    kiln_token name = text_directive_subject(source, at, "define"), word = name;
    if (!name.length || name.start[name.length] != '(') return (kiln_token){"", 0};
    do word = text_directive_next(source->tokens[at].text, word);
    while (word.length && !text_same(word, name));
    return word;
}

void text_shield_calls(text_unit *source) {
    for (int directive = 1; directive < source->count - 1; directive++) {
        kiln_token name = probed_macro(source, directive);
        if (!name.length) name = self_calling_macro(source, directive);
        for (int at = directive; name.length && at < source->count - 2; at++)
            if (text_same(source->tokens[at].text, name) && text_is(source, at + 1, "(") &&
                !text_is(source, at - 1, ":: . ->") && !source->tokens[at].instead) {
                text_replace(source, at, at,
                             text_format(source->job, "(%.*s)", TEXT_SPELL(source, at)));
                source->tokens[at].is_respelt = true;
            }
    }
}

/* The last KILN_MACROS before `end` that names the macro, or 0. */
static int stated_at(const text_unit *file, int end, kiln_token name) {
    for (int at = end; at > 1; at--) {
        int list = file->tokens[at].parent;
        if (list && text_same(file->tokens[at].text, name) &&
            text_is(file, list - 1, "KILN_MACROS"))
            return at;
    }
    return 0;
}

static bool overrides_earlier_header(const text_unit *file, int directive, kiln_token name) {
    for (int at = 1; at < directive; at++)
        if (text_included_name(file, at).length && defines(tree_of(file, at), name)) return true;
    return false;
}

/* Looks for a lost macro in the other headers that the file includes first. */
static const char *check_earlier_headers(const text_unit *source, const text_unit *file, int call,
                                         int include, header_tree tree) {
    for (int earlier = 1; earlier < include; earlier++) {
        const text_unit *header = text_read_host_header(file, earlier, "");
        for (int at = 1; header && at < header->count - 1; at++) {
            kiln_token name = text_directive_subject(header, at, "define");
            if (text_is_built_in(name) && !stated_at(file, call, name) &&
                is_lost(source, tree, name))
                return refuse_lost(file, include, name, text_macro_parameters(header, name));
        }
    }
    return NULL;
}

const char *text_check_macro_places(const text_unit *source, const text_unit *file, int call,
                                    int include) {
    header_tree tree = tree_of(file, include);
    for (int at = 1; at < call || at < include; at++) {
        kiln_token name = text_directive_subject(file, at, "define undef");
        if (!name.length || !uses(tree, name)) continue;
        /* Without a KILN_MACROS, CMake passes a macro on as the KILN_INCLUDE sees it. */
        int stated = stated_at(file, call, name), passed = stated;
        if (!has_marker(source, "__kiln_stated_", name) && has_marker(source, "__kiln_told_", name))
            passed = call;
        const char *fault = NULL;
        if (passed && (at < passed) != (at < include))
            fault = "changes between the header's #include and the line that passes it to kernels; "
                    "name it in a KILN_MACROS directly before the #include";
        kiln_token value = text_directive_next(file->tokens[at].text, name);
        if (at < include && text_same(value, name) &&
            !text_directive_next(file->tokens[at].text, value).length && tests(tree, name))
            fault = "is defined as itself, which Kiln cannot tell from undefined; define it as 1";
        if (fault)
            return text_format(file->job, "%s:%d: error: the macro %.*s %s\n", file->name,
                               file->tokens[at].line, (int)name.length, name.start, fault);
        if (at > include || stated) continue;
        bool is_define = text_directive_subject(file, at, "define").length;
        if ((is_define && text_is_built_in(name) && is_lost(source, tree, name)) ||
            (!defines(tree, name) && overrides_earlier_header(file, at, name)))
            return refuse_lost(file, include, name, text_macro_parameters(file, name));
    }
    return check_earlier_headers(source, file, call, include, tree);
}
