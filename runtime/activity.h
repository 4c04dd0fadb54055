/* The one place that hears of all that the runtime does. With nobody listening, a report costs one
 * load and one branch. */
#pragma once

#include <kiln/kiln.h>
#include <stdatomic.h>

/* It is reported on the thread that made the call, without the context's lock. */
typedef struct kiln_activity {
    enum {
        KILN_DEVICE_FOUND,   /* device */
        KILN_CONTEXT_OPENED, /* context, device */
        KILN_BUILD_ENDED,    /* context, name, seconds, is_hit; also if it failed, with status */
        KILN_ALLOCATED,      /* context, pointer, bytes, kind, is_hit */
        KILN_FREED,          /* the same, less is_hit */
        KILN_COMMAND_BEGINS, /* context, queue, lane, command: the back end is about to get it */
        KILN_COMMAND_QUEUED, /* the same, with status */
        KILN_RANGE_BEGINS,   /* name */
        KILN_RANGE_ENDS,
    } type;
    const kiln_device *device;
    kiln_context *context;
    const kiln_queue *queue;
    struct kiln_lane *lane;
    const struct kiln_command *command;
    const char *name;
    const void *pointer;
    size_t bytes;
    kiln_memory_kind kind;
    bool is_hit;
    double seconds;
    kiln_status status;
} kiln_activity;

enum { KILN_LISTENER_LOG = 1, KILN_LISTENER_TIMELINE = 2, KILN_LISTENER_PROFILE = 4 };
extern __attribute__((visibility("hidden"))) atomic_uint kiln_listeners;

/* Reads the settings that turn listeners on. */
kiln_status kiln_listeners_configure(void);

void kiln_activity_report(const kiln_activity *activity);
#define KILN_REPORT(...)                                                                           \
    (kiln_listeners ? kiln_activity_report(&(kiln_activity){__VA_ARGS__}) : (void)0)
