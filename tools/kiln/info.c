#include "tools/kiln/commands.h"
#include "tools/kiln/json.h"

#include <argp.h>
#include <kiln/kiln.h>
#include <stdio.h>
#include <stdlib.h>

static json_t *describe_axes(const int64_t axes[3]) {
    return json_pack("[III]", (json_int_t)axes[0], (json_int_t)axes[1], (json_int_t)axes[2]);
}

/* The keys are the fields of kiln_device_info. */
static json_t *describe_device(const kiln_device_info *device) {
    json_t *object = json_object();
#define SET(field, make) json_object_set_new(object, #field, make(device->field))
#define TEXT(field) json_of_text((field) ? (field) : "")
#define NUMBER(field) json_integer((json_int_t)(field))
    bool failed =
        SET(selector, TEXT) || SET(backend, TEXT) || SET(name, TEXT) || SET(target, TEXT) ||
        SET(is_gpu, json_boolean) || SET(compute_units, NUMBER) || SET(warp_size, NUMBER) ||
        SET(memory_bytes, NUMBER) || SET(alignment, NUMBER) || SET(max_shared_bytes, NUMBER) ||
        SET(max_block_threads, NUMBER) || SET(max_block, describe_axes) ||
        SET(max_grid, describe_axes) || SET(max_allocation_bytes, NUMBER) ||
        SET(max_host_allocation_bytes, NUMBER) || SET(clock_khz, NUMBER) ||
        SET(memory_clock_khz, NUMBER) || SET(memory_bus_bits, NUMBER) || SET(l2_bytes, NUMBER) ||
        SET(constant_bytes, NUMBER) || SET(unit_shared_bytes, NUMBER) ||
        SET(unit_threads, NUMBER) || SET(unit_registers, NUMBER) || SET(block_registers, NUMBER) ||
        SET(copy_engines, NUMBER) || SET(has_concurrent_kernels, json_boolean) ||
        SET(maps_host_memory, json_boolean) || SET(has_ecc, json_boolean) ||
        SET(pci_address, TEXT) || SET(uuid, TEXT);
    if (failed) json_decref(object);
    return failed ? NULL : object;
}

static json_t *describe_backend(const char *name) {
    bool is_available = !kiln_backend_check(name);
    return json_pack("{s:s, s:b, s:o}", "name", name, "available", is_available, "reason",
                     is_available ? json_null() : json_of_text(kiln_last_error()));
}

static void print_as_json(void) {
    json_t *devices = json_array(), *backends = json_array();
    for (size_t i = 0; i < kiln_device_count(); i++)
        json_add(devices, describe_device(kiln_device_describe(kiln_device_at(i))));
    for (size_t i = 0; kiln_backend_name(i); i++)
        json_add(backends, describe_backend(kiln_backend_name(i)));
    json_print(json_pack("{s:i, s:s, s:o, s:o}", "version", 1, "kiln", kiln_version(), "devices",
                         devices, "backends", backends));
}

static void print_as_text(void) {
    for (size_t i = 0; i < kiln_device_count(); i++) kiln_device_print(kiln_device_at(i), stdout);
    for (size_t i = 0; kiln_backend_name(i); i++)
        if (kiln_backend_check(kiln_backend_name(i)))
            printf("%s is unavailable: %s\n", kiln_backend_name(i), kiln_last_error());
}

int command_info(int argc, char **argv) {
    static const struct argp parser = {
        .children = json_option,
        .doc = "Lists each device and, for each back end that is missing, the reason and the paths "
               "tried.\vExample: kiln info --json | jq -r '.devices[].target'"};
    bool as_json = false;
    argp_parse(&parser, argc, argv, 0, NULL, &as_json);
    (as_json ? print_as_json : print_as_text)();
    return EXIT_SUCCESS;
}
