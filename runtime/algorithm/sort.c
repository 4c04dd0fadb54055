/* The host's half of sorting. Everything that can fail comes before the first change to the user's
 * arrays. No step waits for the device, so a graph can record a sort. */
#include "base/numbers.h"
#include "kernels/algorithms/sort_abi.h"
#include "runtime/algorithm/internal.h"

#include <sys/param.h>

enum {
    GPU_LEAST_LARGE = 1 << 20, /* fewer keys would leave the GPU idle in large tiles */
    GPU_LEAST_ROOMY = 1 << 22,
    GPU_LEAST_HUGE = (1 << 30) - (1 << 16), /* a place, with a tile's padding, then needs 64 bits */
    GPU_COUNTING_BLOCKS_PER_UNIT = 6,
    CPU_LEAST_CHUNK = 1 << 13,
    CPU_CHUNKS_PER_THREAD = 4,
    CPU_MOST_CHUNKS = 256,
    CPU_USUAL_BUCKET = 1 << 13,
    MOST_ALLOCATIONS = 5,
};

/* The kernels' PARAMETERS. */
typedef struct words {
    void *keys, *values, *spare_keys, *spare_values, *scratch;
    int64_t count, flip, detail;
} words;

/* Once `status` is set, the steps below do nothing. */
typedef struct sorting {
    kiln_queue *queue;
    kiln_status status;
    kiln_kernel *kernel; /* any of sort.cu's */
    words arguments;
    size_t key_size, value_size;
    void *allocations[MOST_ALLOCATIONS];
    int allocation_count;
} sorting;

bool kiln_sort_carries(size_t value_size) {
    return value_size <= sizeof(uint64_t) && __builtin_popcountl(value_size) <= 1;
}

kiln_instance kiln_sort_instance(kiln_type key, size_t value_size, size_t word_size) {
    return (kiln_instance){.file = "sort.cu",
                           .first = key.kind == KILN_KIND_BOOL ? kiln_without_sign(key) : key,
                           .second = kiln_opaque(value_size),
                           .alignment = value_size ? word_size : 1};
}

kiln_instance kiln_permute_instance(size_t value_size, size_t word_size, size_t number_size) {
    return (kiln_instance){.file = "permute.cu",
                           .first = kiln_opaque(value_size),
                           .second = {KILN_KIND_UNSIGNED, number_size},
                           .alignment = word_size};
}

static void *allocate(sorting *s, int64_t count, size_t size) {
    void **place = &s->allocations[s->allocation_count++];
    if (!s->status)
        s->status =
            kiln_alloc(s->queue, KILN_MEMORY_DEVICE, kiln_bytes_((size_t)count, size), place);
    return *place;
}

static void allocate_spares(sorting *s, size_t scratch_bytes) {
    s->arguments.spare_keys = allocate(s, s->arguments.count, s->key_size);
    s->arguments.spare_values = allocate(s, s->arguments.count, s->value_size);
    s->arguments.scratch = allocate(s, 1, scratch_bytes);
}

static void launch(sorting *s, const char *name, kiln_range range, int64_t detail) {
    s->arguments.detail = detail;
    if (!s->status)
        s->status = kiln_instance_launch(s->queue, kiln_macro_companion(s->kernel, name), range,
                                         &s->arguments, sizeof s->arguments);
}

static kiln_range tiles_of(int64_t count, size_t entries, size_t entry_bytes) {
    kiln_range range =
        kiln_blocks(kiln_divide_up(count, (int64_t)entries * SORT_THREADS), SORT_THREADS);
    range.shared_bytes = entries * SORT_THREADS * entry_bytes;
    return range;
}

static const char *choose_pass(const sorting *s, size_t entry_bytes, kiln_range *tiles) {
    int64_t count = s->arguments.count;
    if (count < GPU_LEAST_LARGE) {
        *tiles = tiles_of(count, SORT_SMALL_ENTRIES, entry_bytes);
        return "sort_small";
    }
    if (count >= GPU_LEAST_ROOMY && count < GPU_LEAST_HUGE && entry_bytes > 4 &&
        s->queue->context->device->info.max_shared_bytes >= SORT_ROOMY_BYTES) {
        *tiles = tiles_of(count, SORT_ROOMY_ENTRIES(entry_bytes), entry_bytes);
        return "sort_roomy";
    }
    *tiles = tiles_of(count, SORT_LARGE_ENTRIES(entry_bytes), entry_bytes);
    return count < GPU_LEAST_HUGE ? "sort_large" : "sort_huge";
}

static void sort_in_tiles(sorting *s) {
    int64_t count = s->arguments.count, units = s->queue->context->device->info.compute_units;
    size_t entry_bytes = SORT_ENTRY_BYTES(s->key_size, s->value_size);
    kiln_range tiles = tiles_of(count, SORT_ALONE_ENTRIES(entry_bytes), entry_bytes);
    if (tiles.grid[0] == 1) {
        launch(s, "sort_alone", tiles, 0);
        return;
    }
    const char *pass_name = choose_pass(s, entry_bytes, &tiles);
    size_t word = count < GPU_LEAST_HUGE ? sizeof(uint32_t) : sizeof(uint64_t);
    size_t bytes = sizeof(sort_survey) + (size_t)tiles.grid[0] * SORT_DIGITS * word;
    allocate_spares(s, bytes);
    if (!s->status) s->status = kiln_zero(s->queue, s->arguments.scratch, bytes);
    kiln_range counting = tiles_of(count, SORT_COUNT_ENTRIES, 0);
    counting.grid[0] = MIN(counting.grid[0], GPU_COUNTING_BLOCKS_PER_UNIT * units);
    launch(s, "sort_count", counting, 0);
    for (int64_t pass = 0; pass < (int64_t)SORT_PASSES(s->key_size); pass++)
        launch(s, pass_name, tiles, pass);
}

static void sort_in_buckets(sorting *s) {
    int64_t count = s->arguments.count, threads = s->queue->context->device->info.compute_units;
    int64_t chunks = MIN(count / CPU_LEAST_CHUNK, CPU_CHUNKS_PER_THREAD * threads);
    int64_t buckets = MIN(MAX(count / CPU_USUAL_BUCKET, chunks), SORT_MOST_BUCKETS);
    chunks = MIN(chunks, CPU_MOST_CHUNKS);
    if (chunks < 2) {
        allocate_spares(s, 0);
        launch(s, "sort_alone", kiln_blocks(1, 1), 0);
        return;
    }
    allocate_spares(s, sizeof(sort_buckets) + (size_t)(chunks * buckets) * sizeof(int64_t));
    launch(s, "sort_plan", kiln_blocks(1, 1), buckets);
    launch(s, "sort_count", kiln_blocks(chunks, 1), buckets);
    launch(s, "sort_deal", kiln_blocks(chunks, 1), buckets);
    launch(s, "sort_finish", kiln_blocks(buckets, 1), buckets);
}

static void sort_directly(sorting *s, kiln_type key) {
    size_t word_size = kiln_word_size(s->value_size, s->arguments.values, NULL);
    if (!s->status)
        s->status = kiln_instance_get(s->queue, kiln_sort_instance(key, s->value_size, word_size),
                                      "sort_alone", &s->kernel);
    if (!s->status) (kiln_uses_tiles(s->queue->context) ? sort_in_tiles : sort_in_buckets)(s);
}

/* Sorts the values' numbers with the keys, and then moves each value once. */
static void sort_through_numbers(sorting *s, kiln_type key) {
    void *values = s->arguments.values;
    int64_t count = s->arguments.count;
    size_t size = s->value_size, word_size = kiln_word_size(size, values, NULL);
    s->value_size = count > UINT32_MAX ? sizeof(uint64_t) : sizeof(uint32_t);
    kiln_kernel *permute = NULL;
    s->status = kiln_instance_get(s->queue, kiln_permute_instance(size, word_size, s->value_size),
                                  "permute", &permute);
    void *numbers = s->arguments.values = allocate(s, count, s->value_size);
    void *copy = allocate(s, count, size), *moves[] = {values, copy, numbers};
    if (!s->status)
        s->status = kiln_instance_launch(s->queue, kiln_macro_companion(permute, "number"),
                                         kiln_over(count), (void *)&numbers, sizeof numbers);
    if (!s->status) s->status = kiln_copy(s->queue, copy, values, (size_t)count * size);
    sort_directly(s, key);
    int64_t units = kiln_uses_tiles(s->queue->context) ? (int64_t)(size / word_size) : 1;
    if (!s->status)
        s->status = kiln_instance_launch(s->queue, permute, kiln_over(count * units), (void *)moves,
                                         sizeof moves);
}

kiln_status kiln_sort(kiln_queue *queue, void *keys, kiln_type key_type, void *values,
                      size_t value_size, int64_t count, bool is_descending) {
    const kiln_operand arrays[] = {
        {"the array of keys", keys, count, key_type.size, key_type.size, KILN_WRITTEN},
        {"the array of values", values, count, value_size, 1, KILN_WRITTEN}};
    kiln_status status = kiln_need_number(__func__, "the keys", key_type);
    if (!status) status = kiln_arrays_check(__func__, queue, arrays, 2);
    if (status || count < 2) return status;
    sorting s = {.queue = queue,
                 .arguments = {.keys = keys,
                               .values = value_size ? values : NULL,
                               .count = count,
                               .flip = is_descending ? -1 : 0},
                 .key_size = key_type.size,
                 .value_size = value_size};
    (kiln_sort_carries(value_size) ? sort_directly : sort_through_numbers)(&s, key_type);
    for (int k = 0; k < s.allocation_count; k++) {
        kiln_status freed = kiln_free(queue, s.allocations[k]);
        if (!s.status) s.status = freed;
    }
    return s.status;
}
