/* Of this header, kernels can use only the types. */
#pragma once

typedef long ssize_t, off_t;
