#pragma once

static inline int answer_from_header(void) { return 40; }
