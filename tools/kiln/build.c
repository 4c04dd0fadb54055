#include "tools/kiln/commands.h"

#include <argp.h>
#include <err.h>
#include <kiln/kiln.h>
#include <stdlib.h>

enum { INSTANCE = 0x100, WARP_SIZE, NO_CONTRACTION };

typedef struct settings {
    kiln_source source;
    const char *target, *output;
    const char **defines, **include_dirs, **options, **instances; /* each list's next free place */
} settings;

static error_t parse(int key, char *value, struct argp_state *state) {
    settings *build = state->input;
    char *end;
    switch (key) {
    case 't': build->target = value; break;
    case 'o': build->output = value; break;
    case 'D': *build->defines++ = value; break;
    case 'I': *build->include_dirs++ = value; break;
    case 'X': *build->options++ = value; break;
    case INSTANCE: *build->instances++ = value; break;
    case NO_CONTRACTION: build->source.no_contraction = true; break;
    case WARP_SIZE:
        build->source.warp_size = (int)strtol(value, &end, 10);
        if (*end || end != value + 2) argp_error(state, "--warp-size takes 32 or 64");
        break;
    case ARGP_KEY_ARG:
        if (build->source.path) argp_error(state, "give one FILE");
        build->source.path = value;
        break;
    case ARGP_KEY_END:
        if (!build->source.path) argp_error(state, "give a FILE to compile");
        if (!build->target) argp_error(state, "give a --target, such as cpu or sm_90");
        break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

int command_build(int argc, char **argv) {
    static const struct argp_option options[] = {
        {"target", 't', "TARGET", 0, "cpu, or an NVIDIA architecture such as sm_90", 0},
        {"output", 'o', "OUT", 0, "write the binary here too", 0},
        {"define", 'D', "NAME[=VALUE]", 0, "define a macro", 0},
        {"include", 'I', "FOLDER", 0, "look for headers here", 0},
        {"option", 'X', "OPTION", 0, "pass an option to the compiler", 0},
        {"instance", INSTANCE, "NAME", 0, "build this instance of a template kernel", 0},
        {"warp-size", WARP_SIZE, "LANES", 0, "32, or 64 on the CPU", 0},
        {"no-contraction", NO_CONTRACTION, NULL, 0, "never fuse a * b + c", 0},
        {0},
    };
    static const struct argp parser = {
        .options = options,
        .parser = parse,
        .args_doc = "FILE",
        .doc = "Compiles a kernel file into the cache. The target's device need not be present."
               "\vExample: kiln build blur.cu --target sm_90 -D RADIUS=4 -o blur.cubin"};
    size_t room = (size_t)argc;
    const char **lists = (const char **)calloc(4 * room, sizeof *lists);
    if (!lists) err(EXIT_FAILURE, "cannot read the arguments");
    settings build = {0};
    build.source.defines = build.defines = lists;
    build.source.include_dirs = build.include_dirs = lists + room;
    build.source.options = build.options = lists + 2 * room;
    build.source.instances = build.instances = lists + 3 * room;
    argp_parse(&parser, argc, argv, 0, NULL, &build);

    kiln_status status = kiln_build(build.target, &build.source, build.output);
    if (status) warnx("%s", kiln_last_error());
    free((void *)lists);
    return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
