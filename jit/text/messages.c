#include "jit/text/messages.h"

#include <string.h>

/* Quoted source is indented. */
static const char *error_in(const char *line) {
    const char *end = strchrnul(line, '\n');
    const char *word =
        *line == ' ' ? NULL : memmem(line, (size_t)(end - line), "error", strlen("error"));
    for (; word; word = memmem(word + 1, (size_t)(end - word - 1), "error", strlen("error"))) {
        const char *colon = word + strlen("error");
        if (!strncmp(colon, " #", 2)) colon += strspn(colon, " #-D0123456789");
        if ((word == line || word[-1] == ' ') && !strncmp(colon, ": ", 2)) return colon + 2;
    }
    return NULL;
}

static const char *next_line(const char *line) {
    line = strchrnul(line, '\n');
    return line + (*line != '\0');
}

static bool starts_message(const char *line) {
    return error_in(line) ||
           (*line != ' ' && memmem(line, strcspn(line, "\n"), ": warning", strlen(": warning")));
}

const char *kiln_message_read(const char *line, const char **end) {
    const char *message = error_in(line);
    for (*end = next_line(line); message && **end && !starts_message(*end);) *end = next_line(*end);
    return message;
}

/* Clang's words, and then NVRTC's. */
bool kiln_message_is_about_unknown_name(const char *message) {
    static const char *const signs[] = {"no type named",         "no template named",
                                        "no member named",       "unknown type name",
                                        "undeclared identifier", "is undefined",
                                        "has no member",         "class or namespace name",
                                        "is not a template",     "explicit type is missing"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (strstr(message, signs[i])) return true;
    return false;
}

bool kiln_message_is_about_built_ins_prototype(const char *message) {
    return strstr(message, "/<kiln>/") &&
           (strstr(message, "different language linkage") ||
            strstr(message, "linkage specification is incompatible") ||
            strstr(message, "exception specification in declaration does not match"));
}
