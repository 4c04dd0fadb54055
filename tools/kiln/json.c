#include "tools/kiln/json.h"

#include <err.h>
#include <stdbool.h>
#include <stdlib.h>

enum { JSON_KEY = 0x100 };

static error_t parse(int key, char *value, struct argp_state *state) {
    (void)value;
    if (key != JSON_KEY) return ARGP_ERR_UNKNOWN;
    *(bool *)state->input = true;
    return 0;
}

static const struct argp_option options[] = {{"json", JSON_KEY, NULL, 0, "write JSON", 0}, {0}};
static const struct argp parser = {.options = options, .parser = parse};
const struct argp_child json_option[] = {{.argp = &parser}, {0}};

void json_add(json_t *array, json_t *value) {
    if (json_array_append_new(array, value)) errx(EXIT_FAILURE, "cannot write the output as JSON");
}

void json_print(json_t *document) {
    if (!document || json_dumpf(document, stdout, JSON_INDENT(2)))
        errx(EXIT_FAILURE, "cannot write the output as JSON");
    putchar('\n');
    json_decref(document);
}
