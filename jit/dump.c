#include "jit/dump.h"

#include "base/error.h"
#include "base/file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* NAME.TARGET.HASH.SUFFIX, where the hash tells builds of one name apart. */
static int save(int folder, const kiln_origin *origin, const char *suffix, const void *data,
                size_t size) {
    if (!kiln_file_may_have(size)) return EFBIG;
    char name[NAME_MAX + 1];
    snprintf(name, sizeof name, "%s.%s.%08" PRIx32 ".%s", *origin->name ? origin->name : "variant",
             origin->target, (uint32_t)origin->place.low64, suffix);
    for (char *c = name; *c; c++)
        if (!isascii(*c) || !(isalnum(*c) || (c > name && strchr(".+-", *c)))) *c = '_';
    int file = openat(folder, name, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (file < 0) return errno;
    int error = kiln_file_write_open(file, data, size);
    return close(file) && !error ? errno : error;
}

static int save_source(int folder, const kiln_origin *origin, const kiln_jit_request *request) {
    /* The source of a CPU variant is bitcode. */
    if (!request->source || memchr(request->source, '\0', request->source_size)) return 0;
    kiln_bytes text = {0};
    kiln_jit_request_write_defines(request, KILN_DEFINES_ALL, &text);
    if (text.size && request->name) kiln_bytes_line_directive(&text, 1, request->name);
    kiln_bytes_add(&text, request->source, request->source_size);
    int error = text.failed ? ENOMEM : save(folder, origin, "cu", text.data, text.size);
    kiln_bytes_free(&text);
    return error;
}

void kiln_dump(const char *folder, const kiln_origin *origin, const kiln_jit_request *request,
               const kiln_jit_result *result) {
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    int error = kiln_make_folders(folder, 0777);
    int place = error ? -1 : open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (!error) error = place < 0 ? errno : save_source(place, origin, request);
    if (!error) error = save(place, origin, "bin", result->binary, result->binary_size);
    for (size_t i = 0; !error && i < result->listing_count; i++) {
        const kiln_jit_listing *listing = &result->listings[i];
        error = save(place, origin, listing->suffix, listing->text, listing->size);
    }
    if (place >= 0) close(place);
    if (error && !atomic_flag_test_and_set(&warned))
        kiln_warn("cannot write to %s, which KILN_DUMP names: %s", folder, strerror(error));
}
