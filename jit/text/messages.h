/* Reading the logs of Clang and NVRTC. */
#pragma once

#include <stdbool.h>

/* If an error starts at this line, returns its words, and sets `*end` past its notes and quoted
 * source. Otherwise it returns NULL, and sets `*end` to the next line. */
const char *kiln_message_read(const char *line, const char **end);

bool kiln_message_is_about_unknown_name(const char *message);
/* Whether a declaration clashes with one of Kiln's only by its `extern "C"` or its `throw()`. The
 * message comes with its notes. */
bool kiln_message_is_about_built_ins_prototype(const char *message);
