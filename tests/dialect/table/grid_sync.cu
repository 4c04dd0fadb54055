// row: Grid-wide
#include <cooperative_groups.h>
__global__ void k() { cooperative_groups::this_grid().sync(); }
