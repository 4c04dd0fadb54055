// row: Thread block clusters
// refusal: clusters
#include <cooperative_groups.h>
__global__ void k() { cooperative_groups::this_cluster().sync(); }
