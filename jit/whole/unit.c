#include "jit/whole/unit.h"

#include "base/hash.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 1 << 14, LONGEST_ANGLES = 4096 };

void whole_append(kiln_bytes *list, const void *item, size_t size) {
    kiln_bytes_add(list, item, size);
    if (list->failed) abort();
}

static void *own(kiln_bytes *owned, void *memory) {
    if (!memory) abort();
    void **slot = (void **)kiln_bytes_grow(owned, sizeof memory);
    if (!slot) abort();
    return *slot = memory;
}

void *whole_allocate(kiln_bytes *owned, size_t size) { return own(owned, calloc(1, size)); }

char *whole_keep(kiln_bytes *owned, kiln_bytes *bytes) {
    whole_append(bytes, "", 0);
    char *data = own(owned, bytes->data);
    *bytes = (kiln_bytes){0};
    return data;
}

char *whole_format(kiln_bytes *owned, const char *format, ...) {
    char *text;
    va_list values;
    va_start(values, format);
    if (vasprintf(&text, format, values) < 0) abort();
    va_end(values);
    return own(owned, text);
}

void whole_release(kiln_bytes *owned) {
    WHOLE_EACH (void *, memory, *owned) free(*memory);
    kiln_bytes_free(owned);
}

void whole_job_close(whole_job *job) {
    kiln_bytes *lists[] = {&job->folders, &job->files, &job->tried.records, &job->corrections};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) kiln_bytes_free(lists[i]);
    whole_release(&job->owned);
}

void whole_unit_open(whole_job *job, whole_unit *out) {
    *out = (whole_unit){.job = job};
    out->buckets = (whole_symbol **)whole_allocate(&out->owned, BUCKETS * sizeof(void *));
}

void whole_unit_close(whole_unit *unit) {
    kiln_bytes *lists[] = {&unit->symbols,          &unit->token_list, &unit->pieces,
                           &unit->declaration_list, &unit->headers,    &unit->instances};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) kiln_bytes_free(lists[i]);
    whole_release(&unit->owned);
}

whole_symbol *whole_intern(whole_unit *unit, kiln_token text) {
    whole_symbol **bucket =
        &unit->buckets[kiln_hash_bytes(text.start, text.length).low64 % BUCKETS];
    for (whole_symbol *each = *bucket; each; each = each->next)
        if (each->text.length == text.length && !memcmp(each->text.start, text.start, text.length))
            return each;
    whole_symbol *symbol = whole_allocate(&unit->owned, sizeof *symbol + text.length + 1);
    symbol->text = (kiln_token){memcpy(symbol + 1, text.start, text.length), text.length};
    symbol->next = *bucket;
    whole_append(&unit->symbols, (const void *)&symbol, sizeof(void *));
    return *bucket = symbol;
}

whole_symbol *whole_named(whole_unit *unit, const char *text) {
    return whole_intern(unit, (kiln_token){text, strlen(text)});
}

bool whole_matches(const char *text, const char *choices) {
    for (size_t length; *(choices += strspn(choices, " ")); choices += length) {
        length = strcspn(choices, " ");
        bool is_prefix = choices[length - 1] == '*';
        if (!strncmp(text, choices, length - is_prefix) && (is_prefix || !text[length]))
            return true;
    }
    return false;
}

bool whole_is_word(const whole_symbol *symbol) {
    kiln_token text = symbol->text;
    return kiln_text_is_word(text) && (*text.start < '0' || *text.start > '9') &&
           !strpbrk(text.start, "\"'");
}

bool whole_is_identifier(const whole_unit *unit, int at) {
    if (whole_is(unit, at, "restrict")) return unit->has_name_restrict;
    return whole_is_word(unit->tokens[at].symbol) &&
           !whole_is(unit, at,
                     "__const__ __volatile__ __signed__ auto bool char class const constexpr "
                     "consteval constinit double enum "
                     "explicit extern float friend inline int long mutable noexcept operator "
                     "register return short signed sizeof static struct template thread_local try "
                     "typedef typename union unsigned using virtual void volatile wchar_t true "
                     "false __restrict __restrict__ __inline __inline__ __extension__ "
                     "__int128 __host__ __device__ __global__ __shared__ __constant__ __managed__ "
                     "__forceinline__ __noinline__ __inline_hint__ __grid_constant__ "
                     "__KILN_INDEX_KERNEL __KILN_INLINE");
}

int whole_skip(const whole_unit *unit, int at) {
    return (unit->tokens[at].partner > at ? unit->tokens[at].partner : at) + 1;
}

int whole_find(const whole_unit *unit, int at, int end, const char *choices) {
    while (at < end && !whole_is(unit, at, choices)) at = whole_skip(unit, at);
    return at < end ? at : end;
}

/* In `template <int N, bool = N < 8> void f()` the last `>` ends the list, however many are open.
 */
static bool starts_declaration(const whole_unit *unit, int at) {
    at += whole_is(unit, at, "class typename");
    return whole_is_word(unit->tokens[at].symbol) && !whole_is(unit, at, "const volatile") &&
           !whole_is(unit, at + 1, ", > >> =");
}

int whole_past_angles(const whole_unit *unit, int at) {
    bool is_head = whole_is(unit, at - 1, "template");
    for (int depth = 0, steps = 0; at < unit->token_count && steps < LONGEST_ANGLES; steps++) {
        if (whole_is(unit, at, "; ) ] }") || (!is_head && whole_is(unit, at, "="))) break;
        bool opens =
            whole_is(unit, at, "<") && (!depth || whole_is_word(unit->tokens[at - 1].symbol));
        int closed = whole_is(unit, at, ">") + 2 * whole_is(unit, at, ">>");
        depth += opens - closed;
        at = whole_skip(unit, at);
        if (depth <= 0 || (closed && starts_declaration(unit, at))) return at;
    }
    return 0;
}

int whole_end_of_item(const whole_unit *unit, int at, int end) {
    while ((at = whole_find(unit, at, end, ", <")) < end && whole_is(unit, at, "<")) {
        int past = whole_past_angles(unit, at);
        at = past && past <= end ? past : at + 1;
    }
    return at;
}
