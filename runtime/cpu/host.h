/* What this machine, and this process's share of it, can do. */
#pragma once

#include <kiln/kiln.h>

enum { KILN_CPU_MAX_THREADS = 1024 };

/* KILN_CPU_THREADS, or else what affinity, the cgroup's quota and the node's other ranks leave. */
kiln_status kiln_cpu_thread_count(int *count);

/* KILN_CPU_TARGET, or else the highest x86-64 level that this processor runs. */
kiln_status kiln_cpu_target(const char **target);

/* The level of this name, or this machine's for "cpu"; NULL for any other name. */
const char *kiln_cpu_resolve_target(const char *name);

void kiln_cpu_brand(char name[49]);
