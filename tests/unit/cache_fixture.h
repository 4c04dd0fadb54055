/* A new cache folder for each test, and entries whose bytes tell their key. */
#pragma once

#include "cache/cache.h"
#include "tests/support/support.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAYLOAD = 1000, ENTRY = PAYLOAD + 48 };

static kiln_cache cache;

static inline int use_new_folder(void **state) {
    (void)state;
    static int count;
    char name[32];
    snprintf(name, sizeof name, "deep/cache %d", count++);
    setenv("KILN_CACHE_DIR", test_path(name), 1);
    test_capture_log();
    return (int)kiln_cache_init(&cache);
}

static inline void put(int key) {
    char payload[PAYLOAD];
    memset(payload, key, sizeof payload);
    kiln_cache_put(&cache, (kiln_hash){.low64 = (uint64_t)key}, payload, sizeof payload);
}

/* Aborts on wrong bytes, so that child processes can use it too. */
static inline bool has(int key) {
    kiln_bytes got = {0};
    bool hit = kiln_cache_get(&cache, (kiln_hash){.low64 = (uint64_t)key}, &got);
    if (got.size != (hit ? PAYLOAD : 0)) abort();
    for (size_t i = 0; i < got.size; i++)
        if (got.data[i] != key) abort();
    kiln_bytes_free(&got);
    return hit;
}

/* Valid for two calls. */
static inline const char *file_of(int key, const char *suffix) {
    static char paths[2][PATH_MAX + 64];
    static int turn;
    char *path = paths[turn ^= 1];
    snprintf(path, sizeof *paths, "%s/%s%032x-0%s", cache.folder,
             strcmp(suffix, ".kiln") ? "kiln-work/" : "", (unsigned)key, suffix);
    return path;
}

static inline void make_old(const char *path, time_t seconds) {
    close(open(path, O_WRONLY | O_CREAT, 0600));
    const struct timespec times[] = {{seconds, 0}, {seconds, 0}};
    assert_int_equal(utimensat(AT_FDCWD, path, times, 0), 0);
}

#define CACHE_TEST(name) cmocka_unit_test_setup(name, use_new_folder)
