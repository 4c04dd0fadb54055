#include "base/setting.h"

#include "base/error.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *kiln_setting(const char *name) {
    const char *text = secure_getenv(name);
    return text && *text ? text : NULL;
}

kiln_status kiln_setting_number(const char *name, const char *unit, uint64_t least, uint64_t most,
                                uint64_t *value) {
    const char *text = kiln_setting(name);
    if (!text) return KILN_OK;
    char *end;
    uint64_t number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || number < least || number > most)
        return kiln_fail(KILN_ERROR_ARGUMENT,
                         "%s is \"%s\": give a whole number of %s from %" PRIu64 " to %" PRIu64,
                         name, text, unit, least, most);
    *value = number;
    return KILN_OK;
}

kiln_status kiln_setting_flag(const char *name, bool *value) {
    const char *text = kiln_setting(name);
    if (!text) return KILN_OK;
    if (strcmp(text, "0") != 0 && strcmp(text, "1") != 0)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s is \"%s\": give 0 or 1", name, text);
    *value = *text == '1';
    return KILN_OK;
}
