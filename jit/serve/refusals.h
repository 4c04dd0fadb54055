/* Names the features behind the errors that Clang words in its own terms. */
#pragma once

#include "base/bytes.h"

/* Appends a note to a failed build's log for each such feature. */
void kiln_name_refusals(kiln_bytes *log);
