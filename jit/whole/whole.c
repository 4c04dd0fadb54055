#include "jit/whole/whole.h"

#include "jit/text/messages.h"
#include "jit/whole/headers.h"
#include "jit/whole/passes.h"
#include "jit/whole/preprocess.h"

#include <stdlib.h>
#include <string.h>

/* Each round corrects a guess or changes a declaration's form, so this is seldom near. */
enum { MOST_ROUNDS = 512 };

typedef struct build {
    whole_job job;
    whole_unit unit;
    kiln_jit_compile *compile;
    kiln_jit_reply *reply;
} build;

static void read_once(build *b) {
    whole_unit_close(&b->unit);
    whole_unit_open(&b->job, &b->unit);
    whole_preprocess(&b->unit);
    whole_read_declarations(&b->unit);
}

/* A file that asks for gcc would get two layouts on two devices, unless it knows the compiler that
 * it has before it. */
static bool is_for_gcc(whole_unit *unit) {
    const char *others = whole_matches(unit->job->request->target, "gfx*")
                             ? "__CUDACC_RTC__ __KILN_* __HIP* __AMD*"
                             : "__CUDACC_RTC__ __KILN_*";
    bool knows_others = false;
    WHOLE_EACH (whole_symbol *const, each, unit->symbols)
        knows_others |= (*each)->is_tested && whole_matches((*each)->text.start, others);
    return whole_named(unit, "__GNUC__")->is_tested && !knows_others;
}

/* Only a file with host code is nvcc's. Any other sees the macros that it sees without this step.
 */
static void read_source(build *b) {
    read_once(b);
    if ((b->unit.has_host_code || is_for_gcc(&b->unit)) && !b->job.is_as_nvcc) {
        b->job.is_as_nvcc = true;
        b->job.corrections.size = 0;
        if (b->unit.tests_platform) read_once(b);
    }
    b->unit.has_host_code |= b->job.is_as_nvcc;
    whole_find_instances(&b->unit);
}

static bool is_listed(const char *const *names, const char *name) {
    while (*names && strcmp(*names, name) != 0) names++;
    return *names;
}

static void list_instances(const build *b, kiln_bytes *out) {
    const char *const *name = b->job.request->instances;
    for (; *name; name++) whole_append(out, (const void *)name, sizeof *name);
    WHOLE_EACH (const whole_instance, each, b->unit.instances)
        if (!each->is_dropped && !is_listed(b->job.request->instances, each->name))
            whole_append(out, (const void *)&each->name, sizeof each->name);
    whole_append(out, (const void *)name, sizeof *name);
}

/* Leaves out the folders of the system and the toolkit, which are for the host code. */
static void list_folders(const build *b, kiln_bytes *out) {
    const char *const *folder = b->job.request->include_dirs;
    for (; *folder; folder++)
        if (is_listed((const char *const *)b->job.folders.data, *folder))
            whole_append(out, (const void *)folder, sizeof *folder);
    whole_append(out, (const void *)folder, sizeof *folder);
}

static void clear(kiln_jit_reply *reply) {
    kiln_bytes_free(&reply->records);
    kiln_bytes_free(&reply->log);
}

static bool attempt(build *b) {
    kiln_bytes text = {0}, instances = {0}, folders = {0};
    whole_select(&b->unit);
    whole_write(&b->unit, &text);
    list_instances(b, &instances);
    list_folders(b, &folders);
    kiln_jit_request request = *b->job.request;
    request.source = text.data;
    request.source_size = text.size;
    request.instances = (const char *const *)instances.data;
    request.include_dirs = (const char *const *)folders.data;
    clear(b->reply);
    if (request.wants_listings) kiln_jit_reply_listing(b->reply, "device.cu", text.data, text.size);
    bool ok = b->compile(&request, b->reply);
    kiln_bytes_free(&text);
    kiln_bytes_free(&instances);
    kiln_bytes_free(&folders);
    return ok;
}

/* The guesses after a wrong one may be about other conditions now, so their corrections go. */
static bool correct_guess(build *b) {
    const char *said = strstr(kiln_bytes_text(&b->reply->log), WHOLE_WRONG_GUESS);
    if (!said) return false;
    int wrong = (int)strtol(said + strlen(WHOLE_WRONG_GUESS), NULL, 10), kept = 0;
    bool was_corrected = false;
    WHOLE_EACH (const int, number, b->job.corrections) {
        kept += *number < wrong;
        was_corrected |= *number == wrong;
    }
    b->job.corrections.size = (size_t)kept * sizeof wrong;
    if (!was_corrected) whole_append(&b->job.corrections, &wrong, sizeof wrong);
    bool is_dialect = b->unit.is_dialect;
    read_source(b);
    b->unit.is_dialect = is_dialect;
    return true;
}

static bool has_instance(const whole_unit *unit, const whole_symbol *kernel) {
    WHOLE_EACH (const whole_instance, each, unit->instances)
        if (each->kernel == kernel && !each->is_dropped) return true;
    WHOLE_EACH_DECLARATION (d, unit)
        if ((d->kind == WHOLE_INSTANTIATION || d->is_specialisation) &&
            whole_name_of(unit, d) == kernel)
            return true;
    return *unit->job->request->instances;
}

static void mark_missed_instances(build *b) {
    WHOLE_EACH (const whole_instance, each, b->unit.instances)
        each->kernel->has_missed_instance |= each->is_dropped;
    WHOLE_EACH (const whole_instance, each, b->unit.instances)
        if (each->kernel->has_missed_instance) kiln_jit_reply_others(b->reply, each->name);
    WHOLE_EACH (whole_symbol *const, each, b->unit.symbols)
        if ((*each)->has_missed_instance && !has_instance(&b->unit, *each))
            kiln_bytes_printf(&b->reply->log,
                              "%s: warning: Kiln cannot tell which instances of \"%s\" the file "
                              "launches, so it builds one only if you name it\n",
                              b->job.request->name, (*each)->text.start);
}

static bool compile_device_code(build *b) {
    kiln_bytes *log = &b->reply->log;
    for (int round = 0; round < MOST_ROUNDS && !b->unit.error; round++) {
        if (attempt(b)) {
            mark_missed_instances(b);
            return whole_report_doubts(&b->unit, log);
        }
        if (!correct_guess(b) && !whole_react(&b->unit, kiln_bytes_text(log))) break;
    }
    if (!b->unit.error && strstr(kiln_bytes_text(log), WHOLE_WRONG_GUESS))
        b->unit.error =
            whole_format(&b->unit.owned,
                         "%s: error: more than %d #if lines test macros of the toolkit's headers\n",
                         b->job.request->name, MOST_ROUNDS);
    if (b->unit.error) {
        clear(b->reply);
        kiln_bytes_printf(log, "%s", b->unit.error);
    } else {
        whole_explain_failure(&b->unit, log);
    }
    return false;
}

/* For a source with no sure sign of host code, which has failed as it is. A function that no kernel
 * uses, and that has no __device__, may be the host's. */
static bool may_be_cured(build *b) {
    whole_unit *unit = &b->unit;
    if (unit->has_host_code) return true;
    if (unit->error || !unit->has_kernel) return false;
    if (unit->has_name_restrict ||
        kiln_message_is_about_built_ins_prototype(kiln_bytes_text(&b->reply->log)))
        return true;
    unit->is_dialect = true;
    whole_select(unit);
    unit->is_dialect = false;
    WHOLE_EACH_DECLARATION (d, unit)
        if (d->form && !d->is_device &&
            (d->kind == WHOLE_FUNCTION || whole_has_host_type(unit, d->first, d->end)))
            return true;
    return false;
}

bool kiln_compile_whole_file(kiln_jit_compile *compile, const kiln_jit_request *request,
                             const kiln_header *built_in, kiln_jit_reply *reply) {
    bool is_tried = !whole_may_have_host_code(request);
    if (is_tried && compile(request, reply)) return true;
    build b = {{.request = request, .built_in = built_in}, .compile = compile, .reply = reply};
    whole_list_folders(&b.job);
    read_source(&b);
    bool ok = !is_tried && !b.unit.has_host_code && compile(request, reply);
    if (!ok && may_be_cured(&b)) {
        ok = compile_device_code(&b);
        kiln_bytes_add(&reply->records, b.job.tried.records.data, b.job.tried.records.size);
        reply->records.failed |= b.job.tried.records.failed;
    }
    whole_unit_close(&b.unit);
    whole_job_close(&b.job);
    return ok;
}
