/* What the back ends and their kernels both lay out. Compiled as C and as device code. */
#pragma once

/* An index kernel's hidden last parameter on a GPU. */
typedef struct __kiln_index_range {
    long start[3], extent[3];
    int starts_early; /* the kernel before this one may still be running */
} __kiln_index_range;

/* A variant's hidden parameter that says what to prefetch for the threads that start later. For
 * each sweep of its kernel: the address for thread 0, and the bytes from there to the end of that
 * allocation. */
enum { __KILN_MAX_SWEEPS = 6 };
typedef struct __kiln_ahead {
    int __is_on;
    struct {
        unsigned long __first, __room;
    } __of[__KILN_MAX_SWEEPS];
} __kiln_ahead;

enum { __KILN_MAX_VALUES = 8 };
enum {
    __KILN_VALUE_NONE,
    __KILN_VALUE_INT,
    __KILN_VALUE_LONG,
    __KILN_VALUE_UNSIGNED,
    __KILN_VALUE_DOUBLE,
    __KILN_VALUE_POINTER
};

/* What a raise tells besides its message. */
typedef struct __kiln_raise_facts {
    long index[3];
    unsigned kinds; /* four bits for each value, the first lowest */
    unsigned long values[__KILN_MAX_VALUES];
} __kiln_raise_facts;

/* One per GPU queue, in mapped host memory. The first thread to claim it writes it. */
typedef struct __kiln_raise_report {
    unsigned is_claimed, is_written;
    __kiln_raise_facts facts;
    char kernel[248], message[1024];
} __kiln_raise_report;

/* One per module that can raise: says which queue launched which kernel, and how. */
typedef struct __kiln_raise_link {
    __kiln_raise_report *report;
    long start[3], is_cooperative;
    char kernel[248];
} __kiln_raise_link;

#define __KILN_LINK_SYMBOL "_Z11__kiln_linkILi0EE" /* __kiln_link<0> */
