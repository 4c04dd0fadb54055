/* The disk cache stays within its limits, whatever happens to the processes that fill it. */
#include "cache/folder.h"
#include "tests/unit/cache_fixture.h"

#include <errno.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

/* Each runs once, at the cache's next rename. */
static void (*before_rename)(void), (*after_rename)(void);
static bool has_no_locks;

static void run_once(void (**hook)(void)) {
    void (*action)(void) = *hook;
    *hook = NULL;
    if (action) action();
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */
KILN_API int renameat(int from, const char *old, int to, const char *name) {
    run_once(&before_rename);
    int result = (int)syscall(SYS_renameat, from, old, to, name);
    run_once(&after_rename);
    return result;
}

KILN_API int flock(int file, int operation) {
    if (has_no_locks) errno = ENOLCK;
    return has_no_locks ? -1 : (int)syscall(SYS_flock, file, operation);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* Key 1 is the oldest. Times are set by hand, since the file system's clock is coarse. */
static void put_in_order(int count) {
    for (int key = 1; key <= count; key++) {
        put(key);
        make_old(file_of(key, ".kiln"), key);
    }
}

static const char *tally_file(void) {
    static char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s/kiln-usage", cache.folder);
    return path;
}

static void forget_tally(void) { assert_int_equal(unlink(tally_file()), 0); }

static void the_least_recently_used_go_first(void **state) {
    (void)state;
    cache.limit.bytes = UINT64_C(4) * ENTRY - 1;
    put_in_order(3);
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
    cache.limit = (kiln_usage){.bytes = UINT64_C(100) * ENTRY, .entries = 150};
    for (uint64_t i = 0; i < 2000; i++) {
        if (i % 500 == 250) assert_int_equal(truncate(tally_file(), 7), 0);
        kiln_cache_put(&cache, (kiln_hash){.low64 = i}, data, i < 1000 ? 1 : i * 7 % sizeof data);
        if (i % 7 || i < 200) continue;
        kiln_usage now = usage();
        assert_true(now.bytes <= cache.limit.bytes && now.entries <= cache.limit.entries);
        assert_true(now.bytes > cache.limit.bytes * 8 / 10 || now.entries > 120);
    }
}

static void a_use_saves_an_entry_that_was_next_to_go(void **state) {
    (void)state;
    cache.limit.entries = 20;
    put_in_order(20);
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

static void put_fourth(void) { put(4); }

/* The second store cannot have the lock, and evicts the entry that the first is replacing. */
static void a_stalled_store_is_counted_and_stops_no_other(void **state) {
    (void)state;
    cache.limit.entries = 3;
    put_in_order(3);
    before_rename = put_fourth;
    put(1);
    assert_int_equal(usage().entries, 3);
    assert_true(has(1) && !has(2) && has(3) && has(4));
    put(5);
    assert_int_equal(usage().entries, 3);
}

static void die(void) { raise(SIGKILL); }

static void the_entry_of_a_killed_writer_is_counted(void **state) {
    (void)state;
    cache.limit.entries = 3;
    put_in_order(2);
    if (!fork()) {
        after_rename = die;
        put(3);
        _exit(0);
    }
    int status;
    assert_true(wait(&status) > 0 && WIFSIGNALED(status));
    put(4);
    assert_true(!has(1) && has(2) && has(3) && has(4));
}

static void an_entry_that_moves_up_past_a_gap_is_counted_once(void **state) {
    (void)state;
    const kiln_hash key = {0};
    cache.limit.entries = 4;
    for (const char *each = "abc"; *each; each++)
        assert_int_equal(kiln_cache_add(&cache, key, each, 1), 0);
    char middle[PATH_MAX + 64];
    snprintf(middle, sizeof middle, "%s/%032x-1.kiln", cache.folder, 0);
    assert_int_equal(unlink(middle), 0);
    forget_tally();
    put(1);
    assert_int_equal(kiln_cache_add(&cache, key, "a", 1), 0);
    assert_int_equal(usage().entries, 3);
    put(2);
    put(3);
    assert_int_equal(usage().entries, 4);
}

static void an_entry_replaced_within_a_clock_tick_frees_its_new_size(void **state) {
    (void)state;
    cache.limit.bytes = UINT64_C(4) * ENTRY;
    put_in_order(4);
    forget_tally();
    put(4);
    kiln_cache_put(&cache, (kiln_hash){.low64 = 1}, "", 1);
    make_old(file_of(1, ".kiln"), 1);
    put(5);
    kiln_cache_put(&cache, (kiln_hash){.low64 = 6}, "", 1);
    assert_in_range(usage().bytes, 3 * ENTRY, 4 * ENTRY);
}

static void store_and_prune_together(bool without_locks) {
    cache.limit.entries = 3;
    for (int child = 0; child < 8; child++) {
        if (fork()) continue;
        has_no_locks = without_locks;
        for (int i = 0; i < 200; i++)
            if (!has(1 + (i + child) % 5)) put(1 + (i + child) % 5);
        _exit(0);
    }
    for (int child = 0, status; child < 8; child++) {
        assert_true(wait(&status) > 0);
        assert_int_equal(status, 0);
    }
    assert_in_range(usage().entries, 1, 3);
    for (int key = 6; key < 10; key++) put(key);
    assert_int_equal(usage().entries, 3);
}

static void processes_that_store_and_prune_together_never_read_half(void **state) {
    (void)state;
    store_and_prune_together(false);
}

static void the_limits_hold_on_a_file_system_without_locks(void **state) {
    (void)state;
    store_and_prune_together(true);
}

TEST_MAIN(CACHE_TEST(the_least_recently_used_go_first),
          CACHE_TEST(thousands_of_entries_stay_within_the_limits),
          CACHE_TEST(a_use_saves_an_entry_that_was_next_to_go),
          CACHE_TEST(a_limit_on_file_size_raises_no_signal),
          CACHE_TEST(a_stalled_store_is_counted_and_stops_no_other),
          CACHE_TEST(the_entry_of_a_killed_writer_is_counted),
          CACHE_TEST(an_entry_that_moves_up_past_a_gap_is_counted_once),
          CACHE_TEST(an_entry_replaced_within_a_clock_tick_frees_its_new_size),
          CACHE_TEST(processes_that_store_and_prune_together_never_read_half),
          CACHE_TEST(the_limits_hold_on_a_file_system_without_locks))
