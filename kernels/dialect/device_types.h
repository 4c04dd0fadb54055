/* What this CUDA header offers to kernels is built in. */
#pragma once
