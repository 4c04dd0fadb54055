/* Seeded inputs for the algorithms, of types that are known at run time. */
#pragma once

#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define TYPE(kind, size) {KILN_KIND_##kind, size}

typedef enum { RANDOM, SORTED, REVERSED, CONSTANT, SKEWED, FEW_BITS, PATTERNS } pattern;

#ifdef __cplusplus
extern "C" {
#endif

/* Whether the CPU runs the kernels of a GPU. That and `check` are slow, so they get fewer cases. */
extern bool in_tiles;
bool is_slow(void);

uint64_t draw(uint64_t limit);
/* Each call gives the next of some counts that lie round the sizes of warps, tiles and blocks. */
int64_t next_count(void);

/* Memory for the host and for kernels, of exactly that size, until free_arrays. */
void *new_array(int64_t count, size_t size);
void *copy_of(const void *array, int64_t count, size_t size);
void free_arrays(void);

long double item_at(kiln_type type, const void *array, int64_t i);
void set_item(kiln_type type, void *array, int64_t i, long double value);
/* Random floats include zeros, infinities and NaNs of both signs. */
void *new_items(kiln_type type, int64_t count, pattern how);
/* Runs of equal keys, of about that length. */
void *new_runs(kiln_type type, int64_t count, int64_t length);

void sorts_agree_with_a_stable_qsort(void **state);
void the_sorting_macros_take_any_values(void **state);
void bounds_agree_with_counting(void **state);
void selections_agree_with_a_loop(void **state);
void unique_agrees_with_a_loop(void **state);
void work_by_key_agrees_with_a_loop(void **state);
void the_macros_by_key_choose_their_operation(void **state);
void scans_widen_and_give_their_total(void **state);
void a_scan_takes_an_operator_that_does_not_commute(void **state);
void a_predicate_selects_items_or_indices(void **state);
void very_large_items_are_selected(void **state);
void a_raise_neither_hangs_nor_writes_astray(void **state);
void a_raise_in_an_operator_does_not_hang(void **state);
void a_fill_takes_its_type_from_the_array(void **state);
void mistakes_are_refused_and_change_nothing(void **state);
void empty_input_gives_a_count_of_zero(void **state);
void a_graph_and_an_out_of_order_queue_keep_the_order(void **state);
void float_sums_repeat_their_bits(void **state);
void the_macros_work_in_cpp(void **state);

#ifdef __cplusplus
}
#endif
