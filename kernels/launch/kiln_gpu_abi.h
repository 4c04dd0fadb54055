/* What the GPU back end and its kernels both lay out. Compiled as C and as device code. */
#pragma once

/* An index kernel's hidden last parameter. */
typedef struct __kiln_index_range {
    long start[3], extent[3];
} __kiln_index_range;

/* One per queue, in mapped host memory. */
typedef struct __kiln_raise_report {
    unsigned is_raised;
    unsigned kernel; /* the link's number */
    char message[1016];
} __kiln_raise_report;

/* One per module that can raise: leads to the queue that launched it. */
typedef struct __kiln_raise_link {
    __kiln_raise_report *report;
    unsigned *claim; /* in device memory: the first thread to set it writes the report */
    unsigned kernel;
} __kiln_raise_link;
