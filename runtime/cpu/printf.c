/* A kernel's printf. Its values come packed in order, each promoted and naturally aligned. */
#include "base/bytes.h"
#include "runtime/cpu/launch.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

typedef union {
    int word;
    long long wide;
    double real;
    const void *pointer;
} value;

static value take(const char **values, size_t size) {
    value v = {0};
    *values += -(uintptr_t)*values % size;
    memcpy(&v, *values, size);
    *values += size;
    return v;
}

static const char *readable(const char *string) {
    const kiln_observer *observer = kiln_cpu_current_run()->observer;
    return observer ? observer->find_string(string) : string;
}

/* Prints the conversion after a '%'. Returns its length, or 0 if it is not one that CUDA has. */
static size_t convert(kiln_bytes *out, const char *text, const char **values) {
    size_t options = strspn(text, "#0- +123456789.*"), sizes = strspn(text + options, "hlzjtL");
    char kind = text[options + sizes];
    if (!kind || !strchr("diouxXceEfFgGaAsp", kind) || (!*values)) return 0;

    kiln_bytes format = {0};
    kiln_bytes_add(&format, "%", 1);
    for (size_t k = 0; k < options; k++) {
        int number = text[k] == '*' ? take(values, sizeof number).word : 0;
        if (text[k] != '*')
            kiln_bytes_add(&format, &text[k], 1);
        else if (number >= 0 || !k || text[k - 1] != '.')
            kiln_bytes_printf(&format, "%d", number);
        else if (format.size)
            format.size--; /* A negative precision is none. */
    }
    bool is_integer = strchr("diouxX", kind), is_wide = is_integer && sizes && text[options] != 'h';
    int halves = !is_integer || is_wide ? 0 : sizes < 2 ? (int)sizes : 2;
    kiln_bytes_printf(&format, "%s%.*s%c", is_wide ? "ll" : "", halves, "hh", kind);

    value v = take(values, (is_integer && !is_wide) || kind == 'c' ? sizeof v.word : sizeof v);
    const char *spec = kiln_bytes_text(&format);
    if (is_wide)
        kiln_bytes_printf(out, spec, v.wide);
    else if (is_integer || kind == 'c')
        kiln_bytes_printf(out, spec, v.word);
    else if (kind == 's')
        kiln_bytes_printf(out, spec, v.pointer ? readable(v.pointer) : "(null)");
    else if (kind == 'p')
        kiln_bytes_printf(out, spec, v.pointer);
    else
        kiln_bytes_printf(out, spec, v.real);
    kiln_bytes_free(&format);
    return options + sizes + 1;
}

/* As CUDA's, returns the number of conversions. Each call's text stays together. */
int kiln_cpu_printf(const char *format, const void *values) {
    if (!format) return -1;
    format = readable(format);
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), old = uselocale(plain);
    kiln_bytes out = {0};
    const char *next = values;
    int count = 0;
    while (*format) {
        size_t length = *format == '%' ? convert(&out, format + 1, &next) : 0;
        if (length)
            count++;
        else
            kiln_bytes_add(&out, format, 1);
        format += 1 + length + (format[0] == '%' && format[1] == '%');
    }
    uselocale(old);
    if (plain) freelocale(plain);
    fwrite(kiln_bytes_text(&out), 1, out.size, stdout);
    kiln_bytes_free(&out);
    kiln_cpu_queue_printed(kiln_cpu_current_run()->task.queue);
    return count;
}
