/* A job's memory, and the functions that walk and edit a unit. */
#include "jit/translate/unit.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const char *own(text_job *job, char *string) {
    kiln_bytes_add(&job->strings, (const void *)&string, sizeof string);
    if (job->strings.failed) abort();
    return string;
}

const char *text_format(text_job *job, const char *format, ...) {
    char *string;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&string, format, values);
    va_end(values);
    if (length < 0) abort();
    return own(job, string);
}

const char *text_keep(text_job *job, kiln_bytes *bytes) {
    kiln_bytes_add(bytes, "", 0);
    if (bytes->failed) abort();
    const char *string = own(job, bytes->data);
    *bytes = (kiln_bytes){0};
    return string;
}

const char *text_refusal(text_job *job, const char *message) {
    size_t number = job->refusals.size / sizeof message;
    kiln_bytes_add(&job->refusals, (const void *)&message, sizeof message);
    return text_format(job, TEXT_REFUSAL "%zu", number);
}

text_unit *text_unit_at(const text_job *job, size_t index) {
    return index < job->units.size / sizeof(void *) ? ((text_unit **)job->units.data)[index] : NULL;
}

void text_job_free(text_job *job) {
    text_unit *unit;
    for (size_t i = 0; (unit = text_unit_at(job, i)); i++) kiln_bytes_free(&unit->origins);
    char **strings = (char **)job->strings.data;
    for (size_t i = 0; i < job->strings.size / sizeof *strings; i++) free(strings[i]);
    kiln_bytes_free(&job->strings);
    kiln_bytes_free(&job->units);
    kiln_bytes_free(&job->refusals);
}

int text_next(const text_unit *unit, int at) {
    if (at < unit->count - 1) at++;
    while (unit->tokens[at].is_directive) at++;
    return at;
}

int text_previous(const text_unit *unit, int at) {
    if (at) at--;
    while (unit->tokens[at].is_directive) at--;
    return at;
}

int text_skip(const text_unit *unit, int at) {
    return text_next(unit, unit->tokens[at].partner > at ? unit->tokens[at].partner : at);
}

int text_find_end(const text_unit *unit, int at, const char *ends) {
    while (at < unit->count - 1 && !text_is(unit, at, ends) && !text_is(unit, at, ") ] }"))
        at = text_skip(unit, at);
    return at;
}

bool text_encloses(const text_unit *unit, int open, int at) {
    return !open || (open < at && at < unit->tokens[open].partner);
}

bool text_is(const text_unit *unit, int at, const char *choices) {
    return kiln_text_is_any(unit->tokens[at].text, choices);
}

bool text_is_name(const text_unit *unit, int at) {
    kiln_token text = unit->tokens[at].text;
    return text.length && kiln_text_is_word(text) && (*text.start < '0' || *text.start > '9');
}

bool text_ends_operand(const text_unit *unit, int at) {
    return text_is_name(unit, at) && !text_is(unit, at, "return else do case sizeof __extension__");
}

int text_attribute_end(const text_unit *unit, int at) {
    int open = text_next(unit, at);
    bool is_attribute = text_is(unit, at, "__attribute__ __attribute __align__ _Alignas alignas");
    return is_attribute && text_is(unit, open, "(") ? unit->tokens[open].partner : 0;
}

void text_put_before(text_unit *unit, int at, const char *text) {
    const char **old = &unit->tokens[at].before;
    *old = *old ? text_format(unit->job, "%s%s", *old, text) : text;
}

void text_put_after(text_unit *unit, int at, const char *text) {
    const char **old = &unit->tokens[at].after;
    *old = *old ? text_format(unit->job, "%s%s", text, *old) : text;
}

void text_replace(text_unit *unit, int first, int last, const char *text) {
    unit->tokens[first].instead = text;
    unit->tokens[first].through = last;
}

void text_refuse(text_unit *unit, int first, int last, const char *message) {
    text_replace(unit, first, last, text_refusal(unit->job, message));
}

void text_hoist(text_unit *unit, int at, const char *declaration) {
    int start = unit->tokens[at].statement;
    /* `else`, and the `while` that ends a `do`, go on with the statement before them. */
    for (int earlier; (earlier = text_previous(unit, start));) {
        const text_token *end = &unit->tokens[earlier];
        int before =
            end->role || !end->partner ? end->statement : unit->tokens[end->partner].statement;
        bool goes_on = text_is(unit, start, "else") ||
                       (text_is(unit, start, "while") && text_is(unit, before, "do"));
        if (!goes_on || end->role || !before || before >= start) break;
        start = before;
    }
    const char **old = &unit->tokens[start].hoisted;
    *old = text_format(unit->job, "%s%s", *old ? *old : "", declaration);
}
