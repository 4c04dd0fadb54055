/* The disk cache, with real files and processes. */
#include "cache/cache.h"
#include "cache/prune.h"
#include "tests/support/support.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PAYLOAD = 1000, ENTRY = PAYLOAD + 48 };

static kiln_cache cache;

static int use_new_folder(void **state) {
    (void)state;
    static int count;
    char name[32];
    snprintf(name, sizeof name, "deep/cache %d", count++);
    setenv("KILN_CACHE_DIR", test_path(name), 1);
    test_capture_log();
    return (int)kiln_cache_init(&cache);
}

static void put(int key) {
    char payload[PAYLOAD];
    memset(payload, key, sizeof payload);
    kiln_cache_put(&cache, (kiln_hash){.low64 = (uint64_t)key}, payload, sizeof payload);
}

/* Aborts on wrong bytes, so that child processes can use it too. */
static bool has(int key) {
    kiln_bytes got = {0};
    bool hit = kiln_cache_get(&cache, (kiln_hash){.low64 = (uint64_t)key}, &got);
    if (got.size != (hit ? PAYLOAD : 0)) abort();
    for (size_t i = 0; i < got.size; i++)
        if (got.data[i] != key) abort();
    kiln_bytes_free(&got);
    return hit;
}

/* Valid for two calls. */
static const char *file_of(int key, const char *suffix) {
    static char paths[2][PATH_MAX + 64];
    static int turn;
    char *path = paths[turn ^= 1];
    snprintf(path, sizeof *paths, "%s/%s%032x-0%s", cache.folder,
             strcmp(suffix, ".kiln") ? "kiln-work/" : "", (unsigned)key, suffix);
    return path;
}

static void make_old(const char *path, time_t seconds) {
    close(open(path, O_WRONLY | O_CREAT, 0600));
    const struct timespec times[] = {{seconds, 0}, {seconds, 0}};
    assert_int_equal(utimensat(AT_FDCWD, path, times, 0), 0);
}

static void any_cut_or_flipped_byte_is_a_miss(void **state) {
    (void)state;
    put(1);
    assert_true(has(1) && !has(2));
    int file = open(file_of(1, ".kiln"), O_RDWR);
    for (off_t at = 0; at < ENTRY; at++) {
        char byte;
        assert_int_equal(pread(file, &byte, 1, at), 1);
        assert_int_equal(pwrite(file, &(char){(char)(byte ^ 1)}, 1, at), 1);
        assert_false(has(1));
        assert_int_equal(pwrite(file, &byte, 1, at), 1);
    }
    assert_true(has(1));
    for (off_t size = ENTRY - 1; size >= 0; size--) assert_false(ftruncate(file, size) || has(1));
    close(file);
    put(1);
    assert_true(has(1));
}

static void an_entry_under_another_name_is_a_miss(void **state) {
    (void)state;
    put(1);
    assert_int_equal(rename(file_of(1, ".kiln"), file_of(2, ".kiln")), 0);
    assert_false(has(2));
    assert_int_equal(mkfifo(file_of(3, ".kiln"), 0600), 0);
    assert_false(has(3));
}

static void nothing_is_loaded_that_another_user_could_write(void **state) {
    (void)state;
    put(1);
    assert_false(chmod(file_of(1, ".kiln"), 0620) || has(1));
    assert_true(!chmod(file_of(1, ".kiln"), 0600) && has(1));
    if (!chown(file_of(1, ".kiln"), geteuid() + 1, (gid_t)-1)) assert_false(has(1));
    put(1);
    assert_false(chmod(cache.folder, 0777) || has(1));
    put(2);
    put(2);
    assert_int_equal(test_log_count(), 1);
    assert_true(has(2));
    assert_int_equal(access(file_of(2, ".kiln"), F_OK), -1);
    assert_true(!chmod(cache.folder, 0700) && has(1));
}

static void the_least_recently_used_go_first(void **state) {
    (void)state;
    cache.limit.bytes = UINT64_C(4) * ENTRY - 1;
    for (int key = 1; key <= 3; key++) {
        put(key);
        make_old(file_of(key, ".kiln"), key);
    }
    assert_true(has(1));
    put(4);
    assert_int_equal(access(file_of(2, ".kiln"), F_OK), -1);
    cache.limit.entries = 2;
    put(4);
    assert_true(has(1) && !has(3) && has(4));
    cache.limit.bytes = ENTRY - 1;
    put(5);
    assert_true(has(5));
    assert_int_equal(access(file_of(5, ".kiln"), F_OK), -1);
}

static void count_file(int folder, const char *name, const struct stat *status, void *sum) {
    (void)folder, (void)name;
    ((kiln_usage *)sum)->bytes += (uint64_t)status->st_size;
    ((kiln_usage *)sum)->entries++;
}

static kiln_usage usage(void) {
    kiln_usage sum = {0};
    int folder = open(cache.folder, O_RDONLY);
    assert_int_equal(kiln_folder_visit(folder, ".kiln", count_file, &sum), 0);
    close(folder);
    return sum;
}

static void thousands_of_entries_stay_within_the_limits(void **state) {
    (void)state;
    static const char data[3 * PAYLOAD];
    char tally[PATH_MAX + 16];
    snprintf(tally, sizeof tally, "%s/kiln-usage", cache.folder);
    cache.limit = (kiln_usage){.bytes = UINT64_C(100) * ENTRY, .entries = 150};
    for (uint64_t i = 0; i < 2000; i++) {
        if (i % 500 == 250) assert_int_equal(truncate(tally, 7), 0);
        kiln_cache_put(&cache, (kiln_hash){.low64 = i}, data, i < 1000 ? 1 : i * 7 % sizeof data);
        if (i % 7 || i < 200) continue;
        kiln_usage now = usage();
        assert_true(now.bytes <= cache.limit.bytes && now.entries <= cache.limit.entries);
        assert_true(now.bytes > cache.limit.bytes * 8 / 10 || now.entries > 120);
    }
}

/* Times are set by hand, since the file system's clock is coarse. */
static void a_use_saves_an_entry_that_was_next_to_go(void **state) {
    (void)state;
    cache.limit.entries = 20;
    for (int key = 1; key <= 20; key++) {
        put(key);
        make_old(file_of(key, ".kiln"), key);
    }
    put(21);
    assert_true(has(2) && has(4));
    put(22);
    assert_int_equal(unlink(file_of(5, ".kiln")), 0);
    put(23);
    put(24);
    for (int key = 1; key <= 24; key++)
        assert_int_equal(has(key), key != 1 && key != 3 && key != 5 && key != 6);
}

static void a_limit_on_file_size_raises_no_signal(void **state) {
    (void)state;
    int status;
    if (!fork()) {
        cache.limit.entries = 60;
        if (setrlimit(RLIMIT_FSIZE, &(struct rlimit){ENTRY, ENTRY})) _exit(1);
        for (int key = 1; key < 100; key++) put(key);
        static const char large[ENTRY];
        kiln_cache_put(&cache, (kiln_hash){0}, large, sizeof large);
        _exit(0);
    }
    assert_true(wait(&status) > 0 && !status);
    assert_int_equal(usage().entries, 60);
}

static bool note_first_byte(kiln_bytes *entry, void *order) {
    kiln_bytes_add(order, entry->data, 1);
    return false;
}

static void a_key_keeps_its_newest_few_entries(void **state) {
    (void)state;
    for (const char *each = "abcdefghijf"; *each; each++)
        assert_int_equal(kiln_cache_add(&cache, (kiln_hash){0}, each, 1), 0);
    kiln_bytes order = {0};
    kiln_cache_find(&cache, (kiln_hash){0}, &(kiln_cache_search){note_first_byte, &order, 0});
    assert_string_equal(order.data, "fjihgedc");
    kiln_bytes_free(&order);
}

static void a_store_sweeps_only_what_killed_writers_left(void **state) {
    (void)state;
    put(1);
    make_old(file_of(2, ".part"), time(NULL));
    make_old(file_of(2, ".lock"), time(NULL));
    make_old(file_of(3, ".part"), time(NULL));
    make_old(file_of(4, ".txt"), 1);
    int in_use = open(file_of(3, ".part"), O_RDWR);
    assert_int_equal(flock(in_use, LOCK_EX), 0);
    put(1);
    assert_int_equal(access(file_of(2, ".part"), F_OK), -1);
    assert_int_equal(access(file_of(2, ".lock"), F_OK), -1);
    assert_int_equal(access(file_of(3, ".part"), F_OK), 0);
    assert_int_equal(access(file_of(4, ".txt"), F_OK), 0);
    close(in_use);
}

static void a_deleted_folder_comes_back(void **state) {
    (void)state;
    put(1);
    assert_false(rename(cache.folder, test_path("deleted")) || has(1));
    put(1);
    assert_int_equal(access(file_of(1, ".kiln"), F_OK), 0);
}

static void processes_that_store_and_prune_together_never_read_half(void **state) {
    (void)state;
    cache.limit.entries = 3;
    for (int child = 0; child < 8; child++) {
        if (fork()) continue;
        for (int i = 0; i < 200; i++)
            if (!has(1 + (i + child) % 5)) put(1 + (i + child) % 5);
        _exit(0);
    }
    for (int child = 0, status; child < 8; child++) {
        assert_true(wait(&status) > 0);
        assert_int_equal(status, 0);
    }
    assert_in_range(usage().entries, 1, 3);
}

/* The cache's calls arrive here, so that folders with this in their path seem remote. */
static const char *remote;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
KILN_API int statfs(const char *path, struct statfs *system) {
    int result = (int)syscall(SYS_statfs, path, system);
    if (!result && remote && strstr(path, remote)) system->f_type = NFS_SUPER_MAGIC;
    return result;
}

static void by_default_nothing_is_written_to_a_network(void **state) {
    (void)state;
    unsetenv("KILN_CACHE_DIR");
    unsetenv("XDG_CACHE_HOME");
    test_write("nfs home/.profile", "");
    setenv("HOME", test_path("nfs home"), 1);
    setenv("TMPDIR", test_path("local"), 1);
    remote = "nfs home";
    assert_ok(kiln_cache_init(&cache));
    assert_contains(cache.folder, test_path("local/kiln-"));
    assert_int_equal(access(test_path("nfs home/.cache"), F_OK), -1);
    remote = "/";
    assert_ok(kiln_cache_init(&cache));
    remote = NULL;
    assert_string_equal(cache.folder, "");
    put(1);
    assert_true(has(1) && !has(2));
}

static void the_default_folder_falls_back_to_temporary_storage(void **state) {
    (void)state;
    unsetenv("KILN_CACHE_DIR");
    setenv("XDG_CACHE_HOME", test_path("xdg"), 1);
    setenv("HOME", test_path("home"), 1);
    setenv("TMPDIR", test_path("tmp"), 1);
    assert_ok(kiln_cache_init(&cache));
    assert_contains(cache.folder, "/xdg/kiln-");
    unsetenv("XDG_CACHE_HOME");
    assert_ok(kiln_cache_init(&cache));
    assert_contains(cache.folder, "/home/.cache/kiln-");
    setenv("HOME", test_write("not a folder", ""), 1);
    assert_ok(kiln_cache_init(&cache));
    assert_contains(cache.folder, test_path("tmp/kiln-"));
    setenv("KILN_CACHE_MAX_BYTES", "0", 1);
    assert_ok(kiln_cache_init(&cache));
    unsetenv("KILN_CACHE_MAX_BYTES");
    put(9);
    assert_false(has(9));
}

#define CACHE_TEST(name) cmocka_unit_test_setup(name, use_new_folder)
TEST_MAIN(CACHE_TEST(any_cut_or_flipped_byte_is_a_miss),
          CACHE_TEST(an_entry_under_another_name_is_a_miss),
          CACHE_TEST(nothing_is_loaded_that_another_user_could_write),
          CACHE_TEST(the_least_recently_used_go_first),
          CACHE_TEST(thousands_of_entries_stay_within_the_limits),
          CACHE_TEST(a_use_saves_an_entry_that_was_next_to_go),
          CACHE_TEST(a_limit_on_file_size_raises_no_signal),
          CACHE_TEST(a_key_keeps_its_newest_few_entries),
          CACHE_TEST(a_store_sweeps_only_what_killed_writers_left),
          CACHE_TEST(by_default_nothing_is_written_to_a_network),
          CACHE_TEST(a_deleted_folder_comes_back),
          CACHE_TEST(processes_that_store_and_prune_together_never_read_half),
          CACHE_TEST(the_default_folder_falls_back_to_temporary_storage))
