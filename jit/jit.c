#include "jit/jit.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/machine.h"
#include "base/setting.h"
#include "cache/claim.h"
#include "cache/memory.h"
#include "jit/dump.h"
#include "jit/stored/current.h"
#include "jit/stored/explain.h"
#include "jit/wire/protocol.h"
#include "jit/workers/workers.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

/* If the holders of a claim keep finishing with nothing usable, as on a full disk, a waiter
 * compiles for itself after this many waits. */
enum { MOST_WAITS = 3 };

kiln_status kiln_jit_init(kiln_jit *jit) {
    /* A compiler that reached the cgroup's limit could get the whole job killed. */
    uint64_t fitting = kiln_host_total_bytes() / 4 * 3;
    jit->limits = (kiln_limits){.seconds = 120, .resident_bytes = MIN(fitting, UINT64_C(4) << 30)};
    jit->compiles = jit->disk_hits = jit->compile_nanoseconds = 0;
    jit->is_closing = jit->must_not_compile = jit->explains = false;
    kiln_status status =
        kiln_setting_number("KILN_COMPILE_TIMEOUT", "seconds", 1, INT32_MAX, &jit->limits.seconds);
    if (!status)
        status = kiln_setting_number("KILN_COMPILE_MAX_BYTES", "bytes", 1, INT64_MAX,
                                     &jit->limits.resident_bytes);
    if (!status) status = kiln_setting_flag("KILN_NO_COMPILE", &jit->must_not_compile);
    if (!status) status = kiln_setting_flag("KILN_CACHE_EXPLAIN", &jit->explains);
    const char *dump = kiln_setting("KILN_DUMP");
    jit->dump_folder[0] = '\0';
    if (!status && dump && kiln_path_absolute(dump, strlen(dump), jit->dump_folder))
        status = kiln_fail(KILN_ERROR_ARGUMENT,
                           "KILN_DUMP is \"%s\", which has no usable full path", dump);
    return status ? status : kiln_cache_init(&jit->cache);
}

bool kiln_jit_expects_prebuilt(void) {
    bool must_not_compile = false;
    kiln_setting_flag("KILN_NO_COMPILE", &must_not_compile);
    return must_not_compile || kiln_setting("KILN_CACHE_TIERS");
}

typedef struct build {
    kiln_jit *jit;
    kiln_bytes encoded;
    kiln_wanted wanted;
    kiln_claim claim;
    bool is_rebuild, is_past_refused;
    int fault; /* of an entry that was passed over */
    kiln_jit_result result;
} build;

/* The entry that a rebuild replaces. Any newer entries are other processes' rebuilds, and can be
 * used. */
static _Thread_local kiln_hash last_accepted;

static bool accept(kiln_bytes *payload, void *state) {
    build *job = state;
    kiln_stored stored;
    kiln_hash contents = kiln_hash_bytes(payload->data, payload->size);
    bool is_refused = job->is_rebuild && kiln_hash_equal(contents, last_accepted);
    job->is_past_refused |= is_refused && !job->wanted.is_last_resort;
    if (is_refused || job->is_past_refused) return false;
    errno = 0;
    if (!kiln_stored_decode(payload, &stored)) {
        job->wanted.lacked_memory |= errno == ENOMEM;
        return false;
    }
    if (!kiln_is_current(&stored, &job->wanted)) {
        kiln_jit_result_free(&stored.result);
        return false;
    }
    job->result = stored.result;
    job->result.moved_paths = job->wanted.moved_paths;
    job->wanted.moved_paths = (kiln_bytes){0};
    last_accepted = contents;
    return true;
}

static bool look_up(build *job) {
    kiln_cache_search search = {.accept = accept, .state = job};
    job->is_past_refused = false;
    bool hit = kiln_cache_find(&job->jit->cache, job->wanted.origin.key, &search);
    job->fault = search.fault;
    job->wanted.lacked_memory |= search.fault == ENOMEM;
    job->result.is_from_cache = hit;
    return hit;
}

static const char *explain(build *job) {
    kiln_bytes *reason = &job->wanted.reason;
    if (job->is_rebuild) return "the device refused its entry";
    if (!reason->size && job->fault)
        kiln_bytes_printf(reason, "its entry is not used: %s", kiln_cache_fault_text(job->fault));
    if (!reason->size) kiln_explain_absence(&job->jit->cache, &job->wanted.origin, reason);
    return kiln_bytes_text(reason);
}

static bool watch(void *state, bool is_suspended) {
    build *job = state;
    if (job->jit->is_closing) {
        kiln_set_error("its context was released");
        return false;
    }
    if (!is_suspended) kiln_claim_beat(&job->claim);
    return true;
}

static kiln_status fail_with_log(build *job) {
    kiln_bytes log = {0};
    kiln_explain_log(job->result.log, &log);
    kiln_set_error("%s", log.failed ? job->result.log : kiln_bytes_text(&log));
    kiln_bytes_free(&log);
    kiln_jit_result_free(&job->result);
    return KILN_ERROR_COMPILE;
}

/* A failed store is an error only for a tier, since filling it is what the user asked for. */
static kiln_status store(const build *job) {
    const kiln_cache *cache = &job->jit->cache;
    const kiln_bytes *payload = &job->result.records;
    int error = kiln_cache_add(cache, job->wanted.origin.key, payload->data, payload->size);
    if (!error || !cache->is_tier) return KILN_OK;
    return kiln_fail(KILN_ERROR_FILE, "cannot write to the tier %s: %s", cache->folder,
                     kiln_cache_fault_text(error));
}

static kiln_status compile(build *job) {
    kiln_jit *jit = job->jit;
    if (job->encoded.size > KILN_MAX_FRAME_BYTES)
        return kiln_fail(KILN_ERROR_ARGUMENT, "its source and headers exceed %d bytes",
                         KILN_MAX_FRAME_BYTES);
    kiln_limits limits = jit->limits;
    limits.watch = watch;
    limits.state = job;
    kiln_bytes records = {0};
    double start = kiln_seconds();
    kiln_outcome outcome = kiln_workers_ask(job->wanted.compiler, limits, &job->encoded, &records);
    jit->compile_nanoseconds += (uint64_t)(1e9 * (kiln_seconds() - start));
    jit->compiles++;
    if (outcome == KILN_DIED || outcome == KILN_TERMINATED) return KILN_ERROR_COMPILE;

    kiln_stored stored;
    errno = 0;
    kiln_origin_append(&job->wanted.origin, job->wanted.request, &records);
    if (!kiln_stored_decode(&records, &stored))
        return errno == ENOMEM ? kiln_out_of_memory()
                               : kiln_fail(KILN_ERROR_COMPILE, "the compiler's reply is malformed");
    job->result = stored.result;
    if (outcome == KILN_BUILT) return store(job);
    /* Those who waited for this compile get its error. It is not stored for anyone who comes
     * later. */
    kiln_claim_release(&job->claim, &job->result.records);
    return fail_with_log(job);
}

static kiln_claim claim_for(const kiln_jit *jit, kiln_hash key) {
    return (kiln_claim){.cache = &jit->cache,
                        .key = key,
                        .deadline = kiln_seconds() + (double)jit->limits.seconds,
                        .cancelled = &jit->is_closing};
}

static kiln_status compile_once(build *job) {
    kiln_jit *jit = job->jit;
    job->claim = claim_for(jit, job->wanted.origin.key);
    for (int waits = 0, is_my_turn = false; !is_my_turn && waits < MOST_WAITS; waits++) {
        kiln_bytes failure = {0};
        is_my_turn = kiln_claim_take(&job->claim, &failure);
        job->is_past_refused = false;
        if (failure.size && accept(&failure, job)) return fail_with_log(job);
        if (look_up(job)) return KILN_OK;
    }
    if (jit->explains)
        kiln_warn("compiling %s for %s, because %s",
                  *job->wanted.origin.name ? job->wanted.origin.name : "a variant",
                  job->wanted.origin.target, explain(job));
    return compile(job);
}

static kiln_status obtain(build *job) {
    if (job->wanted.compiler && look_up(job)) return KILN_OK;
    if (job->wanted.compiler && !job->jit->must_not_compile) return compile_once(job);
    kiln_bytes_free(&job->wanted.reason);
    job->wanted.is_last_resort = true;
    if (look_up(job)) return KILN_OK;
    if (job->wanted.lacked_memory) return kiln_out_of_memory();
    /* An automatic variant has no name, and nobody sees why it is missing, so skip the slow
     * explanation. */
    bool is_worth_explaining = *job->wanted.origin.name || job->jit->explains;
    return kiln_fail(KILN_ERROR_COMPILE, "%s\nThe cache missed%s%s",
                     job->wanted.compiler ? "KILN_NO_COMPILE is set" : kiln_last_error(),
                     is_worth_explaining ? ", because " : "",
                     is_worth_explaining ? explain(job) : "");
}

static kiln_status run(kiln_jit *jit, const kiln_compiler *compiler,
                       const kiln_jit_request *request, bool rebuild, kiln_jit_result *out) {
    kiln_jit_request asked = *request;
    asked.wants_listings =
        *jit->dump_folder && compiler && !jit->must_not_compile && !jit->cache.is_tier;
    request = &asked;
    build job = {
        .jit = jit, .is_rebuild = rebuild, .wanted = {.request = request, .compiler = compiler}};
    kiln_jit_request_encode(request, &job.encoded);
    kiln_status status = kiln_origin_create(request, &job.encoded, compiler, &job.wanted.origin)
                             ? obtain(&job)
                             : kiln_out_of_memory();
    kiln_claim_release(&job.claim, NULL);
    kiln_bytes_free(&job.wanted.reason);
    kiln_bytes_free(&job.wanted.moved_paths);
    if (!status && *jit->dump_folder)
        kiln_dump(jit->dump_folder, &job.wanted.origin, request, &job.result);
    job.result.request = job.encoded;
    if (status) {
        kiln_jit_result_free(&job.result);
    } else {
        *out = job.result;
    }
    return status;
}

kiln_status kiln_jit_build(kiln_jit *jit, const kiln_compiler *compiler,
                           const kiln_jit_request *request, bool rebuild, kiln_jit_result *out) {
    kiln_status status = run(jit, compiler, request, rebuild, out);
    if (status)
        return kiln_fail(status, "cannot compile %s for %s:\n%s",
                         request->name ? request->name : "a kernel",
                         request->target ? request->target : "", kiln_last_error());
    jit->disk_hits += out->is_from_cache;
    return KILN_OK;
}

void kiln_jit_fill(kiln_jit *jit, const kiln_compiler *compiler, const kiln_jit_request *request) {
    kiln_jit_result result;
    if (!run(jit, compiler, request, false, &result)) kiln_jit_result_free(&result);
}

static bool is_twin(kiln_bytes *payload, void *state) {
    const kiln_reader *wanted = state;
    return payload->size == wanted->left && !memcmp(payload->data, wanted->next, wanted->left);
}

bool kiln_jit_adopt(kiln_jit *jit, const char *records, size_t size) {
    kiln_origin origin;
    if (!kiln_origin_read(records, size, &origin)) return false;
    kiln_cache_search search = {.accept = is_twin, .state = &(kiln_reader){records, size, false}};
    if (kiln_cache_find(&jit->cache, origin.key, &search)) return true;
    /* All of a node's processes get here together, so take a claim and let one of them store it. */
    kiln_claim claim = claim_for(jit, origin.key);
    kiln_bytes note = {0};
    kiln_claim_take(&claim, &note);
    kiln_bytes_free(&note);
    if (!jit->cache.limit.bytes) {
        kiln_memory_cache_add(&jit->cache, origin.key, records, size);
    } else if (!kiln_cache_find(&jit->cache, origin.key, &search)) {
        kiln_cache_add(&jit->cache, origin.key, records, size);
    }
    kiln_claim_release(&claim, NULL);
    return true;
}
