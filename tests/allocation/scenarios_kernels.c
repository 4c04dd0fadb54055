/* Scenarios that build and launch kernels. */
#include "tests/allocation/scenarios.h"
#include "twice.h"

#include <jansson.h>
#include <kiln/binding.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { COUNT = 32 };
static const char *const instances[] = {"scale<int>", NULL};
static const kiln_source from_file = {.path = TEST_SOURCE_DIR "/scale.cu", .instances = instances};

KILN_INCLUDE("twice.h")
KILN_FOR(ramp, (i), (int *y, int step), { y[i] = twice((int)i) * step; })
KILN_CONSTANTS(ramp, step)
KILN_FOR(shift, (i), (int *y, int by), { y[i] += (int)i + by; })
KILN_FOR(name_view, (i), (int *y, unsigned long long view), { y[i] = (int)i + (view != 0); })
KILN_REDUCE(total, (i), int, KILN_SUM, (const int *y), { return y[i]; })

/* A section of an ordinary array, and then a copy that overlaps. */
static kiln_status with_slices(kiln_queue *queue, kiln_program *program, kiln_kernel *scale,
                               int *y) {
    kiln_status status = KILN_OK;
    int own[2 * COUNT] = {0}, factor = 3;
    kiln_slice args[2], parts[2];
    kiln_range range = kiln_blocks(1, COUNT);
    kiln_make_slice(args, 0, own, KILN_KIND_SIGNED, sizeof *y, false, 1, (int64_t[]){COUNT},
                    (int64_t[]){2 * sizeof *y});
    kiln_make_slice(args, 1, &factor, KILN_KIND_SIGNED, sizeof factor, false, 0, NULL, NULL);
    for (size_t i = 0; i < 2; i++)
        kiln_make_slice(parts, i, y + i, KILN_KIND_SIGNED, sizeof *y, false, 1, (int64_t[]){2},
                        NULL);
    TRY(kiln_launch_slices(queue, scale, &range, args, 2));
    REQUIRE_OF_KERNEL(own[0] == 191 && own[1] == 0 && own[62] == 5);
    unsigned traits[] = {KILN_SLICE_ON_HOST, 0};
    TRY(failing_with(KILN_ERROR_ARGUMENT,
                     kiln_launch_strictly(queue, scale, &range, args, traits, 2)));
    TRY(failing_with(KILN_ERROR_ARGUMENT, kiln_kernel_refuse(scale, 1, "it is odd")));
    args[0].axes[0].stride = sizeof *y;
    TRY(kiln_launch_strictly(queue, scale, &range, args, traits, 2));
    TRY(kiln_queue_wait_in_turn(queue));
    TRY(kiln_variable_read_slice(queue, program, "offset", &args[1], 0));
    TRY(kiln_variable_write_slice(queue, program, "offset", &args[1], 0));
    TRY(kiln_fill_slice(queue, &parts[0], &args[1]));
    TRY(kiln_copy_slice(queue, &parts[1], &parts[0]));
    return status;
}

static kiln_status programs(kiln_context *context, kiln_queue *queue) {
    kiln_status status = KILN_OK;
    kiln_program *program = NULL;
    kiln_kernel *kernel;
    int *y = NULL, offset = 5;
    TRY(KILN_ALLOC(queue, KILN_MEMORY_HOST, COUNT, &y));
    kiln_arg good[] = {KILN_ARG(y), KILN_ARG(3)}, bad[] = {KILN_ARG(y), KILN_ARG(-1)};
    TRY(kiln_program_create(context, &from_file, &program));
    TRY(kiln_program_kernel(program, "scale<int>", &kernel));
    TRY(failing_with(KILN_ERROR_ARGUMENT, kiln_launch(queue, kernel, kiln_over(COUNT), good, 1)));
    TRY(kiln_variable_write(queue, program, "offset", &offset, sizeof offset));
    TRY(kiln_launch(queue, kernel, kiln_blocks(1, COUNT), good, 2));
    TRY(kiln_variable_read(queue, program, "offset", &offset, sizeof offset));
    TRY(kiln_queue_wait(queue));
    REQUIRE_OF_KERNEL(y[0] == 191 && y[31] == 5);
    TRY(with_slices(queue, program, kernel, y));
    TRY(kiln_launch(queue, kernel, kiln_blocks(1, COUNT), bad, 2));
    kiln_program_release(program);
    if (!getenv("KERNELS_DO_NOT_RUN")) TRY(failing_with(KILN_ERROR_KERNEL, kiln_queue_wait(queue)));
    return status;
}

static kiln_status single_source(kiln_context *context, kiln_queue *queue) {
    (void)context;
    kiln_status status = KILN_OK;
    int *y, sum = 0;
    TRY(KILN_ALLOC(queue, KILN_MEMORY_HOST, COUNT, &y));
    TRY(KILN_LAUNCH(queue, ramp, kiln_over(COUNT), y, 3));
    TRY(KILN_LAUNCH(queue, total, kiln_over(COUNT), &sum, y));
    TRY(KILN_INCLUSIVE_SCAN(queue, y, y, COUNT));
    TRY(kiln_queue_wait(queue));
    REQUIRE_OF_KERNEL(sum == 2976 && y[COUNT - 1] == 2976);
    return status;
}

static kiln_status algorithms(kiln_context *context, kiln_queue *queue) {
    (void)context;
    kiln_status status = KILN_OK;
    int *y = NULL;
    int64_t kept = 0;
    TRY(KILN_ALLOC(queue, KILN_MEMORY_HOST, 2 * COUNT, &y));
    TRY(KILN_LAUNCH(queue, ramp, kiln_over(COUNT), y, -3));
    TRY(KILN_SORT(queue, y, COUNT));
    TRY(KILN_UNIQUE(queue, y + COUNT, y, COUNT, &kept));
    TRY(kiln_queue_wait(queue));
    REQUIRE_OF_KERNEL(kept == COUNT && y[COUNT] < y[COUNT + 1]);
    return status;
}

/* The forms that a launch can do without: for constants, for a large range, and for a block. */
static kiln_status forms(kiln_context *context, kiln_queue *queue) {
    enum { LARGE = 1 << 18 };
    kiln_status status = KILN_OK;
    kiln_program *program = NULL;
    kiln_kernel *kernel;
    kiln_executor executor;
    int *y = NULL;
    kiln_source source = {.text = "__global__ void put(int *y, int value) {\n"
                                  "    __syncthreads();\n"
                                  "    y[blockIdx.x * blockDim.x + threadIdx.x] = value; }"};
    TRY(KILN_ALLOC(queue, KILN_MEMORY_HOST, LARGE, &y));
    kiln_arg args[] = {KILN_ARG(y), KILN_ARG(4)};
    TRY(kiln_program_create(context, &source, &program));
    TRY(kiln_program_kernel(program, "put", &kernel));
    TRY(kiln_kernel_executor(kernel, kiln_blocks(LARGE / 10, 10), &executor));
    TRY(kiln_kernel_specialize(kernel, (const char *[]){"value", NULL}));
    TRY(kiln_launch(queue, kernel, kiln_blocks(1, COUNT), args, 2));
    if (getenv("KERNELS_DO_NOT_RUN")) TRY(KILN_LAUNCH(queue, shift, kiln_over(LARGE), y, 1));
    TRY(kiln_queue_wait(queue));
    REQUIRE_OF_KERNEL(y[COUNT - 1] == 4);
    kiln_program_release(program);
    return status;
}

static kiln_status cooperative(kiln_context *context, kiln_queue *queue) {
    kiln_status status = KILN_OK;
    kiln_program *program = NULL;
    kiln_kernel *kernel;
    kiln_occupancy room;
    int *y = NULL;
    kiln_source source = {.text = "#include <cooperative_groups.h>\n"
                                  "__global__ void meet(int *y) {\n"
                                  "#ifdef __KILN_CPU__\n"
                                  "    int *own = new int(blockIdx.x);\n"
                                  "    y[blockIdx.x] = own ? *own : 0;\n"
                                  "#endif\n"
                                  "    cooperative_groups::this_grid().sync();\n"
                                  "    if (!blockIdx.x) y[0] = y[3]; }"};
    TRY(KILN_ALLOC(queue, KILN_MEMORY_HOST, COUNT, &y));
    TRY(kiln_program_create(context, &source, &program));
    TRY(kiln_program_kernel(program, "meet", &kernel));
    TRY(kiln_kernel_resources(kernel, &(kiln_resources){0}));
    TRY(kiln_kernel_occupancy(kernel, 1, 0, &room));
    TRY(kiln_launch(queue, kernel, kiln_cooperative(kiln_blocks(4, 1)), (kiln_arg[]){KILN_ARG(y)},
                    1));
    TRY(kiln_queue_wait(queue));
    REQUIRE_OF_KERNEL(y[0] == 3);
    kiln_program_release(program);
    return status;
}

static kiln_status textures(kiln_context *context, kiln_queue *queue) {
    kiln_status status = KILN_OK;
    kiln_array *array = NULL;
    kiln_texture *of_array = NULL, *of_memory = NULL;
    kiln_surface *surface = NULL;
    kiln_graph *graph = NULL;
    int *y = NULL;
    TRY(kiln_alloc_aligned(queue, KILN_MEMORY_HOST, sizeof *y * 2 * COUNT, KILN_TEXTURE_ALIGNMENT,
                           (void **)&y));
    if (!strcmp(kiln_device_describe(kiln_context_device(context))->backend, "hip")) {
        TRY(failing_with(KILN_ERROR_DEVICE,
                         kiln_array_create(context, &(kiln_array_shape){.width = 1}, &array)));
        return status;
    }
    TRY(kiln_array_create(context, &(kiln_array_shape){.width = COUNT}, &array));
    TRY(kiln_texture_create(context, &(kiln_texture_options){.array = array}, &of_array));
    TRY(kiln_texture_create(context, &(kiln_texture_options){.memory = y, .width = COUNT},
                            &of_memory));
    TRY(kiln_surface_create(array, 0, &surface));
    TRY(kiln_graph_begin(queue));
    TRY(KILN_LAUNCH(queue, name_view, kiln_over(COUNT), y, kiln_texture_handle(of_array)));
    TRY(kiln_array_write(queue, array, y, NULL));
    TRY(kiln_array_read(queue, array, y + COUNT, NULL));
    TRY(kiln_graph_end(queue, &graph));
    TRY(kiln_graph_set_argument(graph, 0, 1, KILN_ARG(kiln_surface_handle(surface))));
    kiln_array_release(array);
    kiln_texture_release(of_array);
    kiln_texture_release(of_memory);
    kiln_surface_release(surface);
    TRY(kiln_graph_replay(queue, graph));
    TRY(kiln_queue_wait(queue));
    REQUIRE_OF_KERNEL(y[2 * COUNT - 1] == COUNT);
    kiln_graph_release(graph);
    return status;
}

static kiln_status graphs(kiln_context *context, kiln_queue *queue) {
    (void)context;
    kiln_status status = KILN_OK;
    kiln_graph *graph = NULL;
    int *y, *copy;
    size_t launch;
    TRY(KILN_ALLOC(queue, KILN_MEMORY_DEVICE, COUNT, &y));
    TRY(KILN_ALLOC(queue, KILN_MEMORY_HOST, COUNT, &copy));
    TRY(kiln_graph_begin(queue));
    TRY(KILN_ZERO(queue, y, COUNT));
    TRY(KILN_LAUNCH(queue, shift, kiln_over(COUNT), y, 1));
    TRY(kiln_graph_last_launch(queue, &launch));
    TRY(KILN_COPY(queue, copy, y, COUNT));
    TRY(kiln_free(queue, y));
    TRY(kiln_graph_end(queue, &graph));
    TRY(kiln_graph_replay(queue, graph));
    TRY(kiln_graph_set_argument(graph, launch, 1, KILN_ARG(9)));
    TRY(kiln_graph_replay(queue, graph));
    TRY(kiln_queue_wait(queue));
    REQUIRE_OF_KERNEL(copy[3] == 12);
    kiln_graph_release(graph);
    return status;
}

static kiln_status tracing(kiln_context *context, kiln_queue *queue) {
    kiln_status status = KILN_OK;
    int *y;
    setenv("KILN_TRACE", "trace.json", true);
    setenv("KILN_VERBOSE", "1", true);
    setenv("KILN_BACKTRACE", "1", true);
    setenv("KILN_PROFILE", "1", true);
    TRY(kiln_context_create(NULL, &context));
    TRY(kiln_queue_create(context, NULL, &queue));
    TRY(KILN_ALLOC(queue, KILN_MEMORY_HOST, COUNT, &y));
    TRY(KILN_ZERO(queue, y, COUNT));
    TRY(kiln_trace_push("range"));
    TRY(KILN_LAUNCH(queue, shift, kiln_over(COUNT), y, 1));
    TRY(kiln_trace_pop());
    TRY(kiln_queue_wait(queue));
    REQUIRE(y[3] == 4);
    kiln_queue_release(queue);
    kiln_context_release(context);
    return status;
}

static bool trace_is_json(void) {
    json_t *trace = json_load_file("trace.json", 0, NULL);
    bool is_sound = trace || access("trace.json", F_OK);
    json_decref(trace);
    unlink("trace.json");
    return is_sound;
}

/* The define is new each time, so this starts a compiler and stores its result. */
static kiln_status cold_compile(kiln_context *context, kiln_queue *queue) {
    (void)queue;
    static int runs;
    char define[64];
    snprintf(define, sizeof define, "RUN=%d_%d", getpid(), runs++);
    kiln_source source = {.text = "__global__ void nothing() {}",
                          .defines = (const char *[]){define, NULL}};
    kiln_program *program = NULL;
    kiln_status status = kiln_program_create(context, &source, &program);
    kiln_program_release(program);
    return status;
}

static kiln_status tuning(kiln_context *context, kiln_queue *queue) {
    kiln_status status = KILN_OK;
    kiln_program *program = NULL;
    kiln_kernel *kernel;
    int *y = NULL;
    kiln_source source = {.text = "__global__ void one(int *y) { y[threadIdx.x] = 1; }"};
    kiln_tune_options options = {.blocks = (const char *[]){"32", NULL}, .again = true};
    TRY(KILN_ALLOC(queue, KILN_MEMORY_HOST, COUNT, &y));
    TRY(KILN_ZERO(queue, y, COUNT));
    TRY(kiln_program_create(context, &source, &program));
    TRY(kiln_program_kernel(program, "one", &kernel));
    TRY(kiln_tune(queue, kernel, kiln_over(COUNT), (kiln_arg[]){KILN_ARG(y)}, 1, &options, NULL));
    REQUIRE(!kiln_kernel_tuning(kernel, kiln_over(1)));
    TRY(kiln_queue_wait(queue));
    REQUIRE(y[0] == 0);
    kiln_program_release(program);
    return status;
}

static void count_entry(const kiln_cache_entry *entry, void *count) {
    *(int *)count += !entry->fault;
}

static kiln_status ahead(kiln_context *context, kiln_queue *queue) {
    kiln_status status = KILN_OK;
    kiln_program *program = NULL;
    kiln_source source = {.path = "scale.cu", .embedded = KILN_EMBEDDED};
    kiln_build_plan plan = {.targets = (const char *[]){"cpu", NULL},
                            .sources = &source,
                            .source_count = 1,
                            .output = "scale.so"};
    kiln_cache_info info;
    int entries = 0;
    (void)queue;
    TRY(kiln_build_all(&plan, NULL));
    TRY(kiln_context_prepare(context));
    TRY(kiln_program_prepare(context, &source));
    TRY(kiln_program_create(context, &source, &program));
    TRY(kiln_cache_describe(NULL, &info));
    TRY(kiln_cache_list(NULL, true, count_entry, &entries));
    REQUIRE(entries > 0);
    TRY(kiln_cache_copy("tier"));
    TRY(kiln_cache_describe("tier", &info));
    REQUIRE(info.entries > 0);
    TRY(kiln_cache_prune("tier", 0, 0));
    kiln_program_release(program);
    return status;
}

const scenario kernel_scenarios[] = {
    {.name = "ahead", .run = ahead},
    {"programs", programs, .devices = ON_ANY},
    {"single-source", single_source, .devices = ON_ANY},
    {"algorithms", algorithms, .devices = ON_ANY},
    {"forms", forms, .devices = ON_ANY},
    {"cooperative", cooperative, .devices = ON_ANY},
    {"textures", textures, .devices = ON_ANY},
    {"graphs", graphs, .devices = ON_ANY},
    {"tracing", tracing, trace_is_json, .is_without_context = true},
    {.name = "cold-compile", .run = cold_compile, .compiles = true},
    {.name = "tuning", .run = tuning},
    {0},
};
