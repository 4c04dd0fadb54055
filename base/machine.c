#include "base/machine.h"

#include "base/bytes.h"
#include "base/setting.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

static const char *first_setting(const char *const *names) {
    while (*names && !kiln_setting(*names)) names++;
    return *names ? kiln_setting(*names) : NULL;
}

static unsigned long first_number(const char *const *names) {
    const char *text = first_setting(names);
    return text ? strtoul(text, NULL, 10) : 0;
}

long kiln_world_rank(void) {
    const char *text = first_setting((const char *const[]){"OMPI_COMM_WORLD_RANK", "PMIX_RANK",
                                                           "PMI_RANK", "SLURM_PROCID", NULL});
    return text ? strtol(text, NULL, 10) : -1;
}

unsigned long kiln_local_rank(void) {
    return first_number((const char *const[]){"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                              "MV2_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID", NULL});
}

unsigned long kiln_local_ranks(void) {
    unsigned long count = first_number(
        (const char *const[]){"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                              "MV2_COMM_WORLD_LOCAL_SIZE", "SLURM_STEP_TASKS_PER_NODE", NULL});
    return count ? count : 1;
}

uint64_t kiln_host_total_bytes(void) {
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

/* Empty if it cannot be read. The kernel's files do not know their sizes. */
static kiln_bytes read_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    kiln_bytes text = {0};
    bool fits = snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX;
    FILE *file = fits ? fopen(path, "re") : NULL;
    if (!file) return text;
    char piece[BUFSIZ];
    while (!feof(file) && !ferror(file))
        kiln_bytes_add(&text, piece, fread(piece, 1, sizeof piece, file));
    fclose(file);
    return text;
}

/* The number after `label`, which may be ""; 0 if there is none, as for "max" and -1. */
static uint64_t number_in(const char *folder, const char *name, const char *label) {
    kiln_bytes text = read_in(folder, name);
    const char *at = strstr(kiln_bytes_text(&text), label);
    long long number = at ? strtoll(at + strlen(label), NULL, 10) : 0;
    kiln_bytes_free(&text);
    return number > 0 ? (uint64_t)number : 0;
}

/* The least that `limit_in` gives for a folder, from this process's cgroups up. Version 2 has one
 * line, "0::PATH", and version 1 has "N:CONTROLLERS:PATH" for each folder of controllers. */
static uint64_t tightest(const char *root, uint64_t (*limit_in)(const char *), uint64_t limit) {
    kiln_bytes groups = read_in(root, "proc/self/cgroup");
    for (char *rest = groups.data, *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        for (char *end = line ? line + strlen(line) : NULL; end; end = strrchr(line, '/')) {
            char folder[PATH_MAX];
            *end = '\0';
            snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root, controllers, line);
            uint64_t own = limit_in(folder);
            if (own < limit) limit = own;
        }
    }
    kiln_bytes_free(&groups);
    return limit;
}

/* Files that are only cached count as used, but would make way. */
static uint64_t bytes_left_in(const char *folder) {
    uint64_t limit =
        number_in(folder, "memory.max", "") + number_in(folder, "memory.limit_in_bytes", "");
    if (!limit) return UINT64_MAX;
    uint64_t used =
        number_in(folder, "memory.current", "") + number_in(folder, "memory.usage_in_bytes", "");
    /* In version 1 only the total includes the groups below. */
    uint64_t cached = number_in(folder, "memory.stat", "\ntotal_inactive_file ");
    if (!cached) cached = number_in(folder, "memory.stat", "\ninactive_file ");
    used = used > cached ? used - cached : 0;
    return limit > used ? limit - used : 0;
}

uint64_t kiln_host_free_bytes(const char *root) {
    return tightest(root, bytes_left_in, number_in(root, "proc/meminfo", "MemAvailable:") << 10);
}

/* "0-3,8" has 5. */
static uint64_t count_listed(const char *folder, const char *name) {
    kiln_bytes text = read_in(folder, name);
    uint64_t count = 0;
    for (char *rest = text.data, *item; (item = strsep(&rest, ","));) {
        char *end;
        uint64_t first = strtoull(item, &end, 10);
        if (end != item) count += *end == '-' ? strtoull(end + 1, NULL, 10) - first + 1 : 1;
    }
    kiln_bytes_free(&text);
    return count;
}

static uint64_t processors_in(const char *folder) {
    uint64_t listed = count_listed(folder, "cpuset.cpus.effective") +
                      count_listed(folder, "cpuset.effective_cpus");
    uint64_t quota = number_in(folder, "cpu.max", "") + number_in(folder, "cpu.cfs_quota_us", "");
    uint64_t period =
        number_in(folder, "cpu.max", " ") + number_in(folder, "cpu.cfs_period_us", "");
    uint64_t limit = quota && period ? howmany(quota, period) : UINT64_MAX;
    return listed && listed < limit ? listed : limit;
}

long kiln_group_processors(const char *root, long online) {
    return (long)tightest(root, processors_in, (uint64_t)online);
}
