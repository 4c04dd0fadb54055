#include "runtime/device.h"

#include "base/error.h"
#include "base/setting.h"
#include "jit/jit.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The outcome of a search that runs once. */
typedef struct search {
    bool is_done;
    kiln_status status;
    char *error;
} search;

typedef struct backend_state {
    const kiln_backend *backend;
    search for_devices, for_compiler;
    kiln_device *devices;
    size_t device_count;
    bool is_present, has_warned;
    kiln_compiler compiler;
} backend_state;

#ifdef KILN_HAS_CPU
#define HOST_BACKENDS &kiln_cpu_backend, &kiln_check_backend
#else
static kiln_status find_no_compiler(kiln_compiler *out) {
    (void)out;
    return kiln_fail(KILN_ERROR_DEVICE, "this Kiln was built without LLVM, so it is for GPUs only");
}

static kiln_status find_no_device(kiln_device **devices, size_t *count, bool *present) {
    *devices = NULL, *count = 0, *present = false;
    return find_no_compiler(NULL);
}

static const char *resolve_cpu(const char *name) { return strcmp(name, "cpu") ? NULL : name; }

static const kiln_backend absent_cpu = {.name = "cpu",
                                        .discover = find_no_device,
                                        .find_compiler = find_no_compiler,
                                        .resolve_target = resolve_cpu};
static const kiln_backend absent_check = {.name = "check",
                                          .discover = find_no_device,
                                          .find_compiler = find_no_compiler,
                                          .resolve_target = resolve_cpu};
#define HOST_BACKENDS &absent_cpu, &absent_check
#endif

/* In order of preference; the GPUs, the CPU, and the checker, which is used only by name. */
static const kiln_backend *const backends[] = {&kiln_cuda_backend, &kiln_hip_backend,
                                               HOST_BACKENDS};
enum { BACKEND_COUNT = sizeof backends / sizeof *backends, CPU = BACKEND_COUNT - 2 };

/* A state changes only under `lock`, and a finished search never changes again. */
static backend_state states[BACKEND_COUNT];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static kiln_status search_once(size_t index, search *result, kiln_status (*run)(backend_state *)) {
    pthread_mutex_lock(&lock);
    if (!result->is_done) {
        states[index].backend = backends[index];
        result->status = run(&states[index]);
        if (result->status) result->error = strdup(kiln_last_error());
        result->is_done = true;
    }
    pthread_mutex_unlock(&lock);
    if (!result->status) return KILN_OK;
    return kiln_fail(result->status, "%s", result->error ? result->error : "out of host memory");
}

static kiln_status search_devices(backend_state *state) {
    kiln_status status =
        state->backend->discover(&state->devices, &state->device_count, &state->is_present);
    if (status) state->device_count = 0;
    for (size_t i = 0; i < state->device_count; i++) {
        kiln_device *device = &state->devices[i];
        snprintf(device->selector, sizeof device->selector, "%s:%u", state->backend->name,
                 (unsigned)i);
        device->backend = state->backend;
        device->info.backend = state->backend->name;
        device->info.selector = device->selector;
    }
    return status;
}

static kiln_status search_compiler(backend_state *state) {
    return state->backend->find_compiler(&state->compiler);
}

static kiln_status discover(size_t index) {
    return search_once(index, &states[index].for_devices, search_devices);
}

static kiln_status find_compiler(size_t index) {
    return search_once(index, &states[index].for_compiler, search_compiler);
}

static kiln_status check(size_t index) {
    kiln_status status = discover(index);
    return status ? status : find_compiler(index);
}

/* BACKEND_COUNT if there is none of that name. */
static size_t find_backend(const char *name, size_t length) {
    size_t i = 0;
    while (i < BACKEND_COUNT &&
           (strncmp(backends[i]->name, name, length) != 0 || backends[i]->name[length]))
        i++;
    return i;
}

const char *kiln_backend_name(size_t index) {
    return index < BACKEND_COUNT ? backends[index]->name : NULL;
}

kiln_status kiln_backend_check(const char *name) {
    if (!name) return kiln_null(name);
    size_t index = find_backend(name, strlen(name));
    if (index == BACKEND_COUNT)
        return kiln_fail(KILN_ERROR_DEVICE, "Kiln has no back end \"%s\"", name);
    return check(index);
}

kiln_status kiln_backend_compiler(const kiln_backend *backend, const kiln_compiler **out) {
    size_t index = 0;
    while (index < BACKEND_COUNT - 1 && backends[index] != backend) index++;
    *out = &states[index].compiler;
    return find_compiler(index);
}

kiln_status kiln_backend_for_target(const char *name, const kiln_backend **backend,
                                    const char **target) {
    for (size_t i = 0; i < BACKEND_COUNT; i++) {
        *backend = backends[i];
        *target = backends[i]->resolve_target(name);
        if (*target) return KILN_OK;
    }
    return kiln_fail(KILN_ERROR_ARGUMENT,
                     "unknown target \"%s\": use cpu, or a GPU such as sm_90 or gfx942", name);
}

kiln_device *kiln_device_at(size_t index) {
    for (size_t i = 0; i <= CPU; i++) {
        if (discover(i)) continue;
        if (index < states[i].device_count) return &states[i].devices[index];
        index -= states[i].device_count;
    }
    return NULL;
}

size_t kiln_device_count(void) {
    size_t count = 0;
    while (kiln_device_at(count)) count++;
    return count;
}

const kiln_device_info *kiln_device_describe(const kiln_device *device) {
    return device ? &device->info : NULL;
}

static kiln_device *device_for_this_rank(size_t index) {
    static const char *const ranks[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                        "MV2_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID"};
    const char *rank = NULL;
    for (size_t i = 0; !rank && i < sizeof ranks / sizeof *ranks; i++)
        rank = kiln_setting(ranks[i]);
    return &states[index].devices[rank ? strtoul(rank, NULL, 10) % states[index].device_count : 0];
}

static void warn_if_present(size_t index) {
    backend_state *state = &states[index];
    pthread_mutex_lock(&lock);
    bool should_warn = (state->is_present || state->device_count) && !state->has_warned;
    state->has_warned = true;
    pthread_mutex_unlock(&lock);
    if (should_warn)
        kiln_warn("the %s GPU here is not used: %s", backends[index]->name, kiln_last_error());
}

/* The first back end that can run kernels, and compile them unless they are prebuilt. */
static kiln_device *select_best(bool allow_cpu) {
    for (size_t i = 0; i < CPU; i++) {
        if (!(kiln_jit_expects_prebuilt() ? discover(i) : check(i))) return device_for_this_rank(i);
        if (allow_cpu) warn_if_present(i);
    }
    return allow_cpu && !discover(CPU) ? states[CPU].devices : NULL;
}

static kiln_device *select_named(const char *selector) {
    size_t length = strcspn(selector, ":"), index = find_backend(selector, length);
    if (index == BACKEND_COUNT || discover(index) || !states[index].devices) return NULL;
    if (!selector[length]) return device_for_this_rank(index);
    for (size_t i = 0; i < states[index].device_count; i++)
        if (!strcmp(states[index].devices[i].selector, selector)) return &states[index].devices[i];
    return NULL;
}

static kiln_status fail_with_choices(const char *selector, bool is_from_environment) {
    kiln_bytes choices = {0};
    for (size_t i = 0; i < BACKEND_COUNT; i++) {
        if (check(i))
            kiln_bytes_printf(&choices, "\n  %s is unavailable: %s", backends[i]->name,
                              kiln_last_error());
        for (size_t k = 0; k < states[i].device_count; k++)
            kiln_bytes_printf(&choices, "\n  %s is %s", states[i].devices[k].selector,
                              states[i].devices[k].info.name);
    }
    if (selector) {
        kiln_set_error("no device \"%s\"%s. On this machine:%s", selector,
                       is_from_environment ? " (from KILN_DEVICE)" : "", kiln_bytes_text(&choices));
    } else {
        kiln_set_error("no usable device. On this machine:%s", kiln_bytes_text(&choices));
    }
    kiln_bytes_free(&choices);
    return KILN_ERROR_DEVICE;
}

kiln_status kiln_device_select(const char *selector, kiln_device **out) {
    const char *from_environment = kiln_setting("KILN_DEVICE");
    if (!selector || !*selector || (from_environment && !strcmp(from_environment, "check")))
        selector = from_environment;
    *out =
        selector && strcmp(selector, "gpu") != 0 ? select_named(selector) : select_best(!selector);
    return *out ? KILN_OK : fail_with_choices(selector, selector == from_environment);
}
