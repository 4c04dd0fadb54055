/* A name that the host's file declares round a kernel, outside the macros, may hide a global one
 * that the device would take. */
#pragma once

#include "jit/translate/unit.h"

/* If the statement at this token uses a name that the library has hidden from a kernel in a
 * function, returns the message for that. Otherwise NULL. */
const char *text_explain_hidden_name(const text_unit *source, int at);

/* These return the error, or NULL. The first is for a kernel whose function the library could not
 * read. The second is for the namespaces round the section at `marker`. */
const char *text_check_unseen_scope(const text_unit *source);
const char *text_check_namespace_names(const text_unit *source, int marker, const text_unit *file);
