#include "jit/translate/translate.h"

#include "jit/text/places.h"
#include "jit/translate/declarations.h"
#include "jit/translate/host_file.h"
#include "jit/translate/host_macros.h"
#include "jit/translate/host_only.h"
#include "jit/translate/outer_names.h"
#include "jit/translate/passes.h"
#include "jit/translate/report.h"
#include "jit/translate/write.h"
#include "jit/wire/nvrtc_options.h"

#include <stdlib.h>
#include <string.h>

/* Leaving one declaration out can break those that use it, so it may take several rounds. */
enum { MOST_ROUNDS = 24 };

typedef struct translation {
    text_job job;
    kiln_jit_compile *compile;
    const kiln_jit_request *request;
    kiln_jit_reply *reply;
    text_unit *source;
    bool is_traced, opens_namespaces, folds_math;
    kiln_bytes omissions; /* of text_omission */
} translation;

/* Compilers ask for headers through callbacks that carry no state. */
static translation *current;

static const char *write_text(const translation *work, text_unit *unit) {
    return work->is_traced ? text_write_traced(unit) : text_write(unit);
}

static text_unit *header_unit(translation *work, const char *name, const char *text, size_t size) {
    text_unit *unit;
    for (size_t i = 1; (unit = text_unit_at(&work->job, i)); i++)
        if (!strcmp(unit->name, name)) return unit;
    unit = text_read(&work->job, name, TEXT_HEADER, text, size);
    text_rewrite(unit);
    return unit;
}

const char *kiln_translate_header(const char *path, const char *text, size_t size) {
    if (!current || kiln_is_toolkit_header(path)) return NULL;
    return write_text(current, header_unit(current, path, text, size));
}

/* The list with one more string, unless that is NULL. */
static const char *const *extended(text_job *job, const char *const *list, const char *more) {
    kiln_bytes copy = {0};
    for (; *list; list++) kiln_bytes_add(&copy, (const void *)list, sizeof *list);
    kiln_bytes_add(&copy, (const void *)(const char *[]){more, NULL}, 2 * sizeof more);
    return (const char *const *)text_keep(job, &copy);
}

static bool attempt(translation *work, bool is_traced) {
    text_job *job = &work->job;
    kiln_jit_request request = *work->request;
    work->is_traced = is_traced;
    request.source = write_text(work, work->source);
    request.source_size = strlen(request.source);
    request.options =
        extended(job, request.options,
                 job->host & KILN_HAS_UNSIGNED_CHAR_ ? KILN_UNSIGNED_CHAR_OPTION : NULL);
    request.defines =
        extended(job, request.defines, work->opens_namespaces ? KILN_OPEN_NAMESPACES : NULL);
    request.defines = extended(job, request.defines, work->folds_math ? "__KILN_FOLDS_MATH" : NULL);
    kiln_bytes headers = {0};
    for (const kiln_header *each = request.headers; each->name; each++) {
        text_unit *unit = header_unit(work, each->name, each->text, strlen(each->text));
        kiln_bytes_add(&headers, &(kiln_header){each->name, write_text(work, unit)}, sizeof *each);
    }
    kiln_bytes_add(&headers, &(kiln_header){0}, sizeof(kiln_header));
    request.headers = (const kiln_header *)text_keep(job, &headers);

    kiln_bytes_free(&work->reply->records);
    kiln_bytes_free(&work->reply->log);
    if (request.wants_listings) {
        kiln_bytes listing = {0};
        kiln_jit_request_write_defines(&request, KILN_DEFINES_ALL, &listing);
        kiln_bytes_add(&listing, request.source, request.source_size);
        kiln_jit_reply_listing(work->reply, "cu", listing.data, listing.size);
        kiln_bytes_free(&listing);
    }
    return work->compile(&request, work->reply);
}

/* Compilers put names in quotes. */
static bool mentions(const char *message, kiln_token name) {
    for (const char *at = message; (at = strpbrk(at, "'\":")); at++) {
        size_t prefix =
            strncmp(at + 1, TEXT_WITHOUT, strlen(TEXT_WITHOUT)) ? 0 : strlen(TEXT_WITHOUT);
        if (at[1] != ' ' && text_same(kiln_text_token(at + 1 + prefix), name)) return true;
    }
    return false;
}

/* What the message misses, if that was left out. A function with no body is missed only late, and
 * NVRTC then gives its mangled name. */
static const text_omission *omission_behind(const translation *work, const char *message) {
    const text_omission *each = (const text_omission *)work->omissions.data;
    bool lacks_body = strstr(message, "not defined") || strstr(message, "never defined") ||
                      strstr(message, "undefined ") || strstr(message, "Unresolved");
    if (strstr(message, "'std'") || strstr(message, "\"std\"")) return NULL;
    for (size_t count = work->omissions.size / sizeof *each; count--; each++)
        if (each->is_declared ? lacks_body && memmem(message, strlen(message), each->name.start,
                                                     each->name.length)
                              : mentions(message, each->name))
            return each;
    return NULL;
}

/* An error about what was left out stands for the error that it was left out for. Unknown names
 * come first, since NVRTC's other errors may only follow from them. A whole class or
 * function goes only when nothing less helps. */
static bool leave_out_failures(translation *work, text_error *errors, size_t count) {
    size_t before = work->omissions.size;
    for (int pass = 0; pass < 3 && work->omissions.size == before; pass++) {
        for (size_t i = 0; i < count; i++) {
            if (!pass && !text_is_about_unknown_name(&errors[i])) continue;
            text_omission omission = text_leave_out(errors[i], pass == 2);
            const text_omission *earlier = omission_behind(work, errors[i].message);
            if (earlier) omission.cause = earlier->cause;
            if (omission.name.length) kiln_bytes_add(&work->omissions, &omission, sizeof omission);
            if (work->omissions.failed) abort();
        }
    }
    return work->omissions.size > before;
}

static void put_causes(const translation *work, text_error *errors, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const text_omission *omission = omission_behind(work, errors[i].message);
        if (omission) errors[i] = omission->cause;
    }
}

static bool lacks_name(const translation *work, const text_error *errors, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (errors[i].unit == work->source && text_is_about_unknown_name(&errors[i])) return true;
    return false;
}

/* A `using` outside the macros is lost. Opening every namespace makes up for it, and is safe while
 * no name is in two of them. */
static bool open_namespaces(translation *work, const text_error *errors, size_t count) {
    if (!lacks_name(work, errors, count) || work->opens_namespaces || work->source->is_c ||
        text_find_shared_name(&work->job).length)
        return false;
    text_unit *header;
    for (size_t i = 1; (header = text_unit_at(&work->job, i)); i++) text_open_namespaces(header);
    work->opens_namespaces = true;
    return true;
}

/* The host's `using namespace std` comes in only where a name is missing without it. */
static bool open_std(translation *work, const text_error *errors, size_t count) {
    if (!lacks_name(work, errors, count) || work->source->opens_std ||
        !(work->job.host & KILN_USES_STD_))
        return false;
    work->source->opens_std = work->source->needs_std = true;
    return true;
}

/* Adds what few kernels need, and the others should not pay for: math functions for constants, and
 * the standard headers that a header counts on its host's file to include. */
static bool supply_more(translation *work, const char *log) {
    bool folds_math =
        !work->folds_math && (strstr(log, "dynamic initialization") || strstr(log, "constant ") ||
                              strstr(log, "__host__ variable"));
    bool lacks_limit = strstr(log, "_MAX") || strstr(log, "_MIN") || strstr(log, "_EPSILON");
    bool needs_std = false;
    const text_unit *header;
    for (size_t i = 1; !work->source->needs_std && (header = text_unit_at(&work->job, i)); i++)
        needs_std |= lacks_limit || (!header->is_c && text_mentions_std(header));
    work->folds_math |= folds_math;
    work->source->needs_std |= needs_std;
    return folds_math || needs_std;
}

static void set_log(translation *work, const char *log) {
    kiln_bytes_free(&work->reply->log);
    kiln_bytes_printf(&work->reply->log, "%s", log);
}

/* After a failed compile, finds the tokens at fault, and either works round them or reports
 * them. */
static bool recover(translation *work) {
    const char *log = text_keep(&work->job, &work->reply->log);
    if (supply_more(work, log) && attempt(work, false)) return true;
    for (int round = 1;; round++) {
        if (attempt(work, true)) return attempt(work, false);
        kiln_bytes list = {0}, report = {0};
        const char *said = text_keep(&work->job, &work->reply->log);
        text_read_errors(&work->job, said, &list);
        size_t count = list.size / sizeof(text_error);
        text_error *errors = (text_error *)text_keep(&work->job, &list);
        if (count && round < MOST_ROUNDS &&
            (supply_more(work, said) || open_std(work, errors, count) ||
             open_namespaces(work, errors, count) || leave_out_failures(work, errors, count)))
            continue;
        const text_omission *missed = count ? NULL : omission_behind(work, said);
        if (!count && !missed && round > 1) return attempt(work, false);
        put_causes(work, errors, count);
        text_report(missed ? &missed->cause : errors, missed ? 1 : count, &report);
        set_log(work, report.size ? text_keep(&work->job, &report) : log);
        return false;
    }
}

static text_error place_of_variable(const translation *work, const char *name) {
    const char *last = strrchr(name, ':');
    kiln_token wanted = kiln_text_token(last ? last + 1 : name);
    text_unit *unit;
    for (size_t i = 0; (unit = text_unit_at(&work->job, i)); i++)
        for (int at = 1; at < unit->count - 1; at++)
            if (text_same(unit->tokens[at].text, wanted) && !unit->tokens[at].is_in_block &&
                !text_is(unit, unit->tokens[at].parent, "("))
                return (text_error){.unit = unit, .at = at};
    return (text_error){.unit = work->source, .at = work->source->count - 2};
}

/* Each kernel is a program of its own, so a mutable variable would not be shared as it is on the
 * host. */
static bool has_only_constants(translation *work) {
    kiln_bytes records = {0}, report = {0};
    kiln_jit_result built;
    kiln_bytes_add(&records, work->reply->records.data, work->reply->records.size);
    if (records.failed || !kiln_jit_result_decode(&records, &built)) abort();
    for (size_t i = 0; !report.size && i < built.variable_count; i++) {
        const char *name = built.variables[i].name;
        if (!built.variables[i].is_mutable || !strncmp(name, "__kiln", strlen("__kiln"))) continue;
        text_error error = place_of_variable(work, name);
        error.message = text_format(&work->job, TEXT_MUTABLE_VARIABLE, (int)strlen(name), name);
        error.detail = "";
        text_report(&error, 1, &report);
    }
    kiln_jit_result_free(&built);
    if (!report.size) return true;
    set_log(work, text_keep(&work->job, &report));
    return false;
}

static bool vet(translation *work) {
    const char *error = text_check_host_files(work->source);
    if (!error) error = text_check_unseen_scope(work->source);
    if (!error) error = text_check_probed_macros(work->source);
    if (error) set_log(work, error);
    return !error && has_only_constants(work);
}

static bool is_refused(const translation *work) {
    const char *const *messages = (const char *const *)work->job.refusals.data;
    for (size_t i = 0; i < work->job.refusals.size / sizeof *messages; i++)
        if (strstr(kiln_bytes_text(&work->reply->log), messages[i])) return true;
    return false;
}

/* A header first takes the branches that the host took for its platform. If a device cannot compile
 * those, as with x86's intrinsics, it takes the portable ones. */
static bool translate(kiln_jit_compile *compile, const kiln_jit_request *request,
                      kiln_jit_reply *reply, bool answers_as_host) {
    translation work = {.job = {.host = request->host,
                                .defines = request->defines,
                                .answers_as_host = answers_as_host},
                        .compile = compile,
                        .request = request,
                        .reply = reply};
    current = &work;
    work.source =
        text_read(&work.job, request->name, TEXT_SOURCE, request->source, request->source_size);
    text_rewrite(work.source);
    if (request->host & KILN_HOST_WANTS_LINES)
        for (int marker = 0; (marker = text_next_section(work.source, marker));)
            text_find_lines(work.source, marker);
    bool compiles = (attempt(&work, false) || recover(&work)) &&
                    (!text_refuse_wide_fields(&work.job) || recover(&work));
    bool ok = compiles && vet(&work);
    bool tries_again = !compiles && work.job.has_answered && !is_refused(&work);
    current = NULL;
    kiln_bytes_free(&work.omissions);
    text_job_free(&work.job);
    return tries_again ? translate(compile, request, reply, false) : ok;
}

bool kiln_translate_and_compile(kiln_jit_compile *compile, const kiln_jit_request *request,
                                kiln_jit_reply *reply) {
    return translate(compile, request, reply, true);
}
