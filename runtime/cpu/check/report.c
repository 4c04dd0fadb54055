/* Writes the text of findings, and merges repeats. */
#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/lock.h"
#include "base/statement.h"
#include "jit/text/places.h"
#include "runtime/cpu/check/check.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_FINDINGS = 32, OVERDUE_SECONDS = 2 };

/* Guards the lists of streams and contexts. An op keeps a list of its own while it runs. */
static kiln_lock lock = KILN_LOCK(KILN_LOCK_LAST);

/* The findings of all streams since a wait last took some. The same lock guards it. */
static struct {
    kiln_bytes text; /* of those that have not been logged */
    double since;
    unsigned count;
} untaken;

struct kiln_finding {
    const char *kind;
    const void *key; /* the site, or what stands for one */
    uint64_t place, other_place, repeats;
    kiln_bytes text;
    kiln_finding *next;
};

static const kiln_check_site *site_of(const kiln_actor *actor) {
    const kiln_check_program *program = actor->op->program;
    return program && actor->site < program->sites->count && actor->site != KILN_RECORD_LAST_SITE
               ? &program->sites->sites[actor->site]
               : NULL;
}

static uint64_t true_line(const kiln_check_site *site) {
    kiln_bytes file = {0};
    char path[PATH_MAX];
    if (kiln_find_host_file("/proc/self", site->file, path))
        kiln_file_read(path, KILN_MAX_SOURCE_BYTES, &file);
    uint64_t line = kiln_statement_line(kiln_bytes_text(&file), site->statement,
                                        strlen(site->statement), site->line);
    kiln_bytes_free(&file);
    return line;
}

static uint64_t line_of(const kiln_actor *actor) {
    const kiln_check_site *site = site_of(actor);
    return actor->op->is_macro ? true_line(site) : site->line;
}

void kiln_describe_place(kiln_bytes *text, const kiln_actor *actor) {
    if (site_of(actor))
        kiln_bytes_printf(text, "%s:%lu", site_of(actor)->file, line_of(actor));
    else
        kiln_bytes_printf(text, "%s", actor->op->name);
}

void kiln_describe_statement(kiln_bytes *text, const kiln_actor *actor) {
    const kiln_check_site *site = site_of(actor);
    if (site)
        kiln_bytes_printf(text, "  %5lu | %s\n", line_of(actor),
                          actor->op->is_macro ? site->statement : site->text);
}

void kiln_describe_actor(kiln_bytes *text, const kiln_actor *actor) {
    const kiln_cpu_run *run = &actor->op->launch;
    if (!site_of(actor)) return;
    kiln_tile tile;
    kiln_cpu_next_tile(run, &(uint64_t){actor->unit}, &(uint64_t){1}, &tile);
    const int64_t *size = run->range.block, rank = actor->thread;
    kiln_bytes_printf(text, "  %s, ", actor->op->name);
    if (run->function->kernel->flags & KILN_CPU_INDEXED)
        kiln_bytes_printf(text, "index (%ld, %ld, %ld)\n", tile.x + rank, tile.y, tile.z);
    else
        kiln_bytes_printf(text, "block (%ld, %ld, %ld), thread (%ld, %ld, %ld)\n", tile.x, tile.y,
                          tile.z, rank % size[0], rank / size[0] % size[1],
                          rank / size[0] / size[1]);
    kiln_describe_statement(text, actor);
}

void kiln_describe_region(kiln_bytes *text, const kiln_region *region) {
    static const char *const kinds[] = {"device", "pinned host", "managed"};
    if (region->is_in_place && region->kind == KILN_MEMORY_SHARED)
        kiln_bytes_printf(text, "a program's variables");
    else
        kiln_bytes_printf(text, "%zu bytes of %s memory at %p", region->bytes,
                          region->is_heap ? "heap" : kinds[region->kind], (void *)region->address);
}

static kiln_bytes *find_or_add(kiln_finding **list, kiln_finding wanted) {
    size_t count = 0;
    for (; *list; list = &(*list)->next, count++) {
        kiln_finding *f = *list;
        if (f->key != wanted.key || strcmp(f->kind, wanted.kind) != 0) continue;
        if ((f->place == wanted.place && f->other_place == wanted.other_place) ||
            (f->place == wanted.other_place && f->other_place == wanted.place)) {
            f->repeats += 1 + wanted.repeats;
            return NULL;
        }
    }
    if (count == MAX_FINDINGS || !(*list = malloc(sizeof wanted))) return NULL;
    **list = wanted;
    return &(*list)->text;
}

void kiln_report_on(kiln_finding **list, const char *kind, const void *key,
                    const kiln_bytes *text) {
    kiln_lock_take(&lock);
    kiln_bytes *added = find_or_add(list, (kiln_finding){.kind = kind, .key = key});
    if (added) kiln_bytes_add(added, text->data, text->size);
    kiln_lock_release(&lock);
}

void kiln_findings_hand_over(kiln_op *op) {
    if (!op->findings) return;
    kiln_check_stream *stream = op->stream->leader ? op->stream->leader : op->stream;
    kiln_lock_take(&lock);
    for (kiln_finding *f; (f = op->findings); free(f)) {
        op->findings = f->next;
        f->next = NULL;
        if (!find_or_add(&stream->findings, *f)) kiln_bytes_free(&f->text);
    }
    kiln_lock_release(&lock);
}

/* Identifies a statement by its line and text, so that its inlined copies count as one. */
static uint64_t place_of(const kiln_actor *actor) {
    const kiln_check_site *site = actor ? site_of(actor) : NULL;
    return site ? kiln_hash_extend((kiln_hash){site->line, 0}, site->statement,
                                   strlen(site->statement))
                      .low64
                : 0;
}

kiln_bytes *kiln_report(const kiln_actor *actor, const char *kind, const kiln_actor *other) {
    kiln_finding wanted = {kind, actor->op->program, place_of(actor), place_of(other),
                           .repeats = 0};
    kiln_bytes *text = find_or_add(&((kiln_op *)actor->op)->findings, wanted);
    if (!text) return NULL;
    kiln_bytes_printf(text, "%s %s ", kind, site_of(actor) ? "at" : "in");
    kiln_describe_place(text, actor);
    kiln_bytes_printf(text, "\n");
    kiln_describe_actor(text, actor);
    return text;
}

void kiln_finding_keep_for_log(const kiln_bytes *text) {
    if (!text) return;
    kiln_lock_take(&lock);
    if (!untaken.text.size) untaken.since = kiln_seconds();
    if (untaken.count < MAX_FINDINGS) {
        kiln_bytes_add(&untaken.text, text->data, text->size);
        untaken.count++;
    }
    kiln_lock_release(&lock);
}

void kiln_findings_log_overdue(void) {
    kiln_bytes text = {0};
    kiln_lock_take(&lock);
    if (untaken.text.size && kiln_seconds() - untaken.since >= OVERDUE_SECONDS) {
        text = untaken.text;
        untaken.text = (kiln_bytes){0};
    }
    kiln_lock_release(&lock);
    if (text.size) kiln_warn("%sthe checked work is still running", kiln_bytes_text(&text));
    kiln_bytes_free(&text);
}

/* An uninitialised read is left out if a race at the same place explains it: the read came before
 * the write. */
static bool is_explained(const kiln_finding *list, const kiln_finding *f) {
    for (; list && !strcmp(f->kind, KILN_KIND_UNWRITTEN); list = list->next)
        if (!strcmp(list->kind, KILN_KIND_RACE) && list->key == f->key &&
            (list->place == f->place || list->other_place == f->place))
            return true;
    return false;
}

bool kiln_findings_read(kiln_finding **list, bool take, kiln_bytes *text) {
    size_t count = 0;
    kiln_lock_take(&lock);
    for (const kiln_finding *f = *list; f; f = f->next, count++) {
        if (is_explained(*list, f)) continue;
        kiln_bytes_printf(text, "%s", kiln_bytes_text(&f->text));
        if (f->repeats) kiln_bytes_printf(text, "  and %lu more like it\n", f->repeats);
    }
    if (count == MAX_FINDINGS)
        kiln_bytes_printf(text, "there may be more findings; only %d are kept\n", MAX_FINDINGS);
    if (take && count) {
        kiln_bytes_free(&untaken.text);
        untaken.count = 0;
    }
    for (kiln_finding *f; take && (f = *list); free(f)) {
        *list = f->next;
        kiln_bytes_free(&f->text);
    }
    kiln_lock_release(&lock);
    return count;
}
