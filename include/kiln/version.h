/* Kiln's version. Part of <kiln/kiln.h>. */
#ifndef KILN_VERSION_H
#define KILN_VERSION_H

#include <kiln/status.h>

#define KILN_VERSION_MAJOR 0
#define KILN_VERSION_MINOR 1
#define KILN_VERSION_PATCH 0

/* "MAJOR.MINOR.PATCH" of these headers. */
#define KILN_VERSION KILN_DOTTED_(KILN_VERSION_MAJOR, KILN_VERSION_MINOR, KILN_VERSION_PATCH)
#define KILN_DOTTED_(...) KILN_QUOTE_DOTTED_(__VA_ARGS__)
#define KILN_QUOTE_DOTTED_(major, minor, patch) #major "." #minor "." #patch

#ifdef __cplusplus
extern "C" {
#endif

/* The KILN_VERSION of the library that the program runs with. */
KILN_API const char *kiln_version(void);

#ifdef __cplusplus
}
#endif

#endif
