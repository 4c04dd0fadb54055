#include "tools/kiln/npy.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char MAGIC[6] = {'\x93', 'N', 'U', 'M', 'P', 'Y'};
enum { MAX_HEADER_BYTES = 65535, DATA_ALIGNMENT = 64 };

/* The header is a Python dictionary, with either kind of quotes. */
static const char *value_of(const char *header, const char *key) {
    const char *at = strstr(header, key);
    at = at ? strchr(at, ':') : NULL;
    return at ? at + 1 + strspn(at + 1, " ") : "";
}

static const char *read_type(const char *text, array *a, bool *is_big_endian) {
    static const char *const unknown = "it holds no booleans, integers, or floats of up to 64 bits";
    if (strlen(text) < 4 || !strchr("'\"", text[0]) || !strchr("<>|=", text[1])) return unknown;
    *is_big_endian = text[1] == '>';
    a->is_complex = text[2] == 'c';
    size_t size = strtoul(text + 3, NULL, 10) / (a->is_complex ? 2 : 1);
    for (a->type = number_types; a->type->name; a->type++)
        if (a->type->letter == (a->is_complex ? 'f' : text[2]) && a->type->size == size)
            return NULL;
    return unknown;
}

static bool read_shape(const char *text, array *a) {
    if (*text++ != '(') return false;
    for (char *end; *(text += strspn(text, " ,L")) != ')'; text = end) {
        if (a->rank == ARRAY_MAX_RANK || *text < '0' || *text > '9') return false;
        a->shape[a->rank++] = strtoul(text, &end, 10);
    }
    return array_measure(a);
}

static void swap_bytes(array *a) {
    for (char *number = a->data; number < a->data + array_bytes(a); number += a->type->size)
        for (char *low = number, *high = number + a->type->size - 1; low < high; low++, high--) {
            char byte = *low;
            *low = *high;
            *high = byte;
        }
}

static const char *read_file(FILE *file, array *a) {
    static char header[MAX_HEADER_BYTES + 1];
    unsigned char start[sizeof MAGIC + 2];
    if (!fread(start, sizeof start, 1, file) || memcmp(start, MAGIC, sizeof MAGIC) != 0)
        return ferror(file) ? strerror(errno) : "it is not a .npy file";
    unsigned version = start[sizeof MAGIC];
    if (version < 1 || version > 3) return "its format is not version 1, 2 or 3";
    uint32_t length = 0;
    if (!fread(&length, version == 1 ? 2 : 4, 1, file) || length > MAX_HEADER_BYTES ||
        !fread(header, length, 1, file))
        return "its header is damaged";
    header[length] = '\0';

    bool is_big_endian;
    const char *problem = read_type(value_of(header, "descr"), a, &is_big_endian);
    if (problem) return problem;
    if (!read_shape(value_of(header, "shape"), a)) return "its shape is damaged";
    a->is_column_major = *value_of(header, "fortran_order") == 'T';
    if (!(a->data = malloc(array_bytes(a) + 1))) return "it does not fit in memory";
    if (fread(a->data, 1, array_bytes(a), file) != array_bytes(a))
        return "it is shorter than its shape says";
    if (is_big_endian) swap_bytes(a);
    return NULL;
}

const char *npy_read(const char *path, array *out) {
    *out = (array){0};
    FILE *file = fopen(path, "rb");
    if (!file) return strerror(errno);
    const char *problem = read_file(file, out);
    fclose(file);
    return problem;
}

static bool write_file(FILE *file, const array *a) {
    char header[128 + ARRAY_MAX_RANK * 24];
    int length = sprintf(header, "{'descr': '<%c%zu', 'fortran_order': %s, 'shape': (",
                         a->is_complex ? 'c' : a->type->letter, a->type->size << a->is_complex,
                         a->is_column_major ? "True" : "False");
    for (size_t axis = 0; axis < a->rank; axis++)
        length += sprintf(header + length, "%zu,", a->shape[axis]);
    length += sprintf(header + length, ")}");
    int before = (int)sizeof MAGIC + 4;
    int padded = (before + length) / DATA_ALIGNMENT * DATA_ALIGNMENT + DATA_ALIGNMENT - before;
    fprintf(file, "%.6s%c%c%c%c%-*s\n", MAGIC, 1, 0, padded & 0xff, padded >> 8, padded - 1,
            header);
    fwrite(a->data, 1, array_bytes(a), file);
    bool ok = !ferror(file);
    return !fclose(file) && ok;
}

const char *npy_write(const char *path, const array *a) {
    char *partial;
    if (asprintf(&partial, "%s.%d.partial", path, getpid()) < 0) return strerror(ENOMEM);
    FILE *file = fopen(partial, "wbx");
    const char *problem =
        file && write_file(file, a) && !rename(partial, path) ? NULL : strerror(errno);
    if (problem && file) remove(partial);
    free(partial);
    return problem;
}
