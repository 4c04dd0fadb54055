#include "tools/kiln/commands.h"

#include <argp.h>
#include <err.h>
#include <kiln/kiln.h>
#include <stdio.h>
#include <stdlib.h>

static bool passes(const char *selector) {
    kiln_context *context = NULL;
    kiln_queue *queue = NULL;
    bool failed = kiln_context_create(&(kiln_context_options){.device = selector}, &context) ||
                  kiln_queue_create(context, &(kiln_queue_options){.name = "selftest"}, &queue) ||
                  kiln_queue_selftest(queue);
    if (failed) {
        warnx("%s", kiln_last_error());
    } else {
        const kiln_device_info *device = kiln_device_describe(kiln_context_device(context));
        printf("%s (%s): passed\n", device->selector, device->name);
    }
    kiln_queue_release(queue);
    kiln_context_release(context);
    return !failed;
}

int command_selftest(int argc, char **argv) {
    static const struct argp parser = {
        .args_doc = "[DEVICE...]",
        .doc = "Checks indices, barriers and shared memory, atomics, double precision, copies and "
               "allocations on the named devices; by default on KILN_DEVICE, or else on all."
               "\vExample: kiln selftest cpu cuda:1"};
    int first;
    argp_parse(&parser, argc, argv, 0, &first, NULL);
    const char *chosen = getenv("KILN_DEVICE");
    bool ok = true;
    if (first < argc) {
        for (int i = first; i < argc; i++) ok &= passes(argv[i]);
    } else if ((chosen && *chosen) || !kiln_device_count()) {
        ok = passes(NULL);
    } else {
        for (size_t i = 0; i < kiln_device_count(); i++)
            ok &= passes(kiln_device_describe(kiln_device_at(i))->selector);
    }
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
