#include "tools/kiln/commands.h"

#include <argp.h>
#include <inttypes.h>
#include <kiln/kiln.h>
#include <stdio.h>
#include <stdlib.h>

static void print_device(const kiln_device_info *device) {
    const int64_t *block = device->max_block, *grid = device->max_grid;
    printf("%s: %s\n", device->selector, device->name);
    printf("  target         %.60s\n", device->target);
    printf("  compute units  %d, with warps of %d\n", device->compute_units, device->warp_size);
    printf("  memory         %.1f GiB, and %zu KiB shared per block\n",
           (double)device->memory_bytes / (1 << 30), device->max_shared_bytes >> 10);
    printf("  largest block  %" PRId64 " x %" PRId64 " x %" PRId64 ", %" PRId64 " threads in all\n",
           block[0], block[1], block[2], device->max_block_threads);
    printf("  largest grid   %" PRId64 " x %" PRId64 " x %" PRId64 "\n", grid[0], grid[1], grid[2]);
}

int command_info(int argc, char **argv) {
    static const struct argp parser = {
        .doc = "Lists each device and, for each back end that is missing, the reason and the paths "
               "tried."};
    argp_parse(&parser, argc, argv, 0, NULL, NULL);
    for (size_t i = 0; i < kiln_device_count(); i++)
        print_device(kiln_device_describe(kiln_device_at(i)));
    for (size_t i = 0; kiln_backend_name(i); i++)
        if (kiln_backend_check(kiln_backend_name(i)))
            printf("%s is unavailable: %s\n", kiln_backend_name(i), kiln_last_error());
    puts("hip is unavailable: this version of Kiln has no back end for AMD GPUs");
    return EXIT_SUCCESS;
}
