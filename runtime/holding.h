/* Something of the back end's that a user's object holds, and that a reset must give back. */
#pragma once

#include <kiln/kiln.h>
#include <sys/queue.h>

/* It starts as {0}. */
typedef struct kiln_holding {
    void (*give_back)(kiln_context *context, void *object);
    void *object;
    LIST_ENTRY(kiln_holding) link;
} kiln_holding;

void kiln_holding_start(kiln_context *context, kiln_holding *holding,
                        void (*give_back)(kiln_context *context, void *object), void *object);

/* Calls `give_back`, unless the holding never started or has ended. */
void kiln_holding_end(kiln_context *context, kiln_holding *holding);
