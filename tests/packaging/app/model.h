#pragma once
#include <app/base.h>

static inline int model(void) { return base() + 9; }
