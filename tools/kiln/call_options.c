#include "tools/kiln/call.h"

#include <err.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { OVER = 0x200, SHARED, COOPERATIVE, SEED };

int64_t whole_number(struct argp_state *state, const char *option, const char *text, int64_t least,
                     int64_t most) {
    char *end;
    errno = 0;
    int64_t number = strtoll(text, &end, 10);
    if (errno || end == text || *end || number < least || number > most)
        argp_error(state, "%s takes a whole number from %ld to %ld, not \"%s\"", option, least,
                   most, text);
    return number;
}

static void read_sizes(struct argp_state *state, const char *option, const char *text,
                       int64_t sizes[3]) {
    const char *next = text;
    sizes[1] = sizes[2] = 1;
    for (int axis = 0; axis < 3 && *next >= '0' && *next <= '9'; axis++, next++) {
        errno = 0;
        sizes[axis] = strtoll(next, (char **)&next, 10);
        if (!errno && !*next) return;
        if (errno || !strchr(",x", *next)) break;
    }
    argp_error(state, "%s takes one to three sizes, such as 256 or 16,16, not \"%s\"", option,
               text);
}

static void add_word(call_options *o, const char *word) {
    if (!o->build.source.path)
        o->build.source.path = word;
    else if (!o->kernel)
        o->kernel = word;
    else
        o->arguments[o->argument_count++] = word;
}

static error_t parse(int key, char *text, struct argp_state *state) {
    call_options *o = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &o->build;
        o->range = kiln_blocks(1, 1);
        o->arguments = (const char **)calloc((size_t)state->argc, sizeof *o->arguments);
        if (!o->arguments) err(EXIT_FAILURE, "cannot read the arguments");
        break;
    case 'd': o->device = text; break;
    case 'g': read_sizes(state, "--grid", text, o->range.grid); break;
    case 'b': read_sizes(state, "--block", text, o->range.block); break;
    case OVER: read_sizes(state, "--over", text, o->range.extent); break;
    case SHARED:
        o->range.shared_bytes = (size_t)whole_number(state, "--shared", text, 0, INT32_MAX);
        break;
    case COOPERATIVE: o->range.is_cooperative = true; break;
    case SEED: o->seed = (uint64_t)whole_number(state, "--seed", text, 0, UINT32_MAX); break;
    case ARGP_KEY_ARG: add_word(o, text); break;
    case ARGP_KEY_END:
        if (!o->kernel) argp_error(state, "give a FILE and the name of a KERNEL in it");
        if (o->has_indices == o->has_blocks)
            argp_error(state, "give either --grid and --block, or --over");
        o->range.is_blocks = o->has_blocks;
        break;
    default:
        if (key != '.' && (key < '0' || key > '9')) return ARGP_ERR_UNKNOWN;
        add_word(o, state->argv[state->next - 1]);
    }
    o->has_indices |= key == OVER;
    o->has_blocks |= key == 'g' || key == 'b';
    return 0;
}

/* A negative number looks like a short option with a value. */
#define NEGATIVE(first) {NULL, first, "", OPTION_HIDDEN | OPTION_ARG_OPTIONAL, NULL, 0}

static const struct argp_option table[] = {
    {"device", 'd', "DEVICE", 0,
     "such as cpu, check or cuda:1; by default KILN_DEVICE, or the best", 0},
    {"grid", 'g', "X[,Y[,Z]]", 0, "the number of blocks; 1 if only --block is given", 0},
    {"block", 'b', "X[,Y[,Z]]", 0, "the threads in a block; 1 if only --grid is given", 0},
    {"over", OVER, "X[,Y[,Z]]", 0, "the threads in all, in blocks that Kiln chooses", 0},
    {"shared", SHARED, "BYTES", 0, "dynamic shared memory for each block", 0},
    {"cooperative", COOPERATIVE, NULL, 0, "run all blocks at once, for a grid-wide sync", 0},
    {"seed", SEED, "N", 0, "for random buffers; 0 by default", 0},
    // clang-format off
    NEGATIVE('0'), NEGATIVE('1'), NEGATIVE('2'), NEGATIVE('3'), NEGATIVE('4'), NEGATIVE('5'),
    NEGATIVE('6'), NEGATIVE('7'), NEGATIVE('8'), NEGATIVE('9'), NEGATIVE('.'),
    // clang-format on
    {0},
};

static const struct argp_child children[] = {{&source_options_parser, 0, "Compiling:", 2}, {0}};

const struct argp call_options_parser = {.options = table, .parser = parse, .children = children};

void call_options_free(call_options *options) {
    source_options_free(&options->build);
    free((void *)options->arguments);
}

double read_tolerance(struct argp_state *state, const char *text) {
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end || !(number >= 0) || isinf(number))
        argp_error(state, "a tolerance is a number from 0 up, not \"%s\"", text);
    return number;
}
