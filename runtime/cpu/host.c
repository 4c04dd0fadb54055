#include "runtime/cpu/host.h"

#include "base/error.h"
#include "base/file.h"
#include "base/setting.h"
#include "jit/llvm/abi.h"
#include "runtime/cpu/memory.h"

#include <cpuid.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const levels[] = {"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"};
enum { LEVEL_COUNT = sizeof levels / sizeof *levels };

static int level_named(const char *name) {
    int level = LEVEL_COUNT - 1;
    while (level >= 0 && strcmp(name, levels[level]) != 0) level--;
    return level;
}

static kiln_status find_target(const char **target) {
    int best = __builtin_cpu_supports("x86-64-v4")   ? 3
               : __builtin_cpu_supports("x86-64-v3") ? 2
                                                     : !!__builtin_cpu_supports("x86-64-v2");
    const char *asked = kiln_setting("KILN_CPU_TARGET");
    int level = asked ? level_named(asked) : best;
    if (level < 0 || level > best)
        return kiln_fail(KILN_ERROR_ARGUMENT,
                         "KILN_CPU_TARGET is \"%s\"; this processor runs the levels from %s to %s",
                         asked, levels[0], levels[best]);
    *target = levels[level];
    return KILN_OK;
}

const char *kiln_cpu_resolve_target(const char *name) {
    const char *target = NULL;
    if (!strcmp(name, "cpu")) return find_target(&target) ? NULL : target;
    return level_named(name) < 0 ? NULL : levels[level_named(name)];
}

void kiln_cpu_brand(char name[49]) {
    unsigned words[13] = {0};
    for (size_t k = 0; k < 3; k++)
        __get_cpuid(0x80000002 + (unsigned)k, &words[4 * k], &words[4 * k + 1], &words[4 * k + 2],
                    &words[4 * k + 3]);
    const char *text = (const char *)words + strspn((const char *)words, " ");
    int length = (int)strlen(text);
    while (length && text[length - 1] == ' ') length--;
    snprintf(name, 49, "%.*s", length, text);
}

/* The tightest cpu.max from this process's cgroup up, in whole processors. */
static long quota_limit(long limit) {
    kiln_bytes groups = {0};
    kiln_file_read("/proc/self/cgroup", PATH_MAX, &groups);
    char *group = groups.data ? strstr(groups.data, "0::/") : NULL;
    if (group) group[strcspn(group, "\n")] = '\0';
    for (char *end = group ? group + strlen(group) : NULL; end; end = strrchr(group, '/')) {
        *end = '\0';
        kiln_bytes path = {0}, text = {0};
        kiln_bytes_printf(&path, "/sys/fs/cgroup%s/cpu.max", group + strlen("0::"));
        kiln_file_read(kiln_bytes_text(&path), 64, &text);
        char *rest;
        long quota = strtol(kiln_bytes_text(&text), &rest, 10), period = strtol(rest, NULL, 10);
        if (quota > 0 && period > 0 && (quota + period - 1) / period < limit)
            limit = (quota + period - 1) / period;
        kiln_bytes_free(&path);
        kiln_bytes_free(&text);
    }
    kiln_bytes_free(&groups);
    return limit;
}

static long ranks_on_node(void) {
    static const char *const names[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                        "SLURM_STEP_TASKS_PER_NODE"};
    for (size_t k = 0; k < sizeof names / sizeof *names; k++) {
        const char *text = getenv(names[k]);
        long count = text ? strtol(text, NULL, 10) : 0;
        if (count > 0) return count;
    }
    return 1;
}

static kiln_status count_threads(int *count) {
    uint64_t threads = 0;
    kiln_status status =
        kiln_setting_number("KILN_CPU_THREADS", "threads", 1, KILN_CPU_MAX_THREADS, &threads);
    if (!threads) {
        long online = sysconf(_SC_NPROCESSORS_ONLN);
        long share = quota_limit(online) / ranks_on_node();
        cpu_set_t allowed;
        if (!sched_getaffinity(0, sizeof allowed, &allowed) && CPU_COUNT(&allowed) < share)
            share = CPU_COUNT(&allowed);
        threads = share < 1                      ? 1
                  : share > KILN_CPU_MAX_THREADS ? KILN_CPU_MAX_THREADS
                                                 : (uint64_t)share;
    }
    *count = (int)threads;
    return status;
}

kiln_status kiln_cpu_describe(kiln_device_info *info) {
    *info = (kiln_device_info){.warp_size = 32,
                               .memory_bytes = kiln_cpu_memory_bytes(),
                               .alignment = KILN_CPU_ALIGNMENT,
                               .max_shared_bytes = 227 << 10,
                               .max_block_threads = KILN_CPU_MAX_BLOCK_THREADS,
                               .max_block = {1024, 1024, 64},
                               .max_grid = {INT32_MAX, 65535, 65535}};
    kiln_status status = find_target(&info->target);
    return status ? status : count_threads(&info->compute_units);
}

kiln_status kiln_cpu_debugging(kiln_debugging *out) {
    const char *text = kiln_setting("KILN_DEBUG");
    if (!text || !strcmp(text, "0"))
        *out = KILN_DEBUG_OFF;
    else if (!strcmp(text, "1") || !strcmp(text, "gdb"))
        *out = KILN_DEBUG_GDB;
    else if (!strcmp(text, "perf"))
        *out = KILN_DEBUG_PERF;
    else
        return kiln_fail(KILN_ERROR_ARGUMENT,
                         "KILN_DEBUG is \"%s\"; it can be 0, 1, \"gdb\" or \"perf\"", text);
    return KILN_OK;
}
