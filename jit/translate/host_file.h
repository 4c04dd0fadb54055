/* Reads the host's own source file, if it is still there. A macro's text has lost its line breaks
 * and its directives, and only the file has them. A kernel's meaning never depends on this file. */
#pragma once

#include "jit/translate/unit.h"

/* The file that a token of the source comes from, or NULL if it cannot be read. If `words` is
 * given, it is also NULL unless the file has one of them, or may define a name such as min. */
text_unit *text_read_host_file(const text_unit *source, int at, const char *words);

/* The header beside the host's file that this token includes, under the same condition. */
text_unit *text_read_host_header(const text_unit *file, int at, const char *words);

/* Each section of the source starts with a #line that names a file. Returns the next such #line, or
 * 0. */
int text_next_section(const text_unit *source, int marker);

/* The `(` of the macro call that covers the line, or 0. */
int text_macro_call_at(const text_unit *file, int line);

/* Gives the section's tokens their true lines. */
void text_find_lines(text_unit *source, int marker);

/* Looks in the host's files for directives that change a kernel's meaning but that the macros
 * cannot see. Returns the error, or NULL. */
const char *text_check_host_files(const text_unit *source);
