#include "jit/wire/result.h"

#include <stdlib.h>
#include <string.h>

/* A record is its tag and then its fields. PARAM records belong to the KERNEL before them. */
enum { BINARY = 1, LOG, KERNEL, PARAM, VARIABLE, DISK_FILE, LISTING, REACH, OTHERS };

void kiln_jit_reply_binary(kiln_jit_reply *reply, const void *data, size_t size) {
    kiln_put_number(&reply->records, BINARY);
    kiln_put_blob(&reply->records, data, size);
}

static void put_param(kiln_bytes *out, const kiln_param *param) {
    kiln_put_number(out, PARAM);
    kiln_put_number(out, param->kind);
    kiln_put_number(out, param->size);
    kiln_put_number(out, param->alignment);
    kiln_put_string(out, param->type);
    kiln_put_string(out, param->name);
    kiln_put_number(out, param->pointee_kind);
    kiln_put_number(out, param->pointee_size);
    kiln_put_number(out, param->pointee_const);
}

void kiln_jit_reply_kernel(kiln_jit_reply *reply, const kiln_jit_kernel *kernel) {
    kiln_put_number(&reply->records, KERNEL);
    kiln_put_string(&reply->records, kernel->name);
    kiln_put_string(&reply->records, kernel->symbol);
    kiln_put_number(&reply->records, kernel->is_index);
    kiln_put_number(&reply->records, kernel->can_raise);
    for (size_t i = 0; i < kernel->param_count; i++) put_param(&reply->records, &kernel->params[i]);
    if (kernel->reach.is_known || kernel->outline.length) kiln_jit_reply_reach(reply, kernel);
}

static void put_fields(kiln_bytes *out, const kiln_jit_fields *list) {
    kiln_put_blob(out, list->of, list->count * sizeof *list->of);
}

void kiln_jit_reply_reach(kiln_jit_reply *reply, const kiln_jit_kernel *kernel) {
    const kiln_jit_reach *reach = &kernel->reach;
    const kiln_jit_outline *outline = &kernel->outline;
    kiln_bytes *out = &reply->records;
    kiln_put_number(out, REACH);
    kiln_put_string(out, kernel->symbol);
    kiln_put_number(out, reach->is_known);
    put_fields(out, &reach->pointers);
    kiln_put_number(out, reach->written);
    kiln_put_number(out, reach->records);
    kiln_put_number(out, reach->promised);
    kiln_put_number(out, reach->variables);
    kiln_put_number(out, reach->is_indirect);
    kiln_put_number(out, reach->writes_indirectly);
    kiln_put_number(out, reach->synchronizes);
    kiln_put_number(out, reach->may_wait);
    kiln_put_number(out, outline->length);
    kiln_put_number(out, outline->has_loop);
    put_fields(out, &outline->integers);
    kiln_put_number(out, outline->shift_counts);
    kiln_put_number(out, outline->divisors);
    kiln_put_number(out, outline->loop_bounds);
    kiln_put_number(out, outline->tables);
    kiln_put_number(out, outline->item_bytes);
    kiln_put_blob(out, outline->sweeps, outline->sweep_count * sizeof *outline->sweeps);
    kiln_put_number(out, outline->reads_grid);
    kiln_put_number(out, outline->may_start_early);
}

void kiln_jit_reply_others(kiln_jit_reply *reply, const char *name) {
    kiln_put_number(&reply->records, OTHERS);
    kiln_put_string(&reply->records, name);
}

void kiln_jit_reply_variable(kiln_jit_reply *reply, const kiln_jit_variable *variable) {
    kiln_put_number(&reply->records, VARIABLE);
    kiln_put_string(&reply->records, variable->name);
    kiln_put_string(&reply->records, variable->symbol);
    kiln_put_number(&reply->records, variable->size);
    kiln_put_number(&reply->records, variable->is_const);
    kiln_put_number(&reply->records, variable->is_read_only);
    kiln_put_number(&reply->records, variable->is_mutable);
    kiln_put_number(&reply->records, variable->item.kind);
    kiln_put_number(&reply->records, variable->item.size);
    kiln_put_string(&reply->records, variable->item.type);
}

void kiln_jit_reply_listing(kiln_jit_reply *reply, const char *suffix, const void *data,
                            size_t size) {
    kiln_put_number(&reply->records, LISTING);
    kiln_put_string(&reply->records, suffix);
    kiln_put_blob(&reply->records, data, size);
}

static void put_file(kiln_jit_reply *reply, kiln_jit_file file) {
    kiln_put_number(&reply->records, DISK_FILE);
    kiln_put_string(&reply->records, file.path);
    kiln_put_number(&reply->records, file.state);
    kiln_put_number(&reply->records, file.contents.low64);
    kiln_put_number(&reply->records, file.contents.high64);
}

void kiln_jit_reply_read(kiln_jit_reply *reply, const char *path, const void *data, size_t size) {
    put_file(reply, (kiln_jit_file){path, KILN_FILE_READ, kiln_hash_bytes(data, size)});
}

void kiln_jit_reply_absent(kiln_jit_reply *reply, const char *path) {
    put_file(reply, (kiln_jit_file){.path = path, .state = KILN_FILE_ABSENT});
}

void kiln_jit_reply_no_folder(kiln_jit_reply *reply, const char *path) {
    put_file(reply, (kiln_jit_file){.path = path, .state = KILN_FILE_NO_FOLDER});
}

void kiln_jit_reply_toolkit(kiln_jit_reply *reply, const char *path) {
    put_file(reply, (kiln_jit_file){.path = path, .state = KILN_FILE_TOOLKIT});
}

void kiln_jit_reply_finish(kiln_jit_reply *reply) {
    kiln_put_number(&reply->records, LOG);
    kiln_put_string(&reply->records, reply->log.data);
    kiln_bytes_free(&reply->log);
}

static uint64_t get_at_most(kiln_reader *reader, uint64_t most) {
    uint64_t number = kiln_get_number(reader);
    if (number > most) reader->failed = true;
    return reader->failed ? 0 : number;
}

static void get_kernel(kiln_reader *reader, kiln_bytes *kernels) {
    kiln_jit_kernel kernel = {0};
    kernel.name = kiln_get_string(reader);
    kernel.symbol = kiln_get_string(reader);
    kernel.is_index = kiln_get_number(reader);
    kernel.can_raise = kiln_get_number(reader);
    kiln_bytes_add(kernels, &kernel, sizeof kernel);
}

/* Returns how many there were. */
static unsigned get_items(kiln_reader *reader, void *items, size_t item_size, size_t most) {
    size_t size = 0;
    const char *blob = kiln_get_blob(reader, &size);
    if (size > most * item_size || size % item_size) reader->failed = true;
    if (reader->failed) return 0;
    memcpy(items, blob, size);
    return (unsigned)(size / item_size);
}

static void get_fields(kiln_reader *reader, kiln_jit_fields *list) {
    list->count = get_items(reader, list->of, sizeof *list->of, KILN_MAX_FIELDS);
}

static void get_reach(kiln_reader *reader, const kiln_bytes *kernels) {
    const char *symbol = kiln_get_string(reader);
    kiln_jit_reach reach = {0};
    kiln_jit_outline outline = {0};
    reach.is_known = kiln_get_number(reader);
    get_fields(reader, &reach.pointers);
    reach.written = kiln_get_number(reader);
    reach.records = kiln_get_number(reader);
    reach.promised = kiln_get_number(reader);
    reach.variables = kiln_get_number(reader);
    reach.is_indirect = kiln_get_number(reader);
    reach.writes_indirectly = kiln_get_number(reader);
    reach.synchronizes = kiln_get_number(reader);
    reach.may_wait = kiln_get_number(reader);
    outline.length = (uint32_t)kiln_get_number(reader);
    outline.has_loop = kiln_get_number(reader);
    get_fields(reader, &outline.integers);
    outline.shift_counts = kiln_get_number(reader);
    outline.divisors = kiln_get_number(reader);
    outline.loop_bounds = kiln_get_number(reader);
    outline.tables = kiln_get_number(reader);
    outline.item_bytes = (uint32_t)kiln_get_number(reader);
    outline.sweep_count =
        get_items(reader, outline.sweeps, sizeof *outline.sweeps, __KILN_MAX_SWEEPS);
    for (unsigned k = 0; k < outline.sweep_count; k++)
        reader->failed |= outline.sweeps[k].pointer >= reach.pointers.count;
    outline.reads_grid = kiln_get_number(reader);
    outline.may_start_early = kiln_get_number(reader);
    kiln_jit_kernel *list = (kiln_jit_kernel *)kernels->data;
    for (size_t i = 0; i < kernels->size / sizeof *list; i++)
        if (!strcmp(list[i].symbol, symbol)) list[i].reach = reach, list[i].outline = outline;
}

static void get_others(kiln_reader *reader, const kiln_bytes *kernels) {
    const char *name = kiln_get_string(reader);
    kiln_jit_kernel *list = (kiln_jit_kernel *)kernels->data;
    for (size_t i = 0; i < kernels->size / sizeof *list; i++)
        list[i].may_have_others |= !strcmp(list[i].name, name);
}

static void get_param(kiln_reader *reader, kiln_bytes *kernels, kiln_bytes *params) {
    kiln_param param;
    param.kind = (kiln_kind)get_at_most(reader, KILN_KIND_STRUCT);
    param.size = get_at_most(reader, UINT32_MAX);
    param.alignment = get_at_most(reader, UINT32_MAX);
    param.type = kiln_get_string(reader);
    param.name = kiln_get_string(reader);
    param.pointee_kind = (kiln_kind)get_at_most(reader, KILN_KIND_STRUCT);
    param.pointee_size = kiln_get_number(reader);
    param.pointee_const = kiln_get_number(reader);
    if (!kernels->size || __builtin_popcountl(param.alignment) != 1) reader->failed = true;
    if (reader->failed) return;
    ((kiln_jit_kernel *)(kernels->data + kernels->size))[-1].param_count++;
    kiln_bytes_add(params, &param, sizeof param);
}

static void get_variable(kiln_reader *reader, kiln_bytes *variables) {
    kiln_jit_variable variable = {0};
    variable.name = kiln_get_string(reader);
    variable.symbol = kiln_get_string(reader);
    variable.size = kiln_get_number(reader);
    variable.is_const = kiln_get_number(reader);
    variable.is_read_only = kiln_get_number(reader);
    variable.is_mutable = kiln_get_number(reader);
    variable.item.kind = (kiln_kind)get_at_most(reader, KILN_KIND_STRUCT);
    variable.item.size = kiln_get_number(reader);
    variable.item.type = kiln_get_string(reader);
    kiln_bytes_add(variables, &variable, sizeof variable);
}

static void get_file(kiln_reader *reader, kiln_bytes *files) {
    kiln_jit_file file;
    file.path = kiln_get_string(reader);
    file.state = get_at_most(reader, KILN_FILE_TOOLKIT);
    file.contents.low64 = kiln_get_number(reader);
    file.contents.high64 = kiln_get_number(reader);
    kiln_bytes_add(files, &file, sizeof file);
}

static void get_listing(kiln_reader *reader, kiln_bytes *listings) {
    kiln_jit_listing listing;
    listing.suffix = kiln_get_string(reader);
    listing.text = kiln_get_blob(reader, &listing.size);
    kiln_bytes_add(listings, &listing, sizeof listing);
}

static bool fields_fit(const kiln_jit_kernel *kernel, const kiln_jit_fields *list, size_t least) {
    for (const kiln_jit_field *field = list->of; field < list->of + list->count; field++)
        if (field->param >= kernel->param_count || field->size < least ||
            !kiln_jit_field_fits(&kernel->params[field->param], field->offset, field->size))
            return false;
    return true;
}

/* Gives each kernel its parameters. Returns false if a field lies outside them. */
static bool link_params(kiln_jit_result *result) {
    for (size_t i = 0, first = 0; i < result->kernel_count; i++) {
        kiln_jit_kernel *kernel = &result->kernels[i];
        if (kernel->param_count) kernel->params = result->params + first;
        first += kernel->param_count;
        if (!fields_fit(kernel, &kernel->reach.pointers, sizeof(void *)) ||
            !fields_fit(kernel, &kernel->outline.integers, 1))
            return false;
    }
    return true;
}

bool kiln_jit_result_decode(kiln_bytes *records, kiln_jit_result *out) {
    kiln_jit_result result = {.binary = "", .log = "", .records = *records};
    kiln_reader reader = {.next = records->data, .left = records->size};
    kiln_bytes kernels = {0}, params = {0}, variables = {0}, files = {0}, listings = {0};
    *records = (kiln_bytes){0};
    while (reader.left && !reader.failed) {
        switch (kiln_get_number(&reader)) {
        case BINARY: result.binary = kiln_get_blob(&reader, &result.binary_size); break;
        case LOG: result.log = kiln_get_string(&reader); break;
        case KERNEL: get_kernel(&reader, &kernels); break;
        case REACH: get_reach(&reader, &kernels); break;
        case OTHERS: get_others(&reader, &kernels); break;
        case PARAM: get_param(&reader, &kernels, &params); break;
        case VARIABLE: get_variable(&reader, &variables); break;
        case DISK_FILE: get_file(&reader, &files); break;
        case LISTING: get_listing(&reader, &listings); break;
        default: reader.failed = true;
        }
    }
    result.kernels = (kiln_jit_kernel *)kernels.data;
    result.kernel_count = kernels.size / sizeof *result.kernels;
    result.params = (kiln_param *)params.data;
    result.variables = (kiln_jit_variable *)variables.data;
    result.variable_count = variables.size / sizeof *result.variables;
    result.files = (kiln_jit_file *)files.data;
    result.file_count = files.size / sizeof *result.files;
    result.listings = (kiln_jit_listing *)listings.data;
    result.listing_count = listings.size / sizeof *result.listings;
    if (reader.failed || kernels.failed || params.failed || variables.failed || files.failed ||
        listings.failed || !link_params(&result)) {
        kiln_jit_result_free(&result);
        return false;
    }
    *out = result;
    return true;
}

void kiln_jit_result_free(kiln_jit_result *result) {
    free(result->kernels);
    free(result->params);
    free(result->variables);
    free(result->files);
    free(result->listings);
    kiln_bytes_free(&result->records);
    kiln_bytes_free(&result->request);
    kiln_bytes_free(&result->moved_paths);
    *result = (kiln_jit_result){0};
}
