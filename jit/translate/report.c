#include "jit/translate/report.h"

#include "base/names.h"
#include "jit/text/messages.h"
#include "jit/translate/directive.h"
#include "jit/translate/host_file.h"
#include "jit/translate/outer_names.h"
#include "jit/translate/passes.h"
#include "jit/translate/write.h"
#include "jit/wire/request.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ERRORS = 4, LONGEST_QUOTE = 160 };

/* Marks the message of a static_assert that Kiln wrote. */
#define OWN_MESSAGE "kiln: "

/* The first place in traced text: "<file>:12", or NVRTC's "line 12 of <file>". */
static bool find_place(text_job *job, const char *detail, text_error *error) {
    for (const char *at = detail; (at = strstr(at, TEXT_TRACED_FILE)); at++) {
        char *end;
        text_unit *unit = text_unit_at(job, strtoul(at + strlen(TEXT_TRACED_FILE), &end, 10));
        const char *number = *end ? end + 1 : end, *start = at;
        while (start > detail && start[-1] != '\n') start--;
        if (!strncmp(start, "In file included", strlen("In file included"))) continue;
        if (*number == ':')
            number++;
        else if ((number = memmem(start, (size_t)(at - start), "line ", strlen("line "))))
            number += strlen("line ");
        size_t line = number ? strtoul(number, NULL, 10) : 0;
        if (!unit || !line || line > unit->origins.size / sizeof(int)) continue;
        error->unit = unit;
        error->at = ((const int *)unit->origins.data)[line - 1];
        return true;
    }
    return false;
}

static const char *refusal_in(const text_job *job, const char *text) {
    const char *at = strstr(text, TEXT_REFUSAL);
    size_t number = at ? strtoul(at + strlen(TEXT_REFUSAL), NULL, 10) : SIZE_MAX;
    if (number >= job->refusals.size / sizeof at) return NULL;
    return ((const char *const *)job->refusals.data)[number];
}

static const char *message_of(text_job *job, const char *line, const char *detail) {
    const char *said = text_format(job, "%.*s", (int)strcspn(line, "\n"), line);
    const char *refusal = refusal_in(job, said), *own = strstr(said, OWN_MESSAGE);
    if (!refusal) refusal = refusal_in(job, detail);
    if (refusal || !own) return refusal ? refusal : said;
    own += strlen(OWN_MESSAGE);
    return text_format(job, "%.*s", (int)strcspn(own, "\""), own);
}

void text_read_errors(text_job *job, const char *log, kiln_bytes *errors) {
    for (const char *line = log, *end; *line; line = end) {
        const char *message = kiln_message_read(line, &end);
        if (!message) continue;
        text_error error = {.detail = text_format(job, "%.*s", (int)(end - line), line)};
        error.message = message_of(job, message, error.detail);
        if (find_place(job, error.detail, &error)) kiln_bytes_add(errors, &error, sizeof error);
    }
    if (errors->failed) abort();
}

static bool statement_has(const text_error *error, const char *words) {
    const text_unit *unit = error->unit;
    int start = unit->tokens[error->at].statement;
    for (int at = start; start && unit->tokens[at].statement == start; at++)
        if (text_is(unit, at, words)) return true;
    return false;
}

static bool says(const text_error *error, const char *text) { return strstr(error->detail, text); }

bool text_is_about_unknown_name(const text_error *error) {
    return kiln_message_is_about_unknown_name(error->message);
}

static bool is_about_initialiser(const text_error *error) {
    return says(error, "dynamic initialization") || says(error, "initialized by a constant expr") ||
           says(error, "non-constexpr function") || says(error, "host variable with");
}

/* Gives advice on what the host accepts and a device does not. Each case matches Clang's message
 * and then NVRTC's. */
static const char *advice_for(const text_error *error) {
    if (is_about_initialiser(error))
        return "a variable outside it whose value is worked out when the program starts; write "
               "the number, make each function and constructor that it calls constexpr, or pass "
               "it as a parameter";
    if (says(error, "reference to __host__ variable"))
        return "a variable outside it that is mutable, or whose value is worked out when the "
               "program starts; make it const with a constant value, or pass it as a parameter";
    if (text_is_about_unknown_name(error) && (says(error, "'std'") || says(error, "\"std\"")))
        return "this part of the standard library; write a plain array, a pointer or a function "
               "of your own";
    if (text_is_about_unknown_name(error) && says(error, "did you mean") &&
        strstr(error->message, "::"))
        return "a `using` that stands outside the macros; put it inside KILN_COMMON";
    if (!error->unit->is_c) return NULL;
    if (statement_has(error, "_Generic")) return "_Generic; write a function for each type";
    if (statement_has(error, "_Complex complex")) return "_Complex; write kiln_complex";
    if (statement_has(error, "class new delete this template private public protected namespace "
                             "operator friend virtual try catch throw export typename") &&
        !statement_has(error, "__kiln_fold __global__"))
        return "C++'s keywords as names, such as new and class; choose another name";
    if (says(error, "'void *'") || says(error, "'const void *'") || says(error, "void *\""))
        return "this conversion from void *; write a cast, as in (float *)p";
    if (says(error, "array designators") || says(error, "__KILN_ELEMENT"))
        return "this [index] = from a macro; leave it out, and list the elements in order";
    if (says(error, "overloaded function"))
        return "a math function as a value here; call it in each branch, or write a function that "
               "calls it";
    if (says(error, "expression of type bool") || says(error, "a bool value"))
        return "++ or -- of a _Bool; assign true or false";
    if (says(error, "default initialization of an object of const") ||
        says(error, "requires an initializer"))
        return "a const with no value; give it its value where it is first declared";
    if (says(error, "variable length array") || says(error, "must have a constant value"))
        return "an array of variable length; give it a constant size, or pass a pointer";
    if (says(error, "flexible array")) return "a flexible array member; write a pointer";
    if (says(error, "cannot jump from") || says(error, "bypasses initialization"))
        return "a jump past an initialisation; put the variable in a block of its own";
    if (says(error, "for char array is too long") ||
        says(error, "cannot be used to initialize an entity of type \"char ["))
        return "a string that fills its array; leave room for the NUL";
    if (says(error, "incomplete type"))
        return "a struct that is defined inside another, or not at all; define it by itself";
    if (says(error, "statement expression")) return "({ ... }); write a function";
    return NULL;
}

/* Returns the message without the names that Kiln made up. */
static const char *plain_message(text_job *job, const char *message) {
    static const char *const names[][2] = {{"kiln_kernel_", ""},
                                           {KILN_LOCAL_NAMESPACE "::", ""},
                                           {"__kiln_given_", ""},
                                           {KILN_TEMPLATE_BODY, "the kernel"},
                                           {TEXT_RENAMED, ""},
                                           {"__kiln_host_", ""},
                                           {"__kiln::__host_type", "a type of the host's "},
                                           {"__kiln_enum_of_", ""},
                                           {"__kiln_enum_", ""},
                                           {"__kiln_fold::__type", "the reduction's type"}};
    kiln_bytes out = {0};
    while (*message) {
        size_t i = 0, count = sizeof names / sizeof *names;
        while (i < count && strncmp(message, names[i][0], strlen(names[i][0])) != 0) i++;
        if (i < count)
            kiln_bytes_printf(&out, "%s", names[i][1]);
        else
            kiln_bytes_add(&out, message, 1);
        message += i < count ? strlen(names[i][0]) : 1;
    }
    message = text_keep(job, &out);
    if (!strcasestr(message, "__kiln") && !strstr(message, TEXT_TRACED_FILE)) return message;
    return "the types in this statement do not fit each other as C++, which the device compiles";
}

static void write_quote(int line, const char *text, size_t length, kiln_bytes *out) {
    while (length && strchr(" \t\r", text[length - 1])) length--;
    kiln_bytes_printf(out, "%5d | %.*s%s\n", line,
                      (int)(length < LONGEST_QUOTE ? length : LONGEST_QUOTE), text,
                      length > LONGEST_QUOTE ? "..." : "");
}

static void quote_line(const text_unit *file, int at, kiln_bytes *out) {
    const char *start = file->tokens[at].text.start;
    while (start > file->tokens->text.start && start[-1] != '\n') start--;
    write_quote(file->tokens[at].line, start, strcspn(start, "\n"), out);
}

/* If there is no file to quote from, quote the statement itself, unless Kiln wrote any of it. */
static void quote_statement(const text_unit *unit, int at, kiln_bytes *out) {
    int first = unit->tokens[at].statement, last = at;
    while (last < unit->count - 2 && !text_is(unit, last, "; { }")) last++;
    const char *start = unit->tokens[first].text.start, *end = unit->tokens[last].text.start + 1;
    if (!first || end < start) return;
    const char *text = text_format(unit->job, "%.*s", (int)(end - start), start);
    if (!strcasestr(text, "_kiln") && !strstr(text, "kiln_on_host_") && !strchr(text, '\n'))
        write_quote(unit->tokens[at].line, text, strlen(text), out);
}

static void quote(const text_error *error, kiln_bytes *out) {
    const text_unit *unit = error->unit;
    const text_unit *file =
        unit->kind == TEXT_SOURCE ? text_read_host_file(unit, error->at, NULL) : unit;
    int line = unit->tokens[error->at].line, at = file == unit ? error->at : 1;
    if (file && file != unit && !text_macro_call_at(file, line)) file = NULL;
    while (file && at < file->count - 1 && file->tokens[at].line < line) at++;
    if (file && file->tokens[at].line == line)
        quote_line(file, at, out);
    else
        quote_statement(unit, error->at, out);
}

/* Kiln's generated lines repeat the parameters and the types, and so repeat their errors. */
static bool is_in_glue(const text_error *error) {
    const text_unit *unit = error->unit;
    int start = error->at;
    while (unit->tokens[start].parent &&
           unit->tokens[unit->tokens[start].parent].role != TEXT_SCOPE)
        start = unit->tokens[start].parent;
    start = unit->tokens[start].statement;
    return unit->kind == TEXT_SOURCE && start &&
           (text_is(unit, start, "__KILN_CHECK_PARAMETER __KILN_CHECK_CHAR") ||
            text_is(unit, start + 1, "__kiln_parameters") ||
            strstr(error->message, "__kiln_reduc"));
}

static const char *place_of(const text_error *error) {
    return text_format(error->unit->job, "%s:%d", text_file_of(error->unit, error->at),
                       error->unit->tokens[error->at].line);
}

/* Picks the one error to show for a line. NVRTC may report the consequences of an unknown name
 * before the name itself. */
static const text_error *best_at(const text_error *first, const text_error *end) {
    const char *place = place_of(first);
    for (const text_error *each = first; each < end && !strcmp(place_of(each), place); each++)
        if (strstr(each->message, "is undefined")) return each;
    return first;
}

void text_report(const text_error *errors, size_t count, kiln_bytes *out) {
    bool has_users = false;
    for (size_t i = 0; i < count; i++) has_users |= !is_in_glue(&errors[i]);
    int shown = 0;
    const char *last_place = "";
    for (const text_error *next = errors; next < errors + count && shown < MOST_ERRORS; next++) {
        text_unit *unit = next->unit;
        if (has_users && is_in_glue(next)) continue;
        if (unit->kind == TEXT_SOURCE) text_find_lines(unit, unit->tokens[next->at].marker);
        const char *place = place_of(next);
        if (!strcmp(place, last_place)) continue;
        last_place = place;
        shown++;
        const text_error *error = best_at(next, errors + count);
        const char *hidden = text_explain_hidden_name(error->unit, error->at);
        kiln_bytes_printf(out, "%s: error: %s\n", place,
                          hidden ? hidden : plain_message(unit->job, error->message));
        quote(error, out);
        const char *advice = hidden ? NULL : advice_for(error);
        if (advice) kiln_bytes_printf(out, "note: a kernel cannot have %s\n", advice);
    }
}
