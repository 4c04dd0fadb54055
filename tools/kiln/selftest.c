#include "tools/kiln/commands.h"
#include "tools/kiln/json.h"

#include <argp.h>
#include <err.h>
#include <kiln/kiln.h>
#include <stdio.h>
#include <stdlib.h>

static json_t *describe(const char *selector, const kiln_device_info *device, bool failed) {
    if (device) selector = device->selector;
    return json_pack("{s:o, s:o, s:b, s:o}", "device",
                     selector ? json_of_text(selector) : json_null(), "name",
                     device ? json_of_text(device->name) : json_null(), "passed", !failed, "error",
                     failed ? json_of_text(kiln_last_error()) : json_null());
}

/* The outcome goes to the array `results`, or without one to the terminal. */
static bool passes(const char *selector, json_t *results) {
    kiln_context *context = NULL;
    kiln_queue *queue = NULL;
    bool failed = kiln_context_create(&(kiln_context_options){.device = selector}, &context) ||
                  kiln_queue_create(context, &(kiln_queue_options){.name = "selftest"}, &queue) ||
                  kiln_queue_selftest(queue);
    const kiln_device_info *device =
        context ? kiln_device_describe(kiln_context_device(context)) : NULL;
    if (results)
        json_add(results, describe(selector, device, failed));
    else if (failed || !device)
        warnx("%s", kiln_last_error());
    else
        printf("%s (%s): passed\n", device->selector, device->name);
    fflush(stdout);
    kiln_queue_release(queue);
    kiln_context_release(context);
    return !failed;
}

int command_selftest(int argc, char **argv) {
    static const struct argp parser = {
        .children = json_option,
        .args_doc = "[DEVICE...]",
        .doc = "Checks indices, barriers and shared memory, atomics, double precision, copies and "
               "allocations on the named devices; by default on KILN_DEVICE, or else on all."
               "\vExample: kiln selftest cpu cuda:1"};
    int first;
    bool as_json = false;
    argp_parse(&parser, argc, argv, 0, &first, &as_json);
    json_t *results = as_json ? json_array() : NULL;
    const char *chosen = getenv("KILN_DEVICE");
    bool ok = true;
    if (first < argc) {
        for (int i = first; i < argc; i++) ok &= passes(argv[i], results);
    } else if ((chosen && *chosen) || !kiln_device_count()) {
        ok = passes(NULL, results);
    } else {
        for (size_t i = 0; i < kiln_device_count(); i++)
            ok &= passes(kiln_device_describe(kiln_device_at(i))->selector, results);
    }
    if (as_json)
        json_print(json_pack("{s:i, s:b, s:o}", "version", 1, "passed", ok, "results", results));
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
