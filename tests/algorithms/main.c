/* Seeded properties of the algorithms, against plain C.
 *
 * usage: test-algorithms DEVICE [tiles] */
#include "tests/algorithms/data.h"

static int clean_up(void **state) {
    (void)state;
    free_arrays();
    return 0;
}

#define TEST(name) cmocka_unit_test_teardown(name, clean_up)

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(sorts_agree_with_a_stable_qsort),
        TEST(the_sorting_macros_take_any_values),
        TEST(bounds_agree_with_counting),
        TEST(selections_agree_with_a_loop),
        TEST(unique_agrees_with_a_loop),
        TEST(work_by_key_agrees_with_a_loop),
        TEST(the_macros_by_key_choose_their_operation),
        TEST(scans_widen_and_give_their_total),
        TEST(a_scan_takes_an_operator_that_does_not_commute),
        TEST(a_predicate_selects_items_or_indices),
        TEST(very_large_items_are_selected),
        TEST(a_raise_neither_hangs_nor_writes_astray),
        TEST(a_raise_in_an_operator_does_not_hang),
        TEST(a_fill_takes_its_type_from_the_array),
        TEST(mistakes_are_refused_and_change_nothing),
        TEST(empty_input_gives_a_count_of_zero),
        TEST(a_graph_and_an_out_of_order_queue_keep_the_order),
        TEST(float_sums_repeat_their_bits),
        TEST(the_macros_work_in_cpp),
    };
    test_start(argc, argv);
    kiln_queue *usual = test_queue;
    in_tiles = argc > 2;
    if (in_tiles)
        test_queue = test_new_queue(
            (kiln_context_options){.defines = (const char *const[]){"__KILN_IN_TILES", NULL}});
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (in_tiles) kiln_queue_release(usual);
    return test_finish(failures);
}
