/* What the GPU back end and its kernels both lay out. Compiled as C and as device code. */
#pragma once

/* An index kernel's hidden last parameter. */
typedef struct __kiln_index_range {
    long start[3], extent[3];
} __kiln_index_range;

/* One per queue, in mapped host memory. The first thread to claim it writes it. */
typedef struct __kiln_raise_report {
    unsigned is_claimed, is_written;
    char kernel[248], message[1024];
} __kiln_raise_report;

/* One per module that can raise: says which queue launched which kernel. */
typedef struct __kiln_raise_link {
    __kiln_raise_report *report;
    char kernel[248];
} __kiln_raise_link;

#define __KILN_LINK_SYMBOL "_Z11__kiln_linkILi0EE" /* __kiln_link<0> */
