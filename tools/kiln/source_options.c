#include "tools/kiln/source_options.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

enum { INSTANCE = 0x100, WARP_SIZE, NO_CONTRACTION };

static void make_lists(source_options *o, size_t room) {
    const char **lists = (const char **)calloc(4 * room, sizeof *lists);
    if (!lists) err(EXIT_FAILURE, "cannot read the arguments");
    o->source.defines = o->defines = lists;
    o->source.include_dirs = o->include_dirs = lists + room;
    o->source.options = o->options = lists + 2 * room;
    o->source.instances = o->instances = lists + 3 * room;
}

static error_t parse(int key, char *value, struct argp_state *state) {
    source_options *o = state->input;
    switch (key) {
    case ARGP_KEY_INIT: make_lists(o, (size_t)state->argc); break;
    case 'D': *o->defines++ = value; break;
    case 'I': *o->include_dirs++ = value; break;
    case 'X': *o->options++ = value; break;
    case INSTANCE: *o->instances++ = value; break;
    case NO_CONTRACTION: o->source.no_contraction = true; break;
    case WARP_SIZE:
        o->source.warp_size = !strcmp(value, "32") ? 32 : !strcmp(value, "64") ? 64 : 0;
        if (!o->source.warp_size) argp_error(state, "--warp-size takes 32 or 64");
        break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp_option table[] = {
    {"define", 'D', "NAME[=VALUE]", 0, "define a macro", 0},
    {"include", 'I', "FOLDER", 0, "look for headers here", 0},
    {"option", 'X', "OPTION", 0, "pass an option to the compiler", 0},
    {"instance", INSTANCE, "NAME", 0, "build this instance of a template kernel", 0},
    {"warp-size", WARP_SIZE, "LANES", 0, "32, or 64 on the CPU and AMD GPUs", 0},
    {"no-contraction", NO_CONTRACTION, NULL, 0, "never fuse a * b + c", 0},
    {0},
};

const struct argp source_options_parser = {.options = table, .parser = parse};

void source_options_free(source_options *options) { free((void *)options->source.defines); }
