/* Reads textures and surfaces of random texels at random places. sampling.expect has a hash of the
 * bits that an NVIDIA GPU gave for each case.
 *
 * usage: test-sampling DEVICE [FILE]
 * With FILE the answers are written there, and not compared. */
#include "tests/support/support.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { READS = 256, NUMBERS = 8, RESULT_BYTES = 16 * READS, LINE_BYTES = 128 };

typedef struct trial {
    const char *kernel;
    kiln_array_shape shape;
    kiln_texture_options options;
    bool is_memory;
} trial;

static kiln_program *program;
static FILE *answers;
static bool records;
static int wrong_count;
static uint64_t seed;

static uint32_t random_word(void) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(seed >> 32);
}

static float between(double least, double most) {
    return (float)(floor((most - least) * random_word() / 256) / (1 << 24) + least);
}

static size_t texel_bytes(kiln_texel texel) {
    static const size_t sizes[] = {4, 2, 1, 2, 4, 1, 2, 4};
    return sizes[texel.type] * (size_t)(texel.channels ? texel.channels : 1);
}

/* Floats have both signs and many sizes, and a few are special. */
static uint32_t *random_texels(kiln_channel type, size_t bytes) {
    static const uint32_t special[] = {0,          0x80000000, 0x7F800000, 0xFF800000,
                                       0x7FC00000, 0x1234,     0x7E7FFFFF};
    uint32_t *words = malloc(bytes + sizeof *words);
    for (size_t i = 0; i <= bytes / sizeof *words; i++) {
        uint32_t word = random_word(), choice = random_word() % 200;
        if (type == KILN_CHANNEL_FLOAT)
            word = choice < 7 ? special[choice] : (word & 0x87FFFFFF) | 0x38000000;
        if (type == KILN_CHANNEL_HALF && choice >= 7) word &= 0xBFFFBFFF;
        words[i] = word;
    }
    return words;
}

static void fill_array(trial *t) {
    const kiln_array_shape *s = &t->shape;
    size_t slices = (s->depth + s->layers ? s->depth + s->layers : 1) * (s->is_cubemap ? 6 : 1);
    size_t bytes = s->width * (s->height ? s->height : 1) * slices * texel_bytes(s->texel);
    assert_ok(kiln_array_create(test_context, s, &t->options.array));
    for (int level = 0; !level || level < s->levels; level++) {
        uint32_t *texels = random_texels(s->texel.type, bytes);
        assert_ok(kiln_array_write(test_queue, t->options.array, texels,
                                   &(kiln_array_part){.level = level}));
        free(texels);
    }
}

static void fill_memory(trial *t) {
    kiln_texture_options *o = &t->options;
    o->texel = t->shape.texel, o->width = t->shape.width, o->height = t->shape.height;
    size_t row = o->width * texel_bytes(o->texel);
    o->pitch = (row / KILN_PITCH_ALIGNMENT + 2) * KILN_PITCH_ALIGNMENT;
    size_t bytes = row + (o->height ? o->height - 1 : 0) * o->pitch;
    uint32_t *texels = random_texels(o->texel.type, bytes);
    void *memory = NULL;
    assert_ok(
        kiln_alloc_aligned(test_queue, KILN_MEMORY_DEVICE, bytes, KILN_TEXTURE_ALIGNMENT, &memory));
    assert_ok(kiln_copy(test_queue, memory, texels, bytes));
    o->memory = memory;
    free(texels);
}

/* A GPU divides by a direction's largest part only roughly, unless that is a power of two. */
static void scale_direction(float direction[3], float largest) {
    float most = fmaxf(fmaxf(fabsf(direction[0]), fabsf(direction[1])), fabsf(direction[2]));
    for (int axis = 0; axis < 3; axis++) direction[axis] = direction[axis] / most * largest;
}

/* Three coordinates, a layer or a level, and four gradients. Those have few values, since the GPU's
 * level for them is only close to the CPU's. */
static void choose_places(const trial *t, bool is_surface, float (*numbers)[NUMBERS]) {
    static const float odd[] = {NAN, INFINITY, -INFINITY, 1e30F, -1e-40F, -1e-10F, 0, 1, -70000.3F};
    const size_t sizes[] = {t->shape.width, t->shape.height, t->shape.depth};
    bool is_direction = t->shape.is_cubemap && !is_surface;
    for (size_t i = 0; i < READS; i++) {
        for (int axis = 0; axis < 3; axis++) {
            double size = t->options.normalized_coordinates ? 1 : (double)sizes[axis];
            numbers[i][axis] = is_direction ? between(-1, 1) : between(-size / 2, size * 1.5);
        }
        numbers[i][3] = between(-2, 8);
        for (int k = 4; k < NUMBERS; k++)
            numbers[i][k] = ldexpf(rintf(between(-2, 2)), -2 - (int)(i % 5));
        if (is_direction) scale_direction(numbers[i], (float)(1 << i % 3));
        if (i < sizeof odd / sizeof *odd && !is_direction && !is_surface) numbers[i][0] = odd[i];
    }
}

static void compare(const trial *t, const unsigned char *result) {
    uint64_t hash = 14695981039346656037U;
    for (size_t i = 0; i < RESULT_BYTES; i++) hash = (hash ^ result[i]) * 1099511628211U;
    const kiln_texture_options *o = &t->options;
    char got[LINE_BYTES], wanted[LINE_BYTES] = "nothing\n";
    snprintf(got, sizeof got, "%s width=%zu type=%d*%d address=%d unit=%d filters=%d,%d %016lx\n",
             t->kernel, t->shape.width, t->shape.texel.type, t->shape.texel.channels, *o->address,
             o->normalized_coordinates, o->filter, o->level_filter, hash);
    if (records) {
        fputs(got, answers);
    } else if (!fgets(wanted, sizeof wanted, answers) || strcmp(got, wanted) != 0) {
        print_error("got    %swanted %s", got, wanted);
        wrong_count++;
    }
}

static void run(trial t) {
    bool is_surface = !strncmp(t.kernel, "surface", strlen("surface"));
    kiln_texture *texture = NULL;
    kiln_surface *surface = NULL;
    float(*numbers)[NUMBERS] = NULL;
    unsigned char *result = NULL;
    memcpy(t.options.border, (float[]){0.3F, -0.6F, 2.7F, 300.1F}, sizeof t.options.border);
    (t.is_memory ? fill_memory : fill_array)(&t);
    assert_ok(is_surface ? kiln_surface_create(t.options.array, t.shape.levels / 2, &surface)
                         : kiln_texture_create(test_context, &t.options, &texture));
    assert_ok(kiln_alloc(test_queue, KILN_MEMORY_HOST, READS * sizeof *numbers, (void **)&numbers));
    assert_ok(KILN_ALLOC(test_queue, KILN_MEMORY_HOST, RESULT_BYTES, &result));
    choose_places(&t, is_surface, numbers);
    assert_ok(KILN_ZERO(test_queue, result, RESULT_BYTES));
    kiln_arg args[] = {KILN_ARG(result),
                       KILN_ARG(kiln_texture_handle(texture) | kiln_surface_handle(surface)),
                       KILN_ARG(*numbers)};
    kiln_kernel *kernel = test_kernel(program, t.kernel);
    kiln_executor executor;
    assert_ok(kiln_launch(test_queue, kernel, kiln_blocks(1, READS), args, 3));
    assert_ok(kiln_queue_wait(test_queue));
    assert_ok(kiln_kernel_executor(kernel, kiln_blocks(1, READS), &executor));
    if (test_is_on("cpu") && !getenv("KILN_CPU_EXECUTOR"))
        assert_string_equal(executor.name, "vector");
    compare(&t, result);
    kiln_texture_release(texture);
    kiln_surface_release(surface);
    kiln_array_release(t.options.array);
    assert_ok(kiln_free(test_queue, (void *)t.options.memory) || kiln_free(test_queue, numbers) ||
              kiln_free(test_queue, result));
}

#define UNIT .normalized_coordinates = true
#define ALL(mode) .address = {mode, mode, mode}
#define TRY(...) run((trial){.is_memory = false, .kernel = __VA_ARGS__})
#define TRY_MEMORY(...) run((trial){.is_memory = true, .kernel = __VA_ARGS__})

static void try_addresses(kiln_address_mode mode, kiln_filter filter, bool is_unit) {
    kiln_texture_options o = {ALL(mode), .filter = filter, .normalized_coordinates = is_unit};
    kiln_texel four = {KILN_CHANNEL_FLOAT, 4};
    TRY("line", {.width = 1000}, o);
    TRY("line", {.width = 30011}, o);
    TRY("plane", {four, .width = 7, .height = 5}, o);
    TRY_MEMORY("plane", {{KILN_CHANNEL_FLOAT, 2}, .width = 13, .height = 6}, o);
    TRY("volume", {.width = 7, .height = 5, .depth = 3}, o);
    TRY("corners", {four, .width = 7, .height = 5}, o);
    TRY("line_layers", {.width = 9, .layers = 5}, o);
    TRY("plane_layers", {.width = 9, .height = 4, .layers = 5}, o);
    if (is_unit) TRY("cube", {.width = 5, .height = 5, .is_cubemap = true}, o);
}

static void try_texel(kiln_texel texel) {
    kiln_array_shape plane = {texel, .width = 7, .height = 5};
    bool is_float = texel.type <= KILN_CHANNEL_HALF;
    bool is_wide = texel.type == KILN_CHANNEL_UINT32 || texel.type == KILN_CHANNEL_INT32;
    kiln_texture_options o = {ALL(KILN_ADDRESS_BORDER)};
    if (!is_float) {
        TRY_MEMORY("fetch_integers", {texel, .width = 37}, {0});
        TRY(texel.channels == 1 ? "integer" : "bytes", plane, o);
    }
    if (is_wide) return;
    o.normalized_reads = !is_float;
    TRY_MEMORY("fetch", {texel, .width = 37}, {.normalized_reads = !is_float});
    TRY("plane", plane, o);
    o.filter = KILN_FILTER_LINEAR;
    TRY("plane", plane, o);
    TRY("volume", {texel, .width = 7, .height = 5, .depth = 3}, o);
}

static void try_levels(kiln_filter filter, kiln_filter between_levels) {
    kiln_texture_options o = {UNIT, .filter = filter, .level_filter = between_levels};
    TRY("volume_lod", {.width = 16, .height = 8, .depth = 9, .levels = 4}, o);
    TRY("cube_layers_lod", {.width = 8, .height = 8, .layers = 3, .is_cubemap = true, .levels = 4},
        o);
    if (!between_levels) TRY("plane_grad", {.width = 64, .height = 32, .levels = 6}, o);
    o.level_bias = filter ? 0.41F : -0.7F;
    TRY("plane_lod", {.width = 100, .height = 37, .levels = 7}, o);
    TRY("plane", {.width = 100, .height = 37, .levels = 7}, o);
    o.normalized_reads = true;
    TRY("plane_lod", {{KILN_CHANNEL_UINT8, 1}, .width = 22, .height = 13, .levels = 4}, o);
}

static void try_surfaces(void) {
    TRY("surface_line", {.width = 9}, {0});
    TRY("surface_plane", {{KILN_CHANNEL_UINT8, 1}, .width = 11, .height = 5}, {0});
    TRY("surface_plane", {{KILN_CHANNEL_FLOAT, 2}, .width = 12, .height = 8, .levels = 3}, {0});
    TRY("surface_volume", {.width = 7, .height = 5, .depth = 3}, {0});
    TRY("surface_layers", {.width = 7, .height = 5, .layers = 3}, {0});
    TRY("surface_cube", {.width = 5, .height = 5, .is_cubemap = true}, {0});
}

static void every_read_gives_the_gpus_bits(void **state) {
    (void)state;
    assert_ok(kiln_program_create(
        test_context, &(kiln_source){.path = TEST_SOURCE_DIR "/sampling.cu"}, &program));
    for (kiln_filter filter = 0; filter <= KILN_FILTER_LINEAR; filter++) {
        for (kiln_address_mode mode = 0; mode <= KILN_ADDRESS_MIRROR; mode++) {
            if (mode <= KILN_ADDRESS_BORDER) try_addresses(mode, filter, false);
            try_addresses(mode, filter, true);
        }
        try_levels(filter, KILN_FILTER_POINT);
        try_levels(filter, KILN_FILTER_LINEAR);
    }
    for (kiln_channel type = 0; type <= KILN_CHANNEL_INT32; type++)
        for (int channels = 1; channels <= 4; channels *= 2)
            try_texel((kiln_texel){type, channels});
    try_surfaces();
    kiln_program_release(program);
    assert_int_equal(wrong_count, 0);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_read_gives_the_gpus_bits)};
    records = argc > 2;
    const char *path = records ? argv[2] : TEST_SOURCE_DIR "/sampling.expect";
    answers = fopen(path, records ? "w" : "r");
    if (!answers) err(EXIT_FAILURE, "%s", path);
    test_start(argc, argv);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return test_finish(failures + (fclose(answers) != 0));
}
