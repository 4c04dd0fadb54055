#include "jit/stored/origin.h"

#include <stdio.h>
#include <string.h>

extern const char kiln_sources_digest[];

static const char *file_part(const char *path) {
    const char *slash = path ? strrchr(path, '/') : NULL;
    return slash ? slash + 1 : path ? path : "";
}

/* Hashes the source without the folders in `#line 12 "folder/file"`, of which single-source kernels
 * have many. */
static kiln_hash hash_source(const char *text, size_t size) {
    static const char directive[] = "\n#line ";
    kiln_hash hash = {0};
    const char *kept = text ? text : "", *end = kept + size;
    for (const char *at = kept;
         (at = memmem(at, (size_t)(end - at), directive, strlen(directive)));) {
        at += strlen(directive);
        while (at < end && *at >= '0' && *at <= '9') at++;
        if (end - at < 2 || memcmp(at, " \"", 2) != 0) continue;
        const char *name = at += 2, *file = name;
        for (; at < end && *at != '"' && *at != '\n'; at++) {
            if (*at == '/') file = at + 1;
            if (*at == '\\' && at + 1 < end) at++;
        }
        if (at == end || *at != '"') continue;
        hash = kiln_hash_extend(hash, kept, (size_t)(name - kept));
        kept = file;
    }
    return kiln_hash_extend(hash, kept, (size_t)(end - kept));
}

/* Hashes all of the request that the key's other parts do not cover, so that no field can be
 * forgotten. */
static bool hash_options(const kiln_jit_request *request, kiln_hash *out) {
    kiln_jit_request rest = *request;
    rest.name = rest.folder = rest.source = rest.target = NULL;
    rest.source_size = 0;
    rest.include_dirs = NULL;
    rest.host &= ~(unsigned)KILN_HOST_DOUBTS;
    kiln_bytes encoded = {0};
    kiln_jit_request_encode(&rest, &encoded);
    kiln_put_number(&encoded, request->folder && *request->folder);
    for (const char *const *dir = request->include_dirs; dir && *dir; dir++)
        kiln_put_number(&encoded, 1);
    *out = kiln_hash_bytes(encoded.data, encoded.size);
    bool ok = !encoded.failed;
    kiln_bytes_free(&encoded);
    return ok;
}

bool kiln_origin_create(const kiln_jit_request *request, const kiln_bytes *encoded,
                        const kiln_compiler *compiler, kiln_origin *out) {
    const char *name = file_part(request->name), *target = request->target ? request->target : "";
    *out = (kiln_origin){.source = hash_source(request->source, request->source_size),
                         .kiln = kiln_hash_bytes(kiln_sources_digest, strlen(kiln_sources_digest)),
                         .compiler = compiler ? compiler->identity : (kiln_hash){0},
                         .place = kiln_hash_bytes(encoded->data, encoded->size)};
    if (encoded->failed || !hash_options(request, &out->options)) return false;
    snprintf(out->name, sizeof out->name, "%s", name);
    snprintf(out->target, sizeof out->target, "%s", target);
    const kiln_hash parts[] = {out->source, out->options, out->kiln,
                               kiln_hash_bytes(name, strlen(name)),
                               kiln_hash_bytes(target, strlen(target))};
    out->key = kiln_hash_bytes(parts, sizeof parts);
    return true;
}

void kiln_origin_append(const kiln_origin *origin, const kiln_jit_request *request,
                        kiln_bytes *records) {
    kiln_origin stored = *origin;
    stored.record_bytes = records->size;
    kiln_put_string(records, request->folder);
    for (const char *const *dir = request->include_dirs; dir && *dir; dir++)
        kiln_put_string(records, *dir);
    kiln_bytes_add(records, &stored, sizeof stored);
}

bool kiln_origin_read(const char *payload, size_t size, kiln_origin *out) {
    if (size < sizeof *out) return false;
    memcpy(out, payload + size - sizeof *out, sizeof *out);
    out->name[sizeof out->name - 1] = out->target[sizeof out->target - 1] = '\0';
    return true;
}

bool kiln_stored_decode(kiln_bytes *payload, kiln_stored *out) {
    size_t size = payload->size;
    if (payload->failed || !kiln_origin_read(payload->data, size, &out->origin) ||
        out->origin.record_bytes > size - sizeof out->origin) {
        kiln_bytes_free(payload);
        return false;
    }
    payload->size = out->origin.record_bytes;
    out->folders = (kiln_reader){.next = payload->data + payload->size,
                                 .left = size - sizeof out->origin - payload->size};
    if (!kiln_jit_result_decode(payload, &out->result)) return false;
    out->result.records.size = size;
    return true;
}
