/* Runs each kernel in kernels/ and compares its output with the .expect file beside it, which holds
 * what an NVIDIA GPU gave.
 *
 * A kernel is named `run`. Its `// grid`, `// block`, `// shared` and `// args` lines say how to
 * launch it. An argument is a buffer, u32[COUNT], or a number, i32=VALUE. The first is the output
 * and starts as zeros; another buffer holds fixed pseudo-random words. A kernel that is at fault
 * though a GPU runs it has a line `// check finds KIND`. One whose threads wait for others of their
 * warp, or for other warps, has a line `// needs independent lanes` or `// needs independent
 * warps`, and is skipped on the AMD GPUs that run those in lockstep. One with a line
 * `// needs named barriers`, `// needs a heap` or `// AMD lacks FEATURE` is skipped on all of them.
 * One that includes NVIDIA's own headers is skipped wherever they are missing. A line `//
 * cooperative` asks for such a launch.
 *
 * usage: test-conformance DEVICE [PATTERN [FOLDER]]
 * PATTERN picks kernels by name. With FOLDER the answers are written there, and not compared.
 * CONFORMANCE_WAVEFRONT names a file for warps of 64 lanes, which includes each kernel as KERNEL.
 */
#include "tests/support/absence.h"
#include "tests/support/support.h"

#include <err.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FINDS "// check finds "
enum { LINE_BYTES = 256, MAX_ARGS = 3 };

static const char *record_folder;

typedef struct launch {
    unsigned grid[3], block[3], shared_bytes;
    unsigned arg_count, numbers[MAX_ARGS];
    bool is_buffer[MAX_ARGS];
    char finding[LINE_BYTES], amd_lacks[LINE_BYTES];
    bool is_cooperative, needs_free_lanes, needs_free_warps, needs_named_barriers, needs_heap;
} launch;

/* Reads the numbers that follow `key`, if the line starts with it. */
static void read_numbers(char *line, const char *key, unsigned *numbers, int most) {
    if (strncmp(line, key, strlen(key)) != 0) return;
    for (int k = 0; k < most && (line = strpbrk(line, "0123456789")); k++)
        numbers[k] = (unsigned)strtoul(line, &line, 10);
}

static void read_arguments(char *line, launch *how) {
    for (; how->arg_count < MAX_ARGS && (line = strpbrk(line, "[=")); how->arg_count++) {
        how->is_buffer[how->arg_count] = *line == '[';
        how->numbers[how->arg_count] = (unsigned)strtoul(line + 1, &line, 10);
    }
}

static launch read_launch(const char *path) {
    launch how = {.grid = {0, 1, 1}, .block = {0, 1, 1}};
    FILE *file = fopen(path, "r");
    if (!file) err(EXIT_FAILURE, "%s", path);
    for (char line[LINE_BYTES]; fgets(line, sizeof line, file);) {
        read_numbers(line, "// grid ", how.grid, 3);
        read_numbers(line, "// block ", how.block, 3);
        read_numbers(line, "// shared ", &how.shared_bytes, 1);
        if (!strncmp(line, "// args ", strlen("// args "))) read_arguments(line, &how);
        if (!strncmp(line, FINDS, strlen(FINDS))) sscanf(line, FINDS "%200[^\n]", how.finding);
        how.is_cooperative |= !strcmp(line, "// cooperative\n");
        how.needs_heap |= !strcmp(line, "// needs a heap\n");
        if (strstr(line, "// AMD lacks ") == line) sscanf(line, "// %200[^\n]", how.amd_lacks);
        how.needs_free_lanes |= !strcmp(line, "// needs independent lanes\n");
        how.needs_free_warps |= !strcmp(line, "// needs independent warps\n");
        how.needs_named_barriers |= !strcmp(line, "// needs named barriers\n");
    }
    fclose(file);
    if (!how.grid[0] || !how.block[0] || !how.is_buffer[0])
        errx(EXIT_FAILURE, "%s lacks a grid, block or args line", path);
    return how;
}

static uint32_t *device_input(size_t count) {
    uint32_t *host = NULL, *device = NULL;
    assert_ok(KILN_ALLOC(test_queue, KILN_MEMORY_HOST, count, &host));
    assert_ok(KILN_ALLOC(test_queue, KILN_MEMORY_DEVICE, count, &device));
    uint64_t state = 2026;
    for (size_t i = 0; i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        host[i] = (uint32_t)(state >> 32);
    }
    assert_ok(KILN_COPY(test_queue, device, host, count));
    return device;
}

/* The limits of AMD's GPUs that docs/amd.md states; NULL if the kernel is within them. */
static const char *reason_to_skip(launch how) {
    const kiln_device_info *info = kiln_device_describe(kiln_context_device(test_context));
    if (!test_is_on("hip")) return NULL;
    if (how.needs_free_lanes)
        return "a lane waits for another of its warp, and this GPU runs them in lockstep";
    if (how.needs_free_warps && info->warp_size > 32)
        return "a warp waits for another, and this GPU runs two in lockstep as one wavefront";
    if (how.shared_bytes > info->max_shared_bytes)
        return "the kernel needs more shared memory than this GPU has";
    return NULL;
}

/* The output, which the context owns. */
static uint32_t *run(const char *path, launch how) {
    kiln_program *program = NULL;
    kiln_kernel *kernel = NULL;
    if (how.needs_heap && test_is_on("hip")) test_skip("Kiln has no heap on AMD's GPUs");
    if (*how.amd_lacks && test_is_on("hip")) test_skip(how.amd_lacks);
    if (how.needs_named_barriers && test_is_on("hip"))
        test_skip("AMD's GPUs have no named barriers");
    char define[PATH_MAX + sizeof "KERNEL=<>"];
    snprintf(define, sizeof define, "KERNEL=\"%s\"", path);
    kiln_source wrapped = {.path = getenv("CONFORMANCE_WAVEFRONT"),
                           .defines = (const char *[]){define, NULL},
                           .warp_size = 64};
    kiln_status status = kiln_program_create(
        test_context, wrapped.path ? &wrapped : &(kiln_source){.path = path}, &program);
    if (status && test_may_skip("toolkit", kiln_last_error())) test_skip(kiln_last_error());
    assert_ok(status);
    assert_ok(kiln_program_kernel(program, "run", &kernel));
    const char *reason = reason_to_skip(how);
    if (reason) {
        kiln_program_release(program);
        test_skip(reason);
    }

    uint32_t *out = NULL, *host = NULL;
    assert_ok(KILN_ALLOC(test_queue, KILN_MEMORY_DEVICE, how.numbers[0], &out));
    assert_ok(KILN_ALLOC(test_queue, KILN_MEMORY_HOST, how.numbers[0], &host));
    assert_ok(KILN_ZERO(test_queue, out, how.numbers[0]));
    kiln_range range = kiln_blocks3(how.grid[0], how.grid[1], how.grid[2], how.block[0],
                                    how.block[1], how.block[2]);
    range.shared_bytes = how.shared_bytes;
    range.is_cooperative = how.is_cooperative;
    uint32_t *inputs[MAX_ARGS] = {out};
    kiln_arg args[MAX_ARGS];
    for (unsigned k = 0; k < how.arg_count; k++) {
        if (k && how.is_buffer[k]) inputs[k] = device_input(how.numbers[k]);
        args[k] = how.is_buffer[k] ? KILN_ARG(inputs[k]) : KILN_ARG(how.numbers[k]);
    }
    assert_ok(kiln_launch(test_queue, kernel, range, args, how.arg_count));
    if (*how.finding && test_is_on("check"))
        assert_fails(kiln_queue_wait(test_queue), KILN_ERROR_KERNEL, how.finding);
    assert_ok(KILN_COPY(test_queue, host, out, how.numbers[0]));
    assert_ok(kiln_queue_wait(test_queue));
    kiln_program_release(program);
    return host;
}

static FILE *open_answers(const char *kernel_path, const char *folder, const char *mode) {
    const char *name = strrchr(kernel_path, '/') + 1;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%.*s.expect", folder, (int)strcspn(name, "."), name);
    FILE *file = fopen(path, mode);
    if (!file) err(EXIT_FAILURE, "%s", path);
    return file;
}

static void record(const char *path, const uint32_t *got, size_t count) {
    FILE *file = open_answers(path, record_folder, "w");
    for (size_t i = 0; i < count; i++) fprintf(file, "%u%c", got[i], i + 1 < count ? ' ' : '\n');
    assert_int_equal(fclose(file), 0);
}

static void compare(const char *path, const uint32_t *got, size_t count) {
    FILE *file = open_answers(path, TEST_SOURCE_DIR "/kernels", "r");
    char *text = NULL;
    size_t room = 0, wrong = 0;
    if (getline(&text, &room, file) < 0) errx(EXIT_FAILURE, "%s has no answers", path);
    fclose(file);
    char *rest = text;
    for (size_t i = 0; i < count; i++) {
        unsigned long want = strtoul(rest, &rest, 10);
        if (got[i] != want && wrong++ < 16)
            print_error("out[%zu] is %u, not %lu\n", i, got[i], want);
    }
    bool is_whole = *rest == '\n';
    free(text);
    assert_true(is_whole);
    assert_int_equal(wrong, 0);
}

static void gives_the_gpus_answer(void **state) {
    const char *path = *state;
    launch how = read_launch(path);
    const uint32_t *got = run(path, how);
    /* Having reported a race, the checker promises no outcome. */
    if (test_is_on("check") && !strcmp(how.finding, "data race")) return;
    (record_folder ? record : compare)(path, got, how.numbers[0]);
}

int main(int argc, char **argv) {
    if (argc < 2) errx(EXIT_FAILURE, "usage: %s DEVICE [PATTERN [FOLDER]]", argv[0]);
    test_start(argc, argv);
    record_folder = argc > 3 ? argv[3] : NULL;
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, TEST_SOURCE_DIR "/kernels/%s.cu", argc > 2 ? argv[2] : "*");
    glob_t found;
    if (glob(pattern, GLOB_BRACE, NULL, &found))
        errx(EXIT_FAILURE, "no kernel matches %s", pattern);

    struct CMUnitTest tests[found.gl_pathc];
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *path = found.gl_pathv[i];
        tests[i] = (struct CMUnitTest){.name = strrchr(path, '/') + 1,
                                       .test_func = gives_the_gpus_answer,
                                       .initial_state = path};
    }
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    globfree(&found);
    return test_finish(failures);
}
