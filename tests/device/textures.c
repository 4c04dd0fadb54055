/* Arrays, textures and surfaces as objects: copies, lives, order and errors. sampling.c has what
 * their reads give. */
#include "tests/support/support.h"

enum { WIDTH = 64, HEIGHT = 8, COUNT = WIDTH * HEIGHT };

#define LAUNCH(queue, name, range, ...)                                                            \
    assert_ok(kiln_launch(queue, test_kernel(program(), name), range, (kiln_arg[]){__VA_ARGS__},   \
                          sizeof(kiln_arg[]){__VA_ARGS__} / sizeof(kiln_arg)))

typedef struct job {
    float *out;
    unsigned long long texture;
} job;

static kiln_program *shared_program;

static kiln_program *program(void) {
    if (!shared_program)
        assert_ok(kiln_program_create(
            test_context, &(kiln_source){.path = TEST_SOURCE_DIR "/textures.cu"}, &shared_program));
    return shared_program;
}

static kiln_array *new_array(kiln_array_shape shape) {
    kiln_array *array = NULL;
    assert_ok(kiln_array_create(test_context, &shape, &array));
    return array;
}

static kiln_texture *new_texture(kiln_texture_options options) {
    kiln_texture *texture = NULL;
    assert_ok(kiln_texture_create(test_context, &options, &texture));
    return texture;
}

static kiln_surface *new_surface(kiln_array *array) {
    kiln_surface *surface = NULL;
    assert_ok(kiln_surface_create(array, 0, &surface));
    return surface;
}

static float *ramp(float first) {
    float *values = test_zeros(COUNT * sizeof *values);
    for (int i = 0; i < COUNT; i++) values[i] = first + (float)i;
    return values;
}

static float *ramp_on_device(float first) {
    float *values = NULL;
    assert_ok(kiln_alloc_aligned(test_queue, KILN_MEMORY_DEVICE, COUNT * sizeof *values,
                                 KILN_TEXTURE_ALIGNMENT, (void **)&values));
    assert_ok(KILN_COPY(test_queue, values, ramp(first), COUNT));
    return values;
}

static void check_ramp(const float *values, float first) {
    for (int i = 0; i < COUNT; i++) assert_true(values[i] == first + (float)i);
}

static void copy_a_box(kiln_array_shape shape, int level) {
    unsigned short whole[6][4][4][2], back[6][4][4][2], box[2][2][5][2] = {0};
    for (size_t i = 0; i < sizeof whole / sizeof(short); i++)
        ((unsigned short *)whole)[i] = (unsigned short)i;
    shape.texel = (kiln_texel){KILN_CHANNEL_UINT16, 2};
    kiln_array *array = new_array(shape);
    kiln_array_part all = {.level = level}, part = {{1, 2, 3}, {3, 0, 2}, level, sizeof **box};
    assert_ok(kiln_array_write(test_queue, array, whole, &all));
    assert_ok(kiln_array_read(test_queue, array, box, &part));
    for (int z = 0; z < 2; z++)
        for (int y = 0; y < 2; y++) {
            assert_memory_equal(box[z][y], whole[3 + z][2 + y][1], 3 * sizeof ***box);
            assert_int_equal(box[z][y][3][0], 0);
            box[z][y][2][1] = whole[3 + z][2 + y][3][1] = 999;
        }
    assert_ok(kiln_array_write(test_queue, array, box, &part));
    assert_ok(kiln_array_read(test_queue, array, back, &all));
    assert_memory_equal(back, whole, sizeof whole);
    kiln_array_release(array);
}

static void boxes_are_copied_to_and_from_each_kind_of_array(void **state) {
    (void)state;
    copy_a_box((kiln_array_shape){.width = 4, .height = 4, .depth = 6}, 0);
    copy_a_box((kiln_array_shape){.width = 4, .height = 4, .layers = 6}, 0);
    copy_a_box((kiln_array_shape){.width = 4, .height = 4, .is_cubemap = true}, 0);
    copy_a_box((kiln_array_shape){.width = 9, .height = 8, .depth = 13, .levels = 3}, 1);
    copy_a_box((kiln_array_shape){.width = 16, .height = 16, .layers = 6, .levels = 5}, 2);
}

static void the_largest_rows_can_be_made(void **state) {
    (void)state;
    kiln_array_release(new_array((kiln_array_shape){.width = 1 << 17}));
    kiln_array_release(new_array((kiln_array_shape){.width = 1 << 17, .height = 1}));
    kiln_array_release(new_array((kiln_array_shape){.width = 1, .height = 1 << 16}));
    kiln_array_release(new_array((kiln_array_shape){.width = 1 << 15, .layers = 2}));
    kiln_array_release(new_array((kiln_array_shape){.width = 1 << 15, .levels = 16}));
    kiln_array_release(new_array((kiln_array_shape){.width = 1, .height = 1, .depth = 1 << 14}));
    kiln_array_release(new_array((kiln_array_shape){.width = 1, .height = 1, .layers = 2048}));
    kiln_array_release(
        new_array((kiln_array_shape){.width = 1, .height = 1, .layers = 341, .is_cubemap = true}));
}

static void a_texture_keeps_its_array_or_memory(void **state) {
    (void)state;
    float *memory = ramp_on_device(5), *out = ramp(0), *fetched = ramp(0);
    kiln_array *array = new_array((kiln_array_shape){.width = WIDTH, .height = HEIGHT});
    assert_ok(kiln_array_write(test_queue, array, memory, NULL));
    kiln_texture *of_array = new_texture((kiln_texture_options){.array = array});
    kiln_texture *of_memory = new_texture((kiln_texture_options){.memory = memory, .width = COUNT});
    uint64_t live = kiln_context_stats(test_context).device_memory.live_blocks;
    kiln_array_release(array);
    assert_ok(kiln_free(test_queue, memory));
    assert_fails(kiln_free(test_queue, memory), KILN_ERROR_ARGUMENT, "already freed");
    assert_ok(kiln_free(test_queue, ramp_on_device(-1000)));
    assert_ok(kiln_context_trim(test_context));

    job given = {fetched, kiln_texture_handle(of_memory)};
    LAUNCH(test_queue, "read_rows", kiln_over(COUNT), KILN_ARG(out),
           KILN_ARG(kiln_texture_handle(of_array)), KILN_ARG(WIDTH));
    LAUNCH(test_queue, "fetch", kiln_over(COUNT), KILN_ARG(given));
    kiln_texture_release(of_array);
    kiln_texture_release(of_memory);
    assert_int_equal(kiln_context_stats(test_context).device_memory.live_blocks, live - 1);
    assert_ok(kiln_free(test_queue, ramp_on_device(-1000)));
    assert_ok(kiln_queue_wait(test_queue));
    check_ramp(out, 5);
    check_ramp(fetched, 5);
}

/* Queues copies and passes between two arrays, and releases all that they use. */
static void queue_passes(kiln_queue *queue, const float *in, float *out) {
    kiln_array *arrays[2];
    kiln_texture *textures[2];
    kiln_surface *surfaces[2];
    for (int k = 0; k < 2; k++) {
        arrays[k] = new_array((kiln_array_shape){.width = WIDTH, .height = HEIGHT});
        textures[k] = new_texture((kiln_texture_options){.array = arrays[k]});
        surfaces[k] = new_surface(arrays[k]);
    }
    assert_ok(kiln_array_write(queue, arrays[0], in, NULL));
    for (int pass = 0; pass < 4; pass++)
        LAUNCH(queue, "add_one",
               kiln_accessing(kiln_over(COUNT), pass < 2 ? &(kiln_access){0} : NULL),
               KILN_ARG(kiln_surface_handle(surfaces[!(pass % 2)])),
               KILN_ARG(kiln_texture_handle(textures[pass % 2])), KILN_ARG(WIDTH),
               KILN_ARG(pass ? 0 : 2000));
    assert_ok(kiln_array_read(queue, arrays[0], out, NULL));
    for (int k = 0; k < 2; k++) {
        kiln_array_release(arrays[k]);
        kiln_texture_release(textures[k]);
        kiln_surface_release(surfaces[k]);
    }
}

static void an_out_of_order_queue_and_its_graphs_keep_the_order(void **state) {
    (void)state;
    kiln_queue *queue;
    kiln_graph *graph;
    float *values = ramp(0);
    assert_ok(kiln_queue_create(test_context, &(kiln_queue_options){.out_of_order = true}, &queue));
    queue_passes(queue, values, values);
    assert_ok(kiln_graph_begin(queue));
    queue_passes(queue, values, values);
    assert_ok(kiln_graph_end(queue, &graph));
    assert_ok(kiln_context_trim(test_context));
    for (int k = 0; k < 2; k++) assert_ok(kiln_graph_replay(queue, graph));
    kiln_graph_release(graph);
    assert_ok(kiln_queue_wait(queue));
    check_ramp(values, 12);
    kiln_queue_release(queue);
}

static void a_graph_keeps_a_texture_that_it_is_given_later(void **state) {
    (void)state;
    kiln_graph *graph;
    float *memory = ramp_on_device(7);
    job given = {ramp(0), 0};
    assert_ok(kiln_graph_begin(test_queue));
    LAUNCH(test_queue, "fetch", kiln_over(COUNT), KILN_ARG(given));
    assert_ok(kiln_graph_end(test_queue, &graph));
    kiln_texture *texture = new_texture((kiln_texture_options){.memory = memory, .width = COUNT});
    given.texture = kiln_texture_handle(texture);
    assert_ok(kiln_graph_set_argument(graph, 0, 0, KILN_ARG(given)));
    kiln_texture_release(texture);
    assert_ok(kiln_free(test_queue, memory));
    assert_ok(kiln_context_trim(test_context));
    assert_ok(kiln_graph_replay(test_queue, graph));
    assert_ok(kiln_queue_wait(test_queue));
    check_ramp(given.out, 7);
    kiln_graph_release(graph);
}

static void variants_do_not_take_a_textures_memory_to_be_apart(void **state) {
    (void)state;
    if (!test_is_on("cpu")) test_skip("a GPU's texture cache does not see the kernel's own writes");
    float *memory = ramp_on_device(0), *out = ramp(0);
    kiln_texture *texture = new_texture((kiln_texture_options){.memory = memory, .width = COUNT});
    for (int k = 0; k < 3; k++)
        LAUNCH(test_queue, "read_own_write", kiln_over(COUNT), KILN_ARG(memory),
               KILN_ARG(kiln_texture_handle(texture)), KILN_ARG(100));
    assert_ok(KILN_COPY(test_queue, out, memory, COUNT));
    assert_ok(kiln_queue_wait(test_queue));
    check_ramp(out, 300);
    kiln_executor executor;
    assert_ok(kiln_kernel_executor(test_kernel(program(), "add_one"), kiln_over(COUNT), &executor));
    assert_string_equal(executor.name, "vector");
    kiln_texture_release(texture);
}

static void a_bad_surface_access_names_its_line(void **state) {
    (void)state;
    if (test_is_on("cuda")) test_skip("a GPU faults");
    kiln_array *array = new_array((kiln_array_shape){.width = WIDTH, .height = HEIGHT});
    kiln_surface *surface = new_surface(array);
    kiln_arg handle = KILN_ARG(kiln_surface_handle(surface));
    LAUNCH(test_queue, "touch", kiln_over(1), handle, KILN_ARG(4 * WIDTH), KILN_ARG(1));
    assert_fails(kiln_queue_wait(test_queue), KILN_ERROR_KERNEL, "at line 24, byte 256 of row 1");
    LAUNCH(test_queue, "touch", kiln_over(1), handle, KILN_ARG(0), KILN_ARG(-1));
    assert_fails(kiln_queue_wait(test_queue), KILN_ERROR_KERNEL,
                 "outside a surface of 256 bytes by 8");
    LAUNCH(test_queue, "touch", kiln_over(1), handle, KILN_ARG(3), KILN_ARG(0));
    assert_fails(kiln_queue_wait(test_queue), KILN_ERROR_KERNEL, "must be a multiple of 4");
    kiln_surface_release(surface);
    kiln_array_release(array);
}

static void check_watches_arrays_and_handles(void **state) {
    (void)state;
    if (!test_is_on("check")) test_skip("it is for check");
    kiln_array *array = new_array((kiln_array_shape){.width = WIDTH, .height = HEIGHT});
    kiln_surface *surface = new_surface(array);
    kiln_texture *texture = new_texture((kiln_texture_options){.array = array});
    kiln_arg handle = KILN_ARG(kiln_surface_handle(surface));
    LAUNCH(test_queue, "read_rows", kiln_over(1), KILN_ARG(ramp_on_device(0)),
           KILN_ARG(kiln_texture_handle(texture)), KILN_ARG(1));
    assert_fails(kiln_queue_wait(test_queue), KILN_ERROR_KERNEL, "uninitialised read");
    LAUNCH(test_queue, "touch", kiln_over(2), handle, KILN_ARG(0), KILN_ARG(0));
    assert_fails(kiln_queue_wait(test_queue), KILN_ERROR_KERNEL, "data race");
    assert_contains(kiln_last_error(), "textures.cu:24");
    LAUNCH(test_queue, "read_rows", kiln_over(1), KILN_ARG(ramp(0)), handle, KILN_ARG(1));
    assert_fails(kiln_queue_wait(test_queue), KILN_ERROR_KERNEL, "got a surface's handle");
    LAUNCH(test_queue, "touch", kiln_over(1), KILN_ARG(kiln_texture_handle(texture)), KILN_ARG(0),
           KILN_ARG(0));
    assert_fails(kiln_queue_wait(test_queue), KILN_ERROR_KERNEL, "got a texture's handle");
    job wrong_kind = {ramp(0), kiln_texture_handle(texture)};
    LAUNCH(test_queue, "fetch", kiln_over(1), KILN_ARG(wrong_kind));
    assert_fails(kiln_queue_wait(test_queue), KILN_ERROR_KERNEL,
                 "a texture of 2 axes is read by a call for 0");
    kiln_surface_release(surface);
    LAUNCH(test_queue, "touch", kiln_over(1), handle, KILN_ARG(0), KILN_ARG(0));
    assert_fails(kiln_queue_wait(test_queue), KILN_ERROR_KERNEL, "use after free");
    kiln_texture_release(texture);
    kiln_array_release(array);
}

/* The CPU's compiler parses its prelude anew for these. */
static void textures_compile_with_wide_warps(void **state) {
    (void)state;
    if (!test_is_on("cpu")) test_skip("it is for the CPU's compiler");
    kiln_source source = {.path = TEST_SOURCE_DIR "/textures.cu", .warp_size = 64};
    assert_ok(kiln_build("cpu", &source, NULL));
}

#define assert_no_array(part, ...)                                                                 \
    assert_fails(kiln_array_create(test_context, &(kiln_array_shape){__VA_ARGS__}, &array),        \
                 KILN_ERROR_ARGUMENT, part)
#define assert_no_texture(part, ...)                                                               \
    assert_fails(kiln_texture_create(test_context, &(kiln_texture_options){__VA_ARGS__},           \
                                     &(kiln_texture *){0}),                                        \
                 KILN_ERROR_ARGUMENT, part)

static void wrong_shapes_and_options_are_refused(void **state) {
    (void)state;
    kiln_array *array;
    assert_no_array("the width is 0", .height = 4);
    assert_no_array("needs a height", .width = 4, .depth = 4);
    assert_no_array("cannot have layers", .width = 4, .height = 4, .depth = 4, .layers = 2);
    assert_no_array("equal width and height", .width = 4, .height = 5, .is_cubemap = true);
    assert_no_array("not 3", .texel.channels = 3, .width = 4);
    assert_no_array("limit for this kind", .width = SIZE_MAX, .height = 2);
    assert_no_array("1 to 3", .width = 7, .levels = 4);

    array = new_array((kiln_array_shape){{KILN_CHANNEL_INT32, 1}, .width = 4});
    float *memory = ramp_on_device(0);
    assert_no_texture("either", .array = array, .memory = memory);
    assert_no_texture("needs floats", .array = array, .filter = KILN_FILTER_LINEAR);
    assert_no_texture("8 or 16 bits", .array = array, .normalized_reads = true);
    assert_no_texture("normalized_coordinates", .array = array, .address = {KILN_ADDRESS_WRAP});
    assert_no_texture("kiln_alloc_aligned", .memory = memory + 1, .width = 4);
    assert_no_texture("multiple of 32", .memory = memory, .width = 5, .height = 2);
    assert_no_texture("not within one live", .memory = memory, .width = COUNT + 1);
    assert_no_texture("tex1Dfetch", .memory = memory, .width = 4, .filter = KILN_FILTER_LINEAR);
    assert_fails(kiln_surface_create(array, 1, &(kiln_surface *){0}), KILN_ERROR_ARGUMENT,
                 "no level 1");
    assert_fails(kiln_array_write(test_queue, array, memory,
                                  &(kiln_array_part){.start = {2}, .extent = {3}}),
                 KILN_ERROR_ARGUMENT, "3 texels from 2 in x");
    assert_fails(kiln_array_read(test_queue, array, memory + COUNT - 3, NULL), KILN_ERROR_ARGUMENT,
                 "destination");
    assert_fails(kiln_array_read(test_queue, array, NULL, NULL), KILN_ERROR_ARGUMENT, "NULL");
    kiln_array_release(array);
    kiln_program_release(shared_program);
}

/* It is last, since it ends test_context too. */
static void a_reset_leaves_objects_that_can_be_released(void **state) {
    (void)state;
    kiln_array *array = new_array((kiln_array_shape){.width = 4});
    kiln_surface *surface = new_surface(array);
    kiln_texture *texture =
        new_texture((kiln_texture_options){.memory = ramp_on_device(0), .width = 4});
    assert_ok(kiln_device_reset(kiln_context_device(test_context), KILN_RESET_OWN));
    assert_fails(kiln_surface_create(array, 0, &(kiln_surface *){0}), KILN_ERROR_DEVICE, "reset");
    kiln_array_release(array);
    kiln_surface_release(surface);
    kiln_texture_release(texture);
}

TEST_MAIN(cmocka_unit_test(boxes_are_copied_to_and_from_each_kind_of_array),
          cmocka_unit_test(the_largest_rows_can_be_made),
          cmocka_unit_test(a_texture_keeps_its_array_or_memory),
          cmocka_unit_test(an_out_of_order_queue_and_its_graphs_keep_the_order),
          cmocka_unit_test(a_graph_keeps_a_texture_that_it_is_given_later),
          cmocka_unit_test(variants_do_not_take_a_textures_memory_to_be_apart),
          cmocka_unit_test(a_bad_surface_access_names_its_line),
          cmocka_unit_test(check_watches_arrays_and_handles),
          cmocka_unit_test(textures_compile_with_wide_warps),
          cmocka_unit_test(wrong_shapes_and_options_are_refused),
          cmocka_unit_test(a_reset_leaves_objects_that_can_be_released))
