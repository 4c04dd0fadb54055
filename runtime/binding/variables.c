/* Copies slices to and from device variables, after a check of their type. */
#include "base/error.h"
#include "runtime/binding/internal.h"
#include "runtime/program/program.h"

static kiln_status refuse(const kiln_jit_variable *variable, const kiln_match *m) {
    if (*m->reason)
        return kiln_fail(KILN_ERROR_ARGUMENT, "variable \"%s\": %s", variable->name, m->reason);
    const kiln_param *item = &variable->item;
    kiln_bytes text = {0};
    kiln_slice_introduce(&text, m->slice, m->traits);
    kiln_bytes_printf(&text, ", but %s is ",
                      variable->size > item->size ? "each of the variable's items"
                                                  : "the variable");
    if (m->wanted->kind)
        kiln_element_describe(&text, m->wanted);
    else
        kiln_value_describe(&text, item->kind, item->size);
    kiln_set_error("variable \"%s\": the value is %s", variable->name, kiln_bytes_text(&text));
    kiln_bytes_free(&text);
    return KILN_ERROR_ARGUMENT;
}

static bool is_one_number(const kiln_match *m) {
    return !m->slice->rank && m->slice->kind != KILN_KIND_STRUCT &&
           m->wanted->count == 1U + m->slice->is_complex;
}

static kiln_status copy(kiln_queue *queue, kiln_program *program, const char *name,
                        const kiln_slice *slice, unsigned traits, bool is_write) {
    if (!queue || !program || !name)
        return kiln_fail(KILN_ERROR_ARGUMENT, "a variable's %s is NULL",
                         !queue     ? "queue"
                         : !program ? "program"
                                    : "name");
    size_t bytes;
    const kiln_jit_variable *variable;
    kiln_status status = kiln_slice_bytes(slice, "the variable's value", &bytes);
    if (!status) status = kiln_program_find_variable(program, name, &variable);
    if (status) return status;
    const kiln_param *item = &variable->item;
    kiln_element wanted = kiln_param_element(item);
    kiln_match m = {&wanted, slice, traits, ""};
    bool converts = false;
    if (is_write && is_one_number(&m))
        status = kiln_slice_is_ordinary(queue->context, slice, &converts);
    if (status) return status;
    _Alignas(double) unsigned char number[2 * sizeof(double)];
    converts &= item->size <= sizeof number;
    if (converts ? !kiln_match_value(&m, item, number)
                 : !kiln_match_items(&m, item->kind, item->size))
        return refuse(variable, &m);
    if (converts) return kiln_variable_write(queue, program, name, number, item->size);
    return is_write ? kiln_variable_write(queue, program, name, slice->data, bytes)
                    : kiln_variable_read(queue, program, name, slice->data, bytes);
}

kiln_status kiln_variable_write_slice(kiln_queue *queue, kiln_program *program, const char *name,
                                      const kiln_slice *from, unsigned traits) {
    return copy(queue, program, name, from, traits, true);
}

kiln_status kiln_variable_read_slice(kiln_queue *queue, kiln_program *program, const char *name,
                                     const kiln_slice *to, unsigned traits) {
    return copy(queue, program, name, to, traits, false);
}
