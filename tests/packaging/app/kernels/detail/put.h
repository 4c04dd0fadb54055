#pragma once
#include "../../include/app/base.h"
#include <stdint.h>

static inline void put(int32_t *y) { y[0] = base() + 29; }
