/* Runs each kernel of kernels/ at both warp sizes. One with a line that says "finds: KIND", in it
 * or just before it, must have that as its first finding, at that line. Any other must have none.
 */
#include "tests/support/support.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS = 256 };

static kiln_status run(kiln_program *program, const char *name) {
    int numbers[WORDS], *buffers[3];
    for (int k = 0; k < WORDS; k++) numbers[k] = k + 1;
    for (int k = 0; k < 3; k++)
        assert_ok(KILN_ALLOC(test_queue, KILN_MEMORY_DEVICE, WORDS, &buffers[k]));
    assert_ok(KILN_ZERO(test_queue, buffers[0], WORDS) ||
              KILN_COPY(test_queue, buffers[1], numbers, WORDS));
    kiln_range range = kiln_blocks(2, WORDS / 2);
    range.shared_bytes = 512;
    kiln_arg args[] = {KILN_ARG(buffers[0]), KILN_ARG(buffers[1]), KILN_ARG(buffers[2])};
    assert_ok(kiln_launch(test_queue, test_kernel(program, name), range, args, 3));
    for (int k = 0; k < 3; k++) assert_ok(kiln_free(test_queue, buffers[k]));
    return kiln_queue_wait(test_queue);
}

/* A finding about two places may name either first. */
static bool is_as_expected(kiln_status status, const char *kind, const char *place) {
    if (!*kind) return status == KILN_OK;
    const char *text = kiln_last_error(), *found = strstr(text, place), *end = strchr(text, '\n');
    if (status != KILN_ERROR_KERNEL || strncmp(text, kind, strlen(kind)) != 0) return false;
    while ((strstr(kind, "race") || strstr(kind, "divergence")) && end && end[1] == ' ')
        end = strchr(end + 1, '\n');
    return found && (!end || found < end);
}

static void check_file(const char *file, int warp_size, int least_faults) {
    char path[512], name[128] = "", kind[128] = "", place[600] = "";
    snprintf(path, sizeof path, TEST_SOURCE_DIR "/kernels/%s", file);
    kiln_program *program = NULL;
    assert_ok(kiln_program_create(test_context,
                                  &(kiln_source){.path = path, .warp_size = warp_size}, &program));
    FILE *text = fopen(path, "r");
    if (!text) err(EXIT_FAILURE, "%s", path);
    int number = 0, wrong = 0, faults = 0;
    for (char line[256]; fgets(line, sizeof line, text);) {
        line[strcspn(line, "\n")] = '\0';
        number++;
        sscanf(line, "KERNEL(%127[a-z_])", name);
        const char *note = strstr(line, "// finds: ");
        if (note) {
            snprintf(kind, sizeof kind, "%s", note + strlen("// finds: "));
            snprintf(place, sizeof place, "%s:%d\n", path, number);
        }
        if (!*name || !*line || *line == ' ' || line[strlen(line) - 1] != '}') continue;
        kiln_status status = run(program, name);
        if (!is_as_expected(status, kind, place) && ++wrong)
            print_error("%s: wanted \"%s\", got:\n%s\n", name, kind,
                        status ? kiln_last_error() : "nothing");
        faults += *kind != 0;
        *name = *kind = '\0';
    }
    fclose(text);
    kiln_program_release(program);
    assert_int_equal(wrong, 0);
    assert_true(faults >= least_faults);
}

static void check_at_both_sizes(const char *file, int least_faults) {
    check_file(file, 32, least_faults);
    check_file(file, 64, least_faults);
}

static void bad_accesses_are_found_at_their_lines(void **state) {
    (void)state;
    check_at_both_sizes("bounds.cu", 26);
}

static void races_and_divergence_are_found_at_their_lines(void **state) {
    (void)state;
    check_at_both_sizes("races.cu", 25);
}

static void unset_values_are_found_where_they_are_used(void **state) {
    (void)state;
    check_at_both_sizes("unset.cu", 23);
}

static void broken_promises_of_scope_and_restrict_are_found(void **state) {
    (void)state;
    check_at_both_sizes("promises.cu", 8);
}

static void dynamic_shared_arrays_have_their_own_names(void **state) {
    (void)state;
    kiln_program *program =
        test_program("__global__ void run(int *out, const int *in, int *) {\n"
                     " extern __shared__ int counts[]; extern __shared__ float weights[];\n"
                     " counts[threadIdx.x] = 1; *out = weights[in[127]]; }");
    assert_fails(run(program, "run"), KILN_ERROR_KERNEL,
                 "offset 512 of \"weights\", 512 bytes of dynamic shared memory");
    kiln_program_release(program);
}

static void named_barriers_order_only_their_own_warps(void **state) {
    (void)state;
    check_at_both_sizes("named_barriers.cu", 3);
}

static void correct_idioms_have_no_finding(void **state) {
    (void)state;
    check_at_both_sizes("innocent.cu", 0);
}

TEST_MAIN(cmocka_unit_test(bad_accesses_are_found_at_their_lines),
          cmocka_unit_test(races_and_divergence_are_found_at_their_lines),
          cmocka_unit_test(unset_values_are_found_where_they_are_used),
          cmocka_unit_test(broken_promises_of_scope_and_restrict_are_found),
          cmocka_unit_test(dynamic_shared_arrays_have_their_own_names),
          cmocka_unit_test(named_barriers_order_only_their_own_warps),
          cmocka_unit_test(correct_idioms_have_no_finding))
