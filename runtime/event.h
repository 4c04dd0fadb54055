#pragma once

#include "runtime/holding.h"

struct kiln_event {
    kiln_context *context;
    void *native;
    kiln_holding holding;
};
