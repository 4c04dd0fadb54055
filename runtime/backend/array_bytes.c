#include "runtime/backend/backend.h"

_Thread_local const size_t *kiln_array_bytes;
