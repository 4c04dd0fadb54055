/* What the fake libcuda.so.1 saw. It exports this as `fake_driver`. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct fake_state {
    int current_contexts, retained_contexts, live_blocks, live_modules, live_rasters;
    int calls_without_context; /* other than launches, which have a stream to go by */
    int launches_without_context;
    bool launch_needs_context;
    int loads_to_refuse;
    int live_streams, live_events, registered_ranges, profiler_stops, primary_resets;
    int live_graphs, graph_nodes, graph_edges, graph_launches;
    unsigned wait_result, query_result, update_result;
    uint64_t refused_bytes;  /* allocations of this size or more fail, unless it is 0 */
    int resident_threads[3]; /* in blocks of 256, 128 and 64; 0 is 2048 */
    unsigned block[3];       /* of the last launch */
    uint64_t launches, early_launches, cooperative_launches, threads, heap_bytes;
} fake_state;
