/* What a kernel that was compiled for the `check` device adds to abi.h. */
#pragma once

#include "abi.h"

#define KILN_CHECK_SITES_SYMBOL "kiln_check_sites"

typedef enum {
    KILN_CHECK_READ,
    KILN_CHECK_WRITE,
    KILN_CHECK_COPY_FROM,  /* a read of a whole struct, which may have holes */
    KILN_CHECK_RETRY_READ, /* a plain read that starts a compare-and-swap loop, or spares an atomic
                            */
    KILN_CHECK_VOLATILE_READ,
    KILN_CHECK_VOLATILE_WRITE,
    KILN_CHECK_ATOMIC_READ,
    KILN_CHECK_ATOMIC_WRITE,
    KILN_CHECK_ATOMIC_UPDATE,
    KILN_CHECK_BLOCK_FENCE,
    KILN_CHECK_DEVICE_FENCE,
    KILN_CHECK_BARRIER,
    KILN_CHECK_WARP_CALL,
    KILN_CHECK_SHUFFLE,
    KILN_CHECK_RETURN, /* a `return` statement of the kernel itself */
} kiln_check_action;

/* A place in the code. */
typedef struct {
    const char *file;
    const char *text;      /* the source line, or a long line's statement */
    const char *statement; /* finds the real line where a macro has joined many */
    uint64_t line, action, alignment;
} kiln_check_site;

typedef struct {
    uint64_t count;
    const kiln_check_site *sites;
} kiln_check_site_table;

typedef enum {
    KILN_CHECK_PARAMETER,
    KILN_CHECK_CONST_PARAMETER,
    KILN_CHECK_PRIVATE,
    KILN_CHECK_SHARED,
    KILN_CHECK_DYNAMIC_SHARED,
    KILN_CHECK_VARIABLE,
    KILN_CHECK_CONSTANT,
} kiln_check_origin_kind;

/* What a pointer was derived from. Parameters and dynamic shared memory have no size here. */
typedef struct {
    const char *name;
    uint64_t kind, bytes;
} kiln_check_origin;

/* Comes before each access, and returns the address to use in its place. `address` was derived from
 * `base`; `origin` is NULL if that came from memory or a call. */
void *kiln_check_access(kiln_cpu_thread *self, uint32_t site, void *address, uint64_t bytes,
                        const void *base, const kiln_check_origin *origin);

/* Comes before each of the other actions. */
void kiln_check_step(kiln_cpu_thread *self, uint32_t site, uint64_t mask, uint32_t from_lane);
