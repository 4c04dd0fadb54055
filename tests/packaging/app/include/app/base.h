#pragma once

static inline int base(void) { return 1; }
