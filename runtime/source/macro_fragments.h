/* Fragments: the KILN_COMMON, KILN_INCLUDE, KILN_MACROS and KILN_EMBED uses that come before a
 * single-source kernel in its file. A kernel in a template has the later ones too. */
#pragma once

#include <kiln/kiln.h>

/* The first one after `previous`, which may be NULL. NULL at the end. */
const kiln_fragment_ *kiln_fragment_after(const kiln_definition_ *definition,
                                          const kiln_fragment_ *previous);

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is declared here. */
#define KILN_EACH_FRAGMENT(each, definition)                                                       \
    for (const kiln_fragment_ *each = NULL; ((each) = kiln_fragment_after(definition, each));)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A KILN_MACROS or a KILN_EMBED, which has no code of its own. */
static inline bool kiln_fragment_is_for_headers(const kiln_fragment_ *fragment) {
    return !fragment->is_include && (*fragment->macros || fragment->contents);
}
