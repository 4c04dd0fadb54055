/* This process's share of the machine. */
#pragma once

#include <stdint.h>

/* As an MPI launcher or Slurm tells; 0 and 1 without one. */
unsigned long kiln_local_rank(void);
unsigned long kiln_local_ranks(void);

/* In the whole job; -1 without a launcher. */
long kiln_world_rank(void);

uint64_t kiln_host_total_bytes(void);

/* For the next two, `root` is where /proc and /sys are: "" outside tests. */

/* What could be had without swapping, within the cgroup's limit. */
uint64_t kiln_host_free_bytes(const char *root);

/* The processors that the cgroup's set and quota leave to all ranks together; at most `online`. */
long kiln_group_processors(const char *root, long online);
