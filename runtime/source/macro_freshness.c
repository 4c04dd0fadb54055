/* Checks that a header on the disk is the one that the host was compiled with. A C program cannot
 * record a header's bytes, so its first run compares the times of files with the time of the build.
 * The cache then keeps the header's hash, which decides from there on. */
#include "runtime/source/source.h"

#include "base/error.h"
#include "base/file.h"
#include "jit/text/places.h"
#include "jit/workers/build_id.h"
#include "runtime/source/macro_fragments.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

/* In seconds. Time zones are whole quarters of an hour, up to 14 hours from UTC. */
#define QUARTER 900
#define WIDEST_ZONE (14 * 3600)
#define LEAST_BUILD 0.03  /* the least time from saving a source to having its program */
#define LONGEST_WRITE 2   /* the most time from creating a header's copy to writing it */
#define LONGEST_COPY 3600 /* the most time from copying a program to copying its headers */

typedef struct times {
    bool exists;
    double written, changed, made; /* mtime, ctime, and the birth time or 0 if that is unknown */
} times;

static double seconds(struct statx_timestamp at) { return (double)at.tv_sec + 1e-9 * at.tv_nsec; }

static times times_of(const char *path) {
    struct statx status;
    if (statx(AT_FDCWD, path, 0, STATX_MTIME | STATX_CTIME | STATX_BTIME, &status))
        return (times){0};
    return (times){true, seconds(status.stx_mtime), seconds(status.stx_ctime),
                   status.stx_mask & STATX_BTIME ? seconds(status.stx_btime) : 0};
}

/* Parses "Jan 1 2027 09:30:00" or "Fri Jan 1 09:30:00 2027" as UTC, or returns 0. It avoids timegm,
 * which would read the time zone's file. */
static double read_time(const char *text) {
    static const char months[] = "MarAprMayJunJulAugSepOctNovDecJanFeb";
    bool has_weekday = strlen(text) == strlen("Fri Jan  1 09:30:00 2027");
    if (!has_weekday && strlen(text) != strlen("Jan  1 2027 09:30:00")) return 0;
    const char *date = text + (has_weekday ? 4 : 0), *clock = date + (has_weekday ? 7 : 12);
    const char *name = memmem(months, sizeof months, date, 3);
    if (!name) return 0;
    long month = (name - months) / 3,
         year = strtol(date + (has_weekday ? 16 : 7), NULL, 10) - (month >= 10);
    long days = 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 +
                strtol(date + 4, NULL, 10) - 719469;
    return (double)(86400 * days + 3600 * strtol(clock, NULL, 10) +
                    60 * strtol(clock + 3, NULL, 10) + strtol(clock + 6, NULL, 10));
}

static double local_zone(double at) {
    struct tm parts;
    return localtime_r(&(time_t){(time_t)at}, &parts) ? (double)parts.tm_gmtoff : 0;
}

typedef struct build {
    char source_path[PATH_MAX];
    times source, program;
    double began, ended; /* the compiler read the header before `ended` */
    double earliest;     /* no time zone puts the compile before this */
    bool has_same_source;
    kiln_hash identity; /* of this compile, in this program */
} build;

static kiln_hash identity_of(const kiln_fragment_ *include, const char *program) {
    kiln_bytes facts = {0};
    kiln_bytes_printf(&facts, "header of %s, %s, %s", include->file, include->compiled_at,
                      include->saved_at);
    kiln_file_build_id(program, &facts);
    kiln_hash identity = kiln_hash_bytes(facts.data, facts.size);
    kiln_bytes_free(&facts);
    return identity;
}

/* Works out when the host's file was compiled. __DATE__ and __TIME__ are in the compiler's local
 * time. If the source is unchanged, comparing __TIMESTAMP__ with its mtime gives that time zone. If
 * the compiler's clock is useless, as under SOURCE_DATE_EPOCH, the program's own mtime is used. */
static void find_build(const kiln_fragment_ *include, build *out) {
    kiln_find_host_file("/proc/self", include->file, out->source_path);
    out->source = times_of(out->source_path);
    const char *program = kiln_binary_of(include);
    out->program = times_of(program);
    out->identity = identity_of(include, program);
    double compiled = read_time(include->compiled_at), saved = read_time(include->saved_at);
    out->earliest = compiled - WIDEST_ZONE;
    double zone = saved - floor(out->source.written);
    bool is_unchanged = out->source.exists && fabs(zone) <= WIDEST_ZONE && fmod(zone, QUARTER) == 0;
    bool has_clock =
        out->source.exists && (compiled > saved || (compiled == saved && is_unchanged));
    out->began = out->ended = out->program.written;
    if (has_clock) {
        /* Summer time may have begun between saving and compiling. */
        if (!is_unchanged || local_zone(saved) == zone) zone = local_zone(compiled);
        out->began = compiled - zone;
        if (out->ended < out->began || out->ended > out->began + 1) out->ended = out->began + 1;
    } else if (!is_unchanged) {
        out->began = saved - local_zone(saved); /* the program may be a copy, and so much later */
    }
    out->has_same_source = is_unchanged && out->source.changed <= out->ended &&
                           out->source.changed < out->program.changed - LEAST_BUILD;
}

static size_t folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Whether the header is a copy, as opposed to the file that the compiler read. */
static bool is_copy(const build *known, const char *path) {
    if (!known->source.exists) return true;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)folder_length(path), path);
    double made = times_of(folder).made;
    if (!known->has_same_source) return !made || made >= known->began;
    return made > known->ended &&
           strncmp(path, known->source_path, folder_length(known->source_path)) != 0;
}

/* Whether a header that is newer than the build looks like a copy, and not like an edit. */
static bool looks_copied(const build *known, const char *path, times header) {
    /* The header's contents are older than the build, but its ctime is newer. That is normal for a
     * copy. In the folders where the build ran, it means that an old version was put back. */
    if (header.written <= known->ended) return !known->has_same_source || is_copy(known, path);
    /* A plain copy gives every file a new mtime. However long it takes in all, it writes a header
     * as soon as it has created it. */
    double arrived = known->program.changed;
    return is_copy(known, path) && header.written >= header.made &&
           header.written <= arrived + LONGEST_COPY &&
           (!header.made || header.written <= fmax(header.made, arrived) + LONGEST_WRITE);
}

/* A header's record holds the hash of the bytes that this build of the program was first accepted
 * with. Its name is relative to the source, so that it serves for copies of the program too. */
static bool is_fresh(const build *known, const char *path, const kiln_cache *cache,
                     bool may_record) {
    times header = times_of(path);
    double latest = fmax(header.written, header.changed);
    bool is_trusted = !header.exists || latest <= fmax(known->ended, known->earliest) ||
                      kiln_is_toolkit_header(path);
    size_t folder = folder_length(known->source_path);
    if (strncmp(path, known->source_path, folder) != 0) folder = 0;
    if (is_trusted && !folder) return true;

    kiln_bytes text = {0}, record = {0};
    bool is_read = !kiln_file_read(path, KILN_MAX_SOURCE_BYTES, &text);
    kiln_hash contents = kiln_hash_bytes(text.data, text.size);
    kiln_hash key = kiln_hash_extend(known->identity, path + folder, strlen(path + folder));
    bool has_record = is_read && kiln_cache_get(cache, key, &record);
    bool is_same = record.size == sizeof contents && !memcmp(record.data, &contents, record.size);
    kiln_bytes_free(&text);
    kiln_bytes_free(&record);
    if (is_same) return true;
    if (!is_trusted && (has_record || !looks_copied(known, path, header))) return false;
    if (is_read && may_record) kiln_cache_put(cache, key, &contents, sizeof contents);
    return true;
}

static kiln_status check(const build *known, const char *path, const kiln_cache *cache,
                         bool may_record) {
    if (is_fresh(known, path, cache, may_record)) return KILN_OK;
    return kiln_fail(
        KILN_ERROR_COMPILE,
        "%s has changed since the program was built, so the host and its kernels may "
        "disagree; rebuild the program. With KILN_EMBED or CMake it keeps its own copy",
        path);
}

static kiln_status check_beside(const build *known, const char *name, const kiln_cache *cache) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s", (int)folder_length(known->source_path),
             known->source_path, name);
    return check(known, path, cache, false);
}

static kiln_status check_all(const build *known, const kiln_jit_result *built,
                             const kiln_cache *cache) {
    const kiln_bytes *moved = &built->moved_paths;
    kiln_status status = KILN_OK;
    for (size_t at = 0; !status && at < moved->size; at += strlen(moved->data + at) + 1)
        status = check(known, moved->data + at, cache, true);
    for (size_t i = 0; !status && !moved->size && i < built->file_count; i++)
        if (built->files[i].state == KILN_FILE_READ)
            status = check(known, built->files[i].path, cache, true);
    return status;
}

kiln_status kiln_macro_check_freshness(const kiln_definition_ *definition,
                                       const kiln_jit_result *built, const kiln_cache *cache) {
    if (built && !built->file_count) return KILN_OK;
    KILN_EACH_FRAGMENT (each, definition) {
        if (!each->compiled_at) continue;
        /* All fragments of a file were compiled at once, so any one of them has the build's
         * time. */
        build known;
        find_build(each, &known);
        kiln_status status =
            built ? check_all(&known, built, cache) : check_beside(&known, each->text, cache);
        if (status || built) return status;
    }
    return KILN_OK;
}
