#include "base/bytes.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORD = sizeof(uint64_t) };

char *kiln_bytes_grow(kiln_bytes *bytes, size_t size) {
    if (size > SIZE_MAX / 4 - bytes->size) bytes->failed = true;
    if (bytes->failed) return NULL;
    if (bytes->size + size >= bytes->capacity) {
        size_t capacity = 2 * bytes->size + size + 64;
        char *data = realloc(bytes->data, capacity);
        if (!data) {
            bytes->failed = true;
            return NULL;
        }
        bytes->data = data;
        bytes->capacity = capacity;
    }
    bytes->size += size;
    bytes->data[bytes->size] = '\0';
    return bytes->data + bytes->size - size;
}

void kiln_bytes_add(kiln_bytes *bytes, const void *data, size_t size) {
    char *to = kiln_bytes_grow(bytes, size);
    if (to && size) memcpy(to, data, size);
}

void kiln_bytes_printf(kiln_bytes *bytes, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        bytes->failed = true;
        return;
    }
    kiln_bytes_add(bytes, text, (size_t)length);
    free(text);
}

void kiln_bytes_line_directive(kiln_bytes *bytes, int line, const char *file) {
    kiln_bytes_printf(bytes, "\n#line %d \"", line);
    for (const char *c = file; *c; c++) {
        if (*c == '"' || *c == '\\') kiln_bytes_add(bytes, "\\", 1);
        kiln_bytes_add(bytes, (unsigned char)*c < ' ' ? " " : c, 1);
    }
    kiln_bytes_add(bytes, "\"\n", 2);
}

const char *kiln_bytes_text(const kiln_bytes *bytes) { return bytes->data ? bytes->data : ""; }

void kiln_bytes_free(kiln_bytes *bytes) {
    free(bytes->data);
    *bytes = (kiln_bytes){0};
}

void kiln_put_number(kiln_bytes *bytes, uint64_t number) { kiln_bytes_add(bytes, &number, WORD); }

void kiln_put_blob(kiln_bytes *bytes, const void *data, size_t size) {
    static const char zeros[WORD];
    kiln_put_number(bytes, size);
    kiln_bytes_add(bytes, data, size);
    kiln_bytes_add(bytes, zeros, WORD - size % WORD);
}

void kiln_put_string(kiln_bytes *bytes, const char *string) {
    kiln_put_blob(bytes, string, string ? strlen(string) : 0);
}

static const char *take(kiln_reader *reader, size_t size) {
    if (size > reader->left) reader->failed = true;
    if (reader->failed) return NULL;
    reader->next += size;
    reader->left -= size;
    return reader->next - size;
}

uint64_t kiln_get_number(kiln_reader *reader) {
    uint64_t number = 0;
    const char *from = take(reader, WORD);
    if (from) memcpy(&number, from, WORD);
    return number;
}

const char *kiln_get_blob(kiln_reader *reader, size_t *size) {
    *size = kiln_get_number(reader);
    const char *data = take(reader, *size);
    const char *padding = take(reader, WORD - *size % WORD);
    if (padding && *padding == '\0') return data;
    reader->failed = true;
    *size = 0;
    return "";
}

const char *kiln_get_string(kiln_reader *reader) {
    size_t size;
    return kiln_get_blob(reader, &size);
}
