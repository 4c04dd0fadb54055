#include "runtime/cpu/pool.h"

#include "base/clock.h"
#include "base/error.h"

#include <immintrin.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SPINS_PER_LOOK = 256, CLAIM_FRACTION = 4 };
static const double SPIN_SECONDS = 200e-6;

/* Threads wait for `count` to move. */
typedef struct {
    _Alignas(KILN_CACHE_LINE) _Atomic uint32_t count;
    _Atomic uint32_t sleepers;
} bell;

/* The lock guards the list and each job's `users`. It is taken last, and never held for long. */
static struct {
    bell posted;  /* workers sleep on this */
    bell changed; /* rung only if a helper sleeps */
    _Alignas(KILN_CACHE_LINE) pthread_mutex_t lock;
    kiln_job *jobs; /* that may have units left, oldest first */
    _Alignas(KILN_CACHE_LINE) unsigned size;
    _Atomic unsigned started;
} pool = {.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};

static void ring(bell *b) {
    b->count++;
    if (b->sleepers) syscall(SYS_futex, &b->count, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void kiln_pool_notify(void) {
    if (pool.changed.sleepers) ring(&pool.changed);
}

/* Until a job is posted, or the counter, if there is one, reaches the ticket. */
static void await(bell *b, uint32_t posted, const _Atomic uint64_t *counter, uint64_t ticket) {
    double deadline = 0;
    for (unsigned spins = 1; pool.posted.count == posted && (!counter || *counter < ticket);
         spins++) {
        _mm_pause();
        if (spins % SPINS_PER_LOOK) continue;
        double now = kiln_seconds();
        if (deadline == 0) deadline = now + SPIN_SECONDS;
        if (now < deadline) {
            sched_yield();
            continue;
        }
        b->sleepers++;
        uint32_t seen = b->count;
        if (pool.posted.count == posted && (!counter || *counter < ticket))
            syscall(SYS_futex, &b->count, FUTEX_WAIT_PRIVATE, seen, NULL);
        b->sleepers--;
    }
}

/* Claims shrink towards the end of a share, so that the threads finish together. */
static uint64_t claim(const kiln_job *job, kiln_share *share, uint64_t *first) {
    *first = atomic_load_explicit(&share->next, memory_order_relaxed);
    while (*first < share->end) {
        uint64_t left = share->end - *first, count = left / CLAIM_FRACTION;
        if (count < job->least_claim) count = left < job->least_claim ? left : job->least_claim;
        if (job->in_order) count = 1;
        if (atomic_compare_exchange_weak(&share->next, first, *first + count)) return count;
    }
    return 0;
}

bool kiln_job_claim_next(kiln_job *job, uint64_t *unit) {
    return job->in_order && claim(job, job->shares, unit);
}

/* Waiting threads come on top of the workers, of which there is always one. */
static bool may_join(const kiln_job *job, const void *owner, uint64_t ticket) {
    return job->users < pool.size && (!owner || (job->owner == owner && job->ticket <= ticket));
}

/* With no owner, any job will do. Returns whether there was one. */
static bool work(unsigned seat, const void *owner, uint64_t ticket) {
    pthread_mutex_lock(&pool.lock);
    kiln_job *job = pool.jobs;
    while (job && !may_join(job, owner, ticket)) job = job->next;
    if (job) job->users++;
    pthread_mutex_unlock(&pool.lock);
    if (!job) return false;

    for (unsigned k = 0; k < job->share_count; k++) {
        kiln_share *share = &job->shares[(seat + k) % job->share_count];
        for (uint64_t first, count; (count = claim(job, share, &first));)
            job->run(job, first, count);
    }

    pthread_mutex_lock(&pool.lock);
    kiln_job **link = &pool.jobs;
    while (job->is_listed && *link != job) link = &(*link)->next;
    if (job->is_listed) *link = job->next;
    job->is_listed = false;
    bool is_last = !--job->users;
    pthread_mutex_unlock(&pool.lock);
    if (is_last) job->finish(job);
    return true;
}

static void *serve(void *seat) {
    pthread_setname_np(pthread_self(), "kiln-cpu");
    for (;;) {
        uint32_t posted = pool.posted.count;
        if (!work((unsigned)(uintptr_t)seat, NULL, 0)) await(&pool.posted, posted, NULL, 0);
    }
    return NULL;
}

void kiln_pool_help(const void *owner, const _Atomic uint64_t *counter, uint64_t ticket) {
    while (*counter < ticket) {
        uint32_t posted = pool.posted.count;
        if (!work(0, owner, ticket)) await(&pool.changed, posted, counter, ticket);
    }
}

void kiln_pool_post(kiln_job *job) {
    uint64_t units = job->end - job->first, most = howmany(units, job->least_claim);
    job->share_count = job->in_order ? 1 : most < pool.size ? (unsigned)most : pool.size;
    for (uint64_t k = 0, next = job->first; k < job->share_count; k++) {
        atomic_init(&job->shares[k].next, next);
        next += units / job->share_count + (k < units % job->share_count);
        job->shares[k].end = next;
    }
    job->users = 0;
    job->is_listed = true;
    job->next = NULL;

    pthread_mutex_lock(&pool.lock);
    kiln_job **link = &pool.jobs;
    while (*link) link = &(*link)->next;
    *link = job;
    pthread_mutex_unlock(&pool.lock);
    ring(&pool.posted);
    kiln_pool_notify();
}

kiln_status kiln_thread_start(pthread_t *thread, void *(*run)(void *), void *state) {
    sigset_t all, old;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    int error = pthread_create(thread, NULL, run, state);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    return error ? kiln_fail(KILN_ERROR_DEVICE, "cannot start a thread for the CPU device: %s",
                             strerror(error))
                 : KILN_OK;
}

kiln_status kiln_pool_open(void) {
    if (pool.started) return KILN_OK;
    kiln_status status = KILN_OK;
    pthread_mutex_lock(&pool.lock);
    while (!status && (!pool.started || pool.started + 1 < pool.size)) {
        pthread_t thread;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the pointer only carries a number
        status = kiln_thread_start(&thread, serve, (void *)(uintptr_t)(pool.started + 1));
        if (!status) pthread_detach(thread);
        pool.started += !status;
    }
    pthread_mutex_unlock(&pool.lock);
    return pool.started ? KILN_OK : status;
}

static void lock_for_fork(void) { pthread_mutex_lock(&pool.lock); }
static void unlock_after_fork(void) { pthread_mutex_unlock(&pool.lock); }

static void restart_in_child(void) {
    pool.jobs = NULL;
    pool.started = pool.posted.sleepers = pool.changed.sleepers = 0;
    unlock_after_fork();
}

void kiln_pool_configure(int threads) {
    pool.size = (unsigned)threads;
    pthread_atfork(lock_for_fork, unlock_after_fork, restart_in_child);
}

unsigned kiln_pool_size(void) { return pool.size; }
