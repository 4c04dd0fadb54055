// row: Tiles wider
// refusal: tiles wider than a warp
#include <cooperative_groups.h>
__global__ void k() { cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block()).sync(); }
