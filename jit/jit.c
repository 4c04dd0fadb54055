#include "jit/jit.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/setting.h"
#include "jit/pool.h"
#include "jit/protocol.h"

#include <sys/stat.h>

kiln_status kiln_jit_init(kiln_jit *jit) {
    jit->limits = (kiln_limits){.seconds = 120, .resident_bytes = UINT64_C(4) << 30};
    jit->compiles = jit->disk_hits = jit->compile_nanoseconds = 0;
    kiln_status status =
        kiln_setting_number("KILN_COMPILE_TIMEOUT", "seconds", 1, INT32_MAX, &jit->limits.seconds);
    if (!status)
        status = kiln_setting_number("KILN_COMPILE_MAX_BYTES", "bytes", 1, INT64_MAX,
                                     &jit->limits.resident_bytes);
    return status ? status : kiln_cache_init(&jit->cache);
}

/* Contents decide, never sizes or times. */
static bool is_unchanged(const kiln_jit_file *file) {
    if (file->state != KILN_FILE_READ) {
        struct stat status;
        if (stat(file->path, &status)) return true;
        return file->state == KILN_FILE_ABSENT ? !S_ISREG(status.st_mode)
                                               : !S_ISDIR(status.st_mode);
    }
    kiln_bytes now = {0};
    bool same = !kiln_file_read(file->path, KILN_MAX_SOURCE_BYTES, &now) &&
                kiln_hash_equal(kiln_hash_bytes(now.data, now.size), file->contents);
    kiln_bytes_free(&now);
    return same;
}

static bool look_up(kiln_jit *jit, kiln_hash key, kiln_jit_result *out) {
    kiln_bytes records = {0};
    if (!kiln_cache_get(&jit->cache, key, &records) || !kiln_jit_result_decode(&records, out))
        return false;
    for (size_t i = 0; i < out->file_count; i++) {
        if (is_unchanged(&out->files[i])) continue;
        kiln_jit_result_free(out);
        return false;
    }
    out->is_from_cache = true;
    jit->disk_hits++;
    return true;
}

static kiln_status compile(kiln_jit *jit, const kiln_compiler *compiler, const kiln_bytes *request,
                           kiln_jit_result *out) {
    if (request->size > KILN_MAX_FRAME_BYTES)
        return kiln_fail(KILN_ERROR_ARGUMENT, "its source and headers exceed %d bytes",
                         KILN_MAX_FRAME_BYTES);
    kiln_bytes records = {0};
    double start = kiln_seconds();
    kiln_outcome outcome = kiln_pool_ask(compiler, jit->limits, request, &records);
    jit->compile_nanoseconds += (uint64_t)(1e9 * (kiln_seconds() - start));
    jit->compiles++;
    if (outcome == KILN_DIED || outcome == KILN_TERMINATED) return KILN_ERROR_COMPILE;
    if (!kiln_jit_result_decode(&records, out))
        return kiln_fail(KILN_ERROR_COMPILE, "the compiler's reply is malformed");
    if (outcome == KILN_BUILT) return KILN_OK;
    kiln_set_error("%s", out->log);
    kiln_jit_result_free(out);
    return KILN_ERROR_COMPILE;
}

kiln_status kiln_jit_build(kiln_jit *jit, const kiln_compiler *compiler,
                           const kiln_jit_request *request, bool rebuild, kiln_jit_result *out) {
    kiln_bytes encoded = {0};
    kiln_jit_request_encode(request, &encoded);
    kiln_hash key = kiln_hash_extend(compiler->identity, encoded.data, encoded.size);
    kiln_status status = encoded.failed ? kiln_out_of_memory() : KILN_OK;
    if (!status && (rebuild || !look_up(jit, key, out))) {
        status = compile(jit, compiler, &encoded, out);
        if (!status) kiln_cache_put(&jit->cache, key, out->records.data, out->records.size);
    }
    if (!status) {
        out->request = encoded;
        return KILN_OK;
    }
    kiln_bytes_free(&encoded);
    return kiln_fail(status, "cannot compile %s for %s:\n%s",
                     request->name ? request->name : "a kernel",
                     request->target ? request->target : "", kiln_last_error());
}
