/* What a compiler is asked for. The worker's input and the cache's key come from one encoding. */
#pragma once

#include "base/bytes.h"

#include <kiln/kiln.h>

enum { KILN_MAX_SOURCE_BYTES = 16 << 20 }; /* also the limit for each header */

/* Flags in a request's `host`, beside the traits of <kiln/definition.h>. */
enum {
    /* The template round the kernel may have other names for its parameters than Clang says. */
    KILN_HOST_MAY_RENAME = 1 << 27,
    KILN_HOST_MAY_HIDE = 1 << 28, /* the function round the kernel may hide global names */
    /* These are no part of the cache's key, so that a build from when the host's file could be read
       still serves. */
    KILN_HOST_DOUBTS = KILN_HOST_MAY_RENAME | KILN_HOST_MAY_HIDE,
    KILN_HOST_TEXT = 1 << 29,       /* the source is a single-source kernel's */
    KILN_HOST_WANTS_LINES = 1 << 30 /* for a debugger */
};

/* A single-source kernel's source tests this macro before each `using namespace` that it may
 * need. */
#define KILN_OPEN_NAMESPACES "__KILN_OPEN_NAMESPACES"

/* A kernel that stands in a function gets this namespace. In it, each name that the kernel must not
 * use is a namespace with one member, KILN_HIDDEN_NAME or, for a template's argument,
 * KILN_UNTOLD_NAME. */
#define KILN_LOCAL_NAMESPACE "__kiln_local"
#define KILN_HIDDEN_NAME "__kiln_hidden"
#define KILN_UNTOLD_NAME "__kiln_untold"

/* The body of a kernel that stands in a template is this function of this class template. */
#define KILN_TEMPLATE_BODY "__kiln_run"
#define KILN_TEMPLATE_CLASS "__kiln_template"

/* A caller may leave any pointer NULL. In a worker none is: strings are "" and lists are empty.
 *
 * A worker includes "prelude.h" and defines __KILN_WARP_SIZE before the source. It looks for a
 * quoted include in the including file's folder, and for every include in `headers`, then in
 * `include_dirs`, then among its built-in headers; never in the working directory. */
typedef struct kiln_jit_request {
    const char *name;   /* the source's file name in messages: any text, not a path to open */
    const char *folder; /* the source's own folder, absolute; "" if it has none */
    const char *source; /* text without a BOM, or any bytes; in a worker 8-aligned and NUL-ended */
    size_t source_size;
    const char *const *defines;      /* "NAME" or "NAME=VALUE" */
    const char *const *include_dirs; /* absolute */
    const char *const *options;
    const char *const *instances;
    const kiln_header *headers;
    const char *target;
    const char *variant; /* chosen by the back end; "" is the general build */
    unsigned warp_size;  /* 32 or 64 */
    bool no_contraction;
    bool wants_listings; /* see kiln_jit_reply_listing */
    unsigned host;       /* 0 for CUDA C, which is compiled as it is */
} kiln_jit_request;

void kiln_jit_request_encode(const kiln_jit_request *request, kiln_bytes *out);

/* The request points into `encoded`. Free it whether or not this succeeds. */
bool kiln_jit_request_decode(const kiln_bytes *encoded, kiln_jit_request *out);
void kiln_jit_request_free(kiln_jit_request *decoded);

/* Only the defines that the prelude reads are written before it, so that the others cannot rewrite
 * it. */
typedef enum kiln_jit_defines {
    KILN_DEFINES_ALL,
    KILN_DEFINES_BEFORE_PRELUDE,
    KILN_DEFINES_AFTER_PRELUDE,
} kiln_jit_defines;

/* Appends a #define line for each of these. */
void kiln_jit_request_write_defines(const kiln_jit_request *request, kiln_jit_defines which,
                                    kiln_bytes *out);
