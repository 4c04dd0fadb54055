#include "tools/kiln/commands.h"

#include <argp.h>
#include <err.h>
#include <kiln/kiln.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"info", command_info, "list the devices, and say why a back end is missing"},
    {"selftest", command_selftest, "check that devices compute correctly"},
    {"build", command_build, "compile kernel files or an application's kernels, with no device"},
    {"cache", command_cache, "look at the cache of compiled kernels, check it or shrink it"},
    {"run", command_run, "try a kernel file with no host program"},
    {"tune", command_tune, "find and store a kernel's fastest block and defines"},
};
enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

static void print_usage(FILE *to) {
    fputs("Usage: kiln COMMAND [ARGUMENT...]\n"
          "Shows the devices that Kiln can use, and compiles and runs kernels for them.\n\n"
          "Commands:\n",
          to);
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        fprintf(to, "  %-10s%s\n", commands[i].name, commands[i].summary);
    fputs("\nExamples:\n"
          "  kiln info\n"
          "  kiln run saxpy.cu saxpy --over 1000  1000 2.5 count:1000 zeros:1000\n"
          "  kiln build saxpy.cu --target sm_90\n\n"
          "`kiln COMMAND --help` describes a command; `kiln --version` prints the version.\n"
          "The exit status is 0 for success, 1 if the work failed, and 2 for wrong usage.\n",
          to);
}

static int run(int argc, char **argv) {
    if (argc == 3 && !strcmp(argv[1], "help")) {
        argv[1] = argv[2];
        argv[2] = "--help";
    }
    const char *name = argc > 1 ? argv[1] : "";
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        if (strcmp(name, commands[i].name) != 0) continue;
        static char title[32];
        snprintf(title, sizeof title, "kiln %s", commands[i].name);
        argv[1] = title;
        return commands[i].run(argc - 1, argv + 1);
    }
    if (!strcmp(name, "--version")) {
        printf("kiln %s\n", kiln_version());
    } else if (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help")) {
        print_usage(stdout);
    } else {
        if (*name) warnx("there is no command \"%s\"", name);
        print_usage(stderr);
        return EXIT_USAGE;
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    argp_err_exit_status = EXIT_USAGE;
    int status = run(argc, argv);
    if (fflush(stdout) || ferror(stdout)) err(EXIT_FAILURE, "cannot write the output");
    return status;
}
