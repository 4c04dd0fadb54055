/* An out-of-order queue. It spreads commands over lanes, and makes a lane follow another only where
 * their commands conflict over a block. */
#pragma once

#include "runtime/command.h"

typedef struct kiln_scheduler kiln_scheduler;

kiln_status kiln_scheduler_create(kiln_queue *queue, kiln_scheduler **out);
/* After a wait. */
void kiln_scheduler_destroy(kiln_scheduler *scheduler);

kiln_status kiln_scheduler_submit(kiln_scheduler *scheduler, const kiln_command *command);
kiln_status kiln_scheduler_wait(kiln_scheduler *scheduler);
kiln_status kiln_scheduler_poll(kiln_scheduler *scheduler, bool *done);
