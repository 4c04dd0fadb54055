#include "model.h"

KILN_INCLUDE("model.h")
