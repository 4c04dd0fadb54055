/* What a compiler answers: a list of records, which workers write and the cache stores as is. */
#pragma once

#include "base/bytes.h"
#include "base/hash.h"
#include "jit/wire/request.h"
#include "kernels/glue/kiln_gpu_abi.h"

#include <kiln/kiln.h>

/* A parameter, or a member of a struct parameter, as the kernel's code reads it. */
typedef struct kiln_jit_field {
    uint16_t param, offset, size;
} kiln_jit_field;

enum { KILN_MAX_FIELDS = 63 };

typedef struct kiln_jit_fields {
    unsigned count;
    kiln_jit_field of[KILN_MAX_FIELDS];
} kiln_jit_fields;

/* Returns the field's place in the list, or -1. */
int kiln_jit_field_find(const kiln_jit_fields *list, kiln_jit_field field);
/* The same, but adds the field if it is new and there is room. */
int kiln_jit_field_add(kiln_jit_fields *list, kiln_jit_field field);
/* Whether those bytes lie within a parameter, and have the size of a number. */
bool kiln_jit_field_fits(const kiln_param *param, int64_t offset, uint64_t size);

/* The memory that a kernel's code can reach, as far as its compiler could tell. */
typedef struct kiln_jit_reach {
    bool is_known;
    kiln_jit_fields pointers;
    uint64_t written;   /* a bit for each of those that it may write through */
    uint64_t records;   /* a bit for each through which one thread reads aligned pairs of items */
    uint64_t promised;  /* a bit for each that the kernel already reads as unchanging memory */
    uint64_t variables; /* a bit for each of the result's variables that it names */
    bool is_indirect;   /* it uses some other pointer, such as one from memory or from a number */
    bool writes_indirectly;
    bool synchronizes; /* its threads may pass data to each other: it has barriers or atomics */
    bool may_wait;     /* it may read what others write while it runs: it has fences, or polls */
} kiln_jit_reach;

/* In `written`: it may write a device variable, or give away the address of one. */
#define KILN_REACH_VARIABLES (UINT64_C(1) << KILN_MAX_FIELDS)

/* For a set of variables or parameters. The last ones share a bit. */
static inline uint64_t kiln_bit_of(size_t number) {
    return UINT64_C(1) << (number < 63 ? number : 63);
}

/* For a kernel that calls code which was not examined. */
void kiln_jit_reach_anything(kiln_jit_reach *reach);

/* An address that is linear in a thread's place: a sum of these terms, each with a factor. The last
 * four have one term for each axis. */
enum {
    KILN_TERM_ONE,
    KILN_TERM_THREAD,                       /* threadIdx */
    KILN_TERM_BLOCK = KILN_TERM_THREAD + 3, /* blockIdx */
    KILN_TERM_SIZE = KILN_TERM_BLOCK + 3,   /* blockDim */
    KILN_TERM_START = KILN_TERM_SIZE + 3,   /* blockIdx * blockDim */
    KILN_TERMS = KILN_TERM_START + 3
};

/* Memory that the threads of a launch read in their order. It is only a guess, for prefetches. */
typedef struct kiln_jit_sweep {
    uint64_t pointer; /* its place in the reach's list */
    int64_t bytes[KILN_TERMS];
} kiln_jit_sweep;

/* What the runtime needs to know of a kernel's code to choose its variants. */
typedef struct kiln_jit_outline {
    uint32_t length; /* in instructions; 0 if the compiler gave no outline */
    bool has_loop;
    /* Those that take part in an address, a divisor, a loop's bound or a test against a constant.
     */
    kiln_jit_fields integers;
    /* A bit for each of those that takes part in a shift's count, or in a divisor. They are set
     * only if the compiler gives a bad constant there another meaning than the device does. */
    uint64_t shift_counts, divisors;
    uint64_t loop_bounds; /* likewise, for those on which the end of a loop depends; on a GPU */
    uint64_t tables;     /* a bit for each struct parameter that it indexes with a varying number */
    uint32_t item_bytes; /* the sum, over its pointers, of the largest item that each moves */
    unsigned sweep_count;
    kiln_jit_sweep sweeps[__KILN_MAX_SWEEPS];
    bool reads_grid;      /* it uses gridDim, and a GPU would gain from knowing that */
    bool may_start_early; /* it waits for the kernel before it, by kiln_launch.h's instructions */
} kiln_jit_outline;

typedef struct kiln_jit_kernel {
    /* As users write it: "blur", "image::blur", or an instance exactly as the request spelt it.
     * Overloads share a name. */
    const char *name;
    const char *symbol;
    bool is_index; /* made by KILN_FOR: launched over indices, not blocks */
    const kiln_param *params;
    size_t param_count;
    bool may_have_others; /* its file may launch instances of its template that were not found */
    bool can_raise;       /* for a back end that has to prepare for it */
    kiln_jit_reach reach;
    kiln_jit_outline outline;
} kiln_jit_kernel;

/* The limits on a kernel's parameters. The first is NVIDIA's. */
enum {
    KILN_MAX_ARGUMENT_BYTES = 32764,
    KILN_MAX_AMD_ARGUMENT_BYTES = 4096,
    KILN_MAX_ARGUMENT_ALIGNMENT = 128,
};

/* parameters.c. Whether a launch can pass the kernel's parameters in `most_bytes`. If not, it
 * appends the reason to `why`. */
bool kiln_jit_params_fit(const kiln_jit_kernel *kernel, size_t most_bytes, kiln_bytes *why);

/* A __device__ or __constant__ variable of the user's. */
typedef struct kiln_jit_variable {
    const char *name, *symbol;
    size_t size;
    bool is_const;     /* its value may be compiled in, so the host must not write it */
    bool is_read_only; /* only the host can write it, as it is __constant__ */
    bool is_mutable;   /* the compiler has said that it is not const, and code may use it */
    /* The kind, size and type of the variable, or of its innermost items if it is an array. The
     * size is 0 and the type is "" or NULL where the compiler cannot tell. */
    kiln_param item;
} kiln_jit_variable;

/* A path on disk that the compiler looked at. */
typedef struct kiln_jit_file {
    const char *path;
    enum { KILN_FILE_READ, KILN_FILE_ABSENT, KILN_FILE_NO_FOLDER, KILN_FILE_TOOLKIT } state;
    kiln_hash contents;
} kiln_jit_file;

/* A readable form of the binary, for KILN_DUMP. */
typedef struct kiln_jit_listing {
    const char *suffix, *text;
    size_t size;
} kiln_jit_listing;

typedef struct kiln_jit_result {
    const char *binary; /* 8-aligned and NUL-ended */
    size_t binary_size;
    const char *log;
    kiln_jit_kernel *kernels;
    kiln_jit_variable *variables;
    kiln_jit_file *files;
    kiln_jit_listing *listings;
    kiln_param *params; /* of all kernels */
    size_t kernel_count, variable_count, file_count, listing_count;
    bool is_from_cache;
    kiln_bytes records; /* owns all that the fields above point to */
    kiln_bytes request; /* as encoded, for a back end that builds variants */
    /* For an entry of a project that has moved: where the files that it read are now. Each path
     * ends with a NUL. */
    kiln_bytes moved_paths;
} kiln_jit_result;

/* Takes `records` over, also when they are malformed or memory runs out. */
bool kiln_jit_result_decode(kiln_bytes *records, kiln_jit_result *out);
void kiln_jit_result_free(kiln_jit_result *result);

/* A reply that a worker is building. Every call copies what it is given. */
typedef struct kiln_jit_reply {
    kiln_bytes records;
    kiln_bytes log; /* append warnings and errors here */
} kiln_jit_reply;

/* Returns false for a failed build, with the reason in the reply's log. */
typedef bool kiln_jit_compile(const kiln_jit_request *request, kiln_jit_reply *reply);

void kiln_jit_reply_binary(kiln_jit_reply *reply, const void *data, size_t size);
void kiln_jit_reply_kernel(kiln_jit_reply *reply, const kiln_jit_kernel *kernel);
/* Sets the reach and the outline of the kernels with the same symbol that were added earlier. */
void kiln_jit_reply_reach(kiln_jit_reply *reply, const kiln_jit_kernel *kernel);
/* Sets `may_have_others` of the kernels with this name that were added earlier. */
void kiln_jit_reply_others(kiln_jit_reply *reply, const char *name);
void kiln_jit_reply_variable(kiln_jit_reply *reply, const kiln_jit_variable *variable);

/* For a request that wants listings. `suffix` names the file: "ll", "ptx". */
void kiln_jit_reply_listing(kiln_jit_reply *reply, const char *suffix, const void *data,
                            size_t size);

/* A cached result is used only while these still hold, so report every path on disk that the
 * compiler tried, and no built-in or in-memory header. A path is absolute, and one that was reached
 * through a folder of the request starts with that folder as the request spells it.
 *   read:      `data` is the very bytes that the compiler got, not a second read of the file.
 *   absent:    no regular file was there.
 *   no_folder: no folder was there, so the compiler tried nothing below it.
 *   toolkit:   the compiler used its argument, the folder of NVIDIA's headers; "" if it had none.
 */
void kiln_jit_reply_read(kiln_jit_reply *reply, const char *path, const void *data, size_t size);
void kiln_jit_reply_absent(kiln_jit_reply *reply, const char *path);
void kiln_jit_reply_no_folder(kiln_jit_reply *reply, const char *path);
void kiln_jit_reply_toolkit(kiln_jit_reply *reply, const char *path);

/* Adds the log to the records. */
void kiln_jit_reply_finish(kiln_jit_reply *reply);
