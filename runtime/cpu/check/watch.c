/* Follows an operation through the reference executor: its blocks, barriers and warp functions. */
#include "base/error.h"
#include "base/lock.h"
#include "runtime/cpu/check/window.h"
#include "runtime/cpu/stack.h"

#include <sched.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

kiln_watched_block *kiln_watched;
uint64_t kiln_check_clock = 1;
static kiln_lock turn = KILN_LOCK(KILN_LOCK_CHECK_TURN);

bool kiln_make_room(void **items, size_t count, size_t size) {
    if (count & (count - 1)) return true;
    void *grown = reallocarray(*items, count ? 2 * count : 1, size);
    if (grown) *items = grown;
    return grown;
}

kiln_actor kiln_running_actor(unsigned thread, unsigned site) {
    return (kiln_actor){kiln_watched->in->op, kiln_watched->unit, thread, site};
}

static void fail_for_memory(const kiln_op *op) {
    kiln_cpu_stream_fail(op->stream->cpu, KILN_ERROR_MEMORY,
                         op->launch.name ? op->launch.name : op->name, "could not be checked",
                         "out of host memory");
}

void kiln_watch_out_of_memory(void) { fail_for_memory(kiln_watched->in->op); }

static void pause_block(void) {
    kiln_watched_block *b = kiln_watched;
    if (!b) return;
    kiln_check_settle_store();
    kiln_op *op = b->in->op;
    struct kiln_span span = {b->resumed_at, b->unit, kiln_check_clock + 1 - b->resumed_at, 1};
    struct kiln_span *last = op->span_count ? &op->spans[op->span_count - 1] : NULL;
    if (last && last->length == span.length && last->unit + last->count == span.unit &&
        last->stamp + last->count * last->length == span.stamp)
        last->count++;
    else if (kiln_make_room((void **)&op->spans, op->span_count, sizeof span) && op->spans)
        op->spans[op->span_count++] = span;
    else
        kiln_watch_out_of_memory();
    kiln_watched = NULL;
}

static void resume_block(void *block) {
    KILN_ASSERT_HELD(&turn);
    if (kiln_watched == block) return;
    pause_block();
    kiln_watched = block;
    kiln_watched->resumed_at = ++kiln_check_clock;
}

static void end_block(void *block) {
    kiln_watched_block *b = block;
    if (kiln_watched == b) pause_block();
    for (unsigned k = 0; k * b->warp_size < b->thread_count; k++) free((void *)b->warps[k].met);
    free(b->named);
    kiln_shadow_close(&b->shared_shadow);
    tdestroy(b->unset_stores, free);
    free(b);
}

static kiln_watched_block *new_block(kiln_watched_op *in, uint64_t unit, unsigned thread_count) {
    kiln_watched_block *b = calloc(1, sizeof *b + thread_count * sizeof *b->threads);
    if (!b) return NULL;
    b->in = in;
    b->unit = unit;
    b->thread_count = thread_count;
    b->warp_size = 32;
    return b;
}

static void *start_block(const kiln_cpu_run *run, uint64_t unit, char *shared,
                         unsigned thread_count) {
    kiln_watched_block *b = new_block(run->observer_state, unit, thread_count);
    if (!b) return NULL;
    b->warp_size = kiln_cpu_warp_size(run->function);
    size_t static_bytes = run->function->kernel->static_shared_bytes;
    b->shared = shared - static_bytes;
    size_t bytes = static_bytes + run->range.shared_bytes;
    if (!bytes || kiln_shadow_open(&b->shared_shadow, bytes, true)) return b;
    end_block(b);
    return NULL;
}

/* Gives up the turn for a moment. A block that spins may be waiting for the host, which may be
 * waiting for another stream. */
static void give_way(void) {
    kiln_op_may_block(((kiln_watched_op *)kiln_cpu_current_run()->observer_state)->op);
    pause_block();
    kiln_lock_release(&turn);
    sched_yield();
    kiln_lock_take(&turn);
}

static void report_pair(unsigned thread, const char *kind, const char *relation, unsigned other) {
    const kiln_watched_thread *threads = kiln_watched->threads;
    kiln_actor actor = kiln_running_actor(thread, threads[thread].site);
    kiln_bytes *text = kiln_report(&actor, kind, NULL);
    if (text) kiln_bytes_printf(text, "  %s", relation);
    if (text && other != thread) {
        actor = kiln_running_actor(other, threads[other].site);
        kiln_describe_place(text, &actor);
        kiln_bytes_printf(text, "\n");
        kiln_describe_actor(text, &actor);
    }
    kiln_finding_keep_for_log(text);
}

static void warn_of_return(unsigned waiting) {
    kiln_actor actor = kiln_running_actor(waiting, kiln_watched->threads[waiting].site);
    const kiln_check_program *program = actor.op->program;
    if (program->has_warned[actor.site]) return;
    for (size_t k = 0; k < program->sites->count; k++)
        program->has_warned[k] |=
            program->sites->sites[k].line == program->sites->sites[actor.site].line;
    kiln_bytes place = {0};
    kiln_describe_place(&place, &actor);
    kiln_warn("return before a barrier at %s: some threads of %s have ended without reaching it, "
              "which is a risk on AMD GPUs",
              kiln_bytes_text(&place), actor.op->name);
    kiln_bytes_free(&place);
}

static void pass_barrier(void) {
    kiln_watched_block *b = kiln_watched;
    unsigned first = 0;
    while (!b->threads[first].at_barrier) first++;
    for (unsigned k = 0; k < b->thread_count; k++) {
        if (!b->threads[k].at_barrier)
            warn_of_return(first);
        else if (b->threads[k].site != b->threads[first].site)
            report_pair(k, "barrier divergence", "while the block also waits at ", first);
        b->threads[k].at_barrier = false;
    }
    kiln_check_settle_store();
    kiln_order_barrier();
}

static void leave_named_barrier(unsigned thread, unsigned id, bool is_short) {
    if (is_short && !kiln_cpu_stream_has_failed(kiln_cpu_current_run()->task.stream))
        report_pair(thread, "barrier divergence",
                    "the other warps that this named barrier waits for never reach it\n", thread);
    kiln_order_leave_named(thread, id);
}

static void report_mask(unsigned thread, const char *format, unsigned lane) {
    kiln_bytes text = {0};
    unsigned long long mask = kiln_watched->threads[thread].mask;
    kiln_bytes_printf(&text, "the mask is 0x%08llx, but lane %u %s\n", mask, lane, format);
    report_pair(thread, KILN_KIND_MASK, kiln_bytes_text(&text), thread);
    kiln_bytes_free(&text);
}

/* A mask may name a lane that has returned, but no lane may read that lane's value. */
static void meet_in_warp(unsigned first_thread, uint64_t lanes) {
    kiln_watched_block *b = kiln_watched;
    kiln_watched_thread *warp = &b->threads[first_thread];
    const kiln_check_site *sites = b->in->op->program->sites->sites;
    unsigned count = b->thread_count - first_thread < b->warp_size ? b->thread_count - first_thread
                                                                   : b->warp_size;
    EACH_LANE (lane, lanes) {
        kiln_watched_thread *t = &warp[lane];
        unsigned from = t->from_lane % b->warp_size;
        /* CUDA leaves the value of a lane outside the mask undefined. */
        t->received = lanes >> from & 1     ? warp[from].offered
                      : t->mask >> from & 1 ? 0
                                            : (uint64_t)t->site << 32 | UINT32_MAX;
        EACH_LANE (absent, t->mask & ~lanes & UINT64_MAX >> (64 - count)) {
            bool is_read = sites[t->site].action == KILN_CHECK_SHUFFLE && from == absent;
            if (warp[absent].has_returned && !is_read) continue;
            /* The lane may have raised, and that is then the error to report. */
            if (kiln_cpu_stream_has_failed(kiln_cpu_current_run()->task.stream)) break;
            report_mask(first_thread + (unsigned)lane,
                        warp[absent].has_returned ? "has returned, and its value is read"
                                                  : "does not make this call with that mask",
                        (unsigned)absent);
            break;
        }
    }
    kiln_check_settle_store();
    kiln_order_meet(first_thread, lanes,
                    sites[warp[__builtin_ctzll(lanes)].site].action == KILN_CHECK_WARP_SYNC);
}

KILN_SWITCHES void kiln_check_step(kiln_cpu_thread *self, uint32_t site, uint64_t mask,
                                   uint32_t from_lane) {
    kiln_watched_thread *t = &kiln_watched->threads[self->rank];
    uint64_t action = kiln_watched->in->op->program->sites->sites[site].action;
    kiln_check_settle_store();
    t->site = site;
    t->mask = mask;
    t->from_lane = from_lane;
    if (action == KILN_CHECK_BARRIER) {
        t->at_barrier = true;
    } else if (action == KILN_CHECK_RETURN) {
        t->has_returned = true;
    } else if (action == KILN_CHECK_ZERO_DIVISOR) {
        report_pair(self->rank, "division by zero", "the integer divisor is 0\n", self->rank);
    } else if (action == KILN_CHECK_BLOCK_FENCE || action == KILN_CHECK_DEVICE_FENCE) {
        kiln_order_fence(self->rank, action == KILN_CHECK_DEVICE_FENCE);
        kiln_cpu_yield(self, NULL, false);
    } else if (!(mask >> self->lane & 1)) {
        report_mask(self->rank, "makes the call, and is not in it", self->lane);
    }
}

void kiln_watch_launch(kiln_op *op) {
    static const kiln_observer observer = {start_block,
                                           resume_block,
                                           end_block,
                                           pass_barrier,
                                           kiln_order_grid,
                                           meet_in_warp,
                                           give_way,
                                           kiln_check_string,
                                           kiln_order_reach_named,
                                           leave_named_barrier,
                                           kiln_order_reset_named};
    kiln_cpu_run *run = &op->launch;
    kiln_watched_op *in = kiln_watched->in;
    kiln_share share = {.end = run->units[0] * run->units[1] * run->units[2]};
    in->windows = calloc(op->program->sites->count + 1, sizeof *in->windows);
    if (!in->windows) {
        kiln_watch_out_of_memory();
        return;
    }
    run->task = (kiln_task){.stream = op->stream->cpu, .job = {.in_order = true, .shares = &share}};
    run->observer = &observer;
    run->observer_state = in;
    if (run->range.is_cooperative) kiln_cpu_execute(run, 0, share.next = share.end);
    for (uint64_t unit; kiln_job_claim_next(&run->task.job, &unit);) kiln_cpu_execute(run, unit, 1);
    free(in->windows);
}

void kiln_watch(kiln_op *op) {
    kiln_watched_op in = {.op = op};
    kiln_watched_block *outside = new_block(&in, 0, 1);
    if (!outside) {
        fail_for_memory(op);
        return;
    }
    kiln_lock_take(&turn);
    in.settled = op->first_stamp = ++kiln_check_clock;
    in.rival_count = kiln_op_start(op, in.rivals);
    for (size_t k = 0; k < in.rival_count; k++)
        if (in.rivals[k]->first_stamp < in.settled) in.settled = in.rivals[k]->first_stamp;

    resume_block(outside);
    op->run(op);
    end_block(outside);
    kiln_check_host_touches(op);
    kiln_order_end(&in);
    kiln_lock_release(&turn);
}

void kiln_watch_forget_program(const kiln_check_program *program) {
    kiln_lock_take(&turn);
    kiln_ops_forget_program(program);
    kiln_lock_release(&turn);
}
