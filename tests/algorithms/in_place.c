/* The macros whose operator or predicate is written in place, and the other typed calls. */
#include "tests/algorithms/data.h"

/* clang-format off */
KILN_COMMON(
    /* The map x -> times * x + plus. */
    typedef struct { uint64_t times, plus; char last; } line;
    static inline line then(line a, line b) {
        line both = {a.times * b.times, a.plus * b.times + b.plus, b.last ? b.last : a.last};
        return both;
    }
)
KILN_SCAN(compose, (i), line, KILN_OPERATOR(then, {1, 0, 0}), KILN_INCLUSIVE,
          (const int *x, int *calls), {
    calls[i]++;
    line own = {2 * (uint64_t)x[i] + 1, (uint64_t)i, (char)(i % 9)};
    return own;
})
KILN_SCAN(offsets, (i), int, KILN_SUM, KILN_EXCLUSIVE, (const int *x, int parts), {
    return x[i] % parts;
})
KILN_SELECT_IF(multiples, (i), int, (const int *x, int of), { return x[i] % of == 0; })
KILN_SELECT_IF(odd_lines, (i), line, (const line *lines), { return lines[i].plus % 2; })
KILN_COMMON(typedef struct { int parts[3000]; } vast;)
KILN_SELECT_IF(odd_places, (i), vast, (), { return i % 2; })
KILN_SELECT_IF(select_raising, (i), int, (int period), {
    if (i % period == 0) kiln_raise("bad item");
    return true;
})
KILN_SCAN(scan_raising, (i), int, KILN_SUM, KILN_INCLUSIVE, (int period), {
    if (i % period == 0) kiln_raise("bad item");
    return 1;
})
KILN_COMMON(static inline int add_up_to_100(int a, int b) {
    if (a + b > 100) kiln_raise("too much");
    return a + b;
})
KILN_SCAN(limited, (i), int, KILN_OPERATOR(add_up_to_100, 0), KILN_INCLUSIVE, (int first), {
    return i < 200 ? first : 0;
})
/* clang-format on */

static int *new_naturals(int64_t count) {
    int *x = new_array(count, sizeof *x);
    for (int64_t i = 0; i < count; i++) x[i] = (int)draw(1000);
    return x;
}

void scans_widen_and_give_their_total(void **state) {
    (void)state;
    for (int round = 0; round < 7; round++) {
        int64_t count = next_count(), total = -1, sum = 0;
        const int8_t *small = new_items((kiln_type)TYPE(SIGNED, 1), count, RANDOM);
        int64_t *before = new_array(count, sizeof *before);
        double *through = new_array(count, sizeof *through), *last = new_array(1, sizeof *last);
        assert_ok(KILN_INCLUSIVE_SCAN(test_queue, through, small, count, last) ||
                  KILN_EXCLUSIVE_SCAN(test_queue, before, small, count, &total));
        for (int64_t i = 0; i < count; i++) {
            assert_int_equal(before[i], sum);
            assert_true(through[i] == (double)(sum += small[i]));
        }
        assert_true(total == sum && *last == (double)sum);
        free_arrays();
    }
}

static bool are_equal(line a, line b) {
    return a.times == b.times && a.plus == b.plus && a.last == b.last;
}

void a_scan_takes_an_operator_that_does_not_commute(void **state) {
    (void)state;
    if (in_tiles && test_is_on("check"))
        test_skip("tiles send each other a struct's unset padding");
    for (int round = 0; round < 7; round++) {
        int64_t end = next_count(), start = (int64_t)draw(2) * end / 3;
        kiln_range range = kiln_starting_at(kiln_over(end - start), start, 0, 0);
        int *x = new_naturals(end), *given = copy_of(x, end, sizeof *x), sum = 0, all = -1;
        int *calls = memset(new_array(end, sizeof *calls), 0, (size_t)end * sizeof *calls);
        line *lines = new_array(end, sizeof *lines), total = {0}, want = {1, 0, 0};
        assert_ok(KILN_LAUNCH(test_queue, compose, range, lines, &total, x, calls) ||
                  KILN_LAUNCH(test_queue, offsets, range, x, &all, x, 7));
        for (int64_t i = start; i < end; i++) {
            want = then(want, (line){2 * (uint64_t)given[i] + 1, (uint64_t)i, (char)(i % 9)});
            assert_true(are_equal(lines[i], want) && calls[i] == 1 && x[i] == sum);
            sum += given[i] % 7;
        }
        assert_true(are_equal(total, want) && all == sum);
        free_arrays();
    }
    line identity = {0};
    assert_ok(KILN_LAUNCH(test_queue, compose, kiln_over(0), NULL, &identity, NULL, NULL));
    assert_true(are_equal(identity, (line){1, 0, 0}));
}

void a_predicate_selects_items_or_indices(void **state) {
    (void)state;
    for (int round = 0; round < 7; round++) {
        int64_t end = next_count(), start = (int64_t)draw(2) * end / 3, kept = -1, wanted = 0;
        kiln_range range = kiln_starting_at(kiln_over(end - start), start, 0, 0);
        int *x = new_naturals(end), *items = new_array(end, sizeof *items);
        int *indices = new_array(end, sizeof *indices), of = 1 + round;
        assert_ok(KILN_LAUNCH(test_queue, multiples, range, items, x, NULL, x, of) ||
                  KILN_LAUNCH(test_queue, multiples, range, indices, NULL, &kept, x, of));
        for (int64_t i = start; i < end; i++) {
            if (x[i] % of) continue;
            assert_true(items[wanted] == x[i] && indices[wanted] == i);
            wanted++;
        }
        assert_int_equal(kept, wanted);
        free_arrays();
    }
    const line *lines = copy_of((line[]){{1, 2, 0}, {3, 5, 0}, {6, 7, 0}}, 3, sizeof *lines);
    line *odd = new_array(3, sizeof *odd);
    int64_t kept = 0;
    assert_ok(KILN_LAUNCH(test_queue, odd_lines, kiln_over(3), odd, lines, &kept, lines));
    assert_true(kept == 2 && odd[0].times == 3 && odd[1].times == 6);
    assert_fails(KILN_LAUNCH(test_queue, odd_lines, kiln_over(3), odd, NULL, &kept, lines),
                 KILN_ERROR_ARGUMENT, "odd_lines: the input is NULL");
    assert_fails(KILN_LAUNCH(test_queue, multiples, kiln_starting_at(kiln_over(2), INT32_MAX, 0, 0),
                             (int *)odd, NULL, &kept, NULL, 1),
                 KILN_ERROR_ARGUMENT, "do not fit in int");
}

void a_fill_takes_its_type_from_the_array(void **state) {
    (void)state;
    typedef struct {
        int parts[37];
    } large;
    double *x = new_array(5, sizeof *x);
    large *many = new_array(9, sizeof *many), model;
    for (int k = 0; k < 37; k++) model.parts[k] = k * 1001;
    assert_ok(KILN_FILL(test_queue, x, 3, 5) || KILN_FILL(test_queue, many, model, 9) ||
              kiln_queue_wait(test_queue));
    for (int i = 0; i < 5; i++) assert_true(x[i] == 3);
    for (int i = 0; i < 9; i++) assert_memory_equal(&many[i], &model, sizeof model);
    assert_fails(KILN_FILL(test_queue, many, model, 10), KILN_ERROR_ARGUMENT, "needs 1480 bytes");
}

void very_large_items_are_selected(void **state) {
    (void)state;
    vast *from = new_items((kiln_type)TYPE(SIGNED, 4), 4 * sizeof *from / 4, RANDOM);
    vast *to = new_array(4, sizeof *to);
    int64_t kept = 0;
    assert_ok(KILN_LAUNCH(test_queue, odd_places, kiln_over(4), to, from, &kept));
    assert_int_equal(kept, 2);
    assert_memory_equal(&to[1], &from[3], sizeof *to);
}

/* The threads that raise are also those that would tell other blocks their totals. */
void a_raise_neither_hangs_nor_writes_astray(void **state) {
    (void)state;
    enum { COUNT = 40000 };
    int *to = new_array(COUNT, sizeof *to);
    for (int selects = 0; selects < 2; selects++) {
        kiln_range all = kiln_over(COUNT);
        assert_ok(selects ? KILN_LAUNCH(test_queue, select_raising, all, to, NULL, NULL, 4096)
                          : KILN_LAUNCH(test_queue, scan_raising, all, to, NULL, 4096));
        assert_fails(kiln_queue_wait(test_queue), KILN_ERROR_KERNEL, "raised: bad item");
        assert_null(strstr(kiln_last_error(), "mask"));
        assert_null(strstr(kiln_last_error(), "out-of-bounds"));
    }
    int64_t kept = 0;
    int total = 0;
    kiln_range rest = kiln_starting_at(kiln_over(COUNT - 1), 1, 0, 0);
    assert_ok(KILN_LAUNCH(test_queue, scan_raising, rest, to, &total, COUNT) ||
              KILN_LAUNCH(test_queue, select_raising, rest, to, NULL, &kept, COUNT));
    assert_true(total == COUNT - 1 && kept == COUNT - 1 && to[COUNT - 2] == COUNT - 1);
}

void a_raise_in_an_operator_does_not_hang(void **state) {
    (void)state;
    if (in_tiles) test_skip("only a GPU's tiles have an alarm");
    enum { COUNT = 100000 };
    int *to = new_array(COUNT, sizeof *to);
    assert_ok(KILN_LAUNCH(test_queue, limited, kiln_over(COUNT), to, NULL, 1));
    assert_fails(kiln_queue_wait(test_queue), KILN_ERROR_KERNEL, "raised: too much");
    int total = 1;
    assert_ok(KILN_LAUNCH(test_queue, limited, kiln_over(COUNT), to, &total, 0));
    assert_int_equal(total, 0);
}
