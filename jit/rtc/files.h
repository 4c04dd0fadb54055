/* The compiler's view of the file system.
 *
 * NVRTC cannot list the headers that it read or looked for, so this executable defines the
 * functions of libc that it reads them with. They report each path on disk, and serve built-in and
 * in-memory headers from folders that exist only here. */
#pragma once

#include "jit/worker.h"

#define RTC_ROOT "/<kiln>/"
#define RTC_BUILTIN_FOLDER RTC_ROOT "built-in/"
#define RTC_MEMORY_FOLDER RTC_ROOT "memory/"
#define RTC_EMPTY_FOLDER RTC_ROOT "text"

/* Between the two calls each file is read once, so that all passes see the same bytes. */
void rtc_files_begin(const kiln_jit_request *request, kiln_jit_reply *reply);
void rtc_files_end(void);
