#pragma once

#include <err.h>
#include <kiln/kiln.h>

#define CHECK(call) ((call) ? errx(1, "%s", kiln_last_error()) : (void)0)
