/* The frames on the socket between the library and a worker. */
#pragma once

#include <stdint.h>

enum {
    KILN_WORKER_SOCKET = 3, /* the worker's descriptor */
    /* Changes with the encoding of frames, requests or results. It is part of every cache key. */
    KILN_PROTOCOL_VERSION = 3,
    KILN_MAX_FRAME_BYTES = 1 << 30,
};

/* The header of the file that receives a worker's output. The worker is not the library's child, so
 * this is how the library learns its ID and its exit status. */
typedef struct kiln_worker_record {
    int32_t id;     /* of the process that compiles; 0 until there is one */
    int32_t status; /* as from waitpid, once it has ended */
} kiln_worker_record;

/* Precedes `size` bytes of an encoded request, or of a result's records. */
typedef struct kiln_frame {
    uint32_t version;
    uint32_t size;
    uint32_t seconds; /* in a request: when a worker whose library has gone should give up */
    uint32_t failed;  /* in a reply */
} kiln_frame;
