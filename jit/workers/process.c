#include "jit/workers/process.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/processors.h"
#include "jit/wire/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WATCH_MILLISECONDS = 20, ORPHAN_GRACE_SECONDS = 5, OUTPUT_SHOWN = 4096 };

/* Moves a descriptor above the numbers that the worker's own descriptors will take. */
static int move_up(int descriptor) {
    if (descriptor < 0 || descriptor > KILN_WORKER_SOCKET) return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, KILN_WORKER_SOCKET + 1);
    close(descriptor);
    return moved;
}

/* The worker gets none of the host's descriptors, signal settings or terminal signals. */
static int spawn(const kiln_compiler *compiler, int socket, int output, pid_t *id) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_init(&files);
    char argument[PATH_MAX];
    memcpy(argument, compiler->argument, PATH_MAX);
    if (compiler->find_toolkit) compiler->find_toolkit(argument);
    char *argv[] = {(char *)compiler->worker, *argument ? argument : NULL, NULL};
    int error = ENOMEM;
    if (!posix_spawn_file_actions_adddup2(&files, socket, KILN_WORKER_SOCKET) &&
        !posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO) &&
        !posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO) &&
        !posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0) &&
        !posix_spawn_file_actions_addclosefrom_np(&files, KILN_WORKER_SOCKET + 1) &&
        !posix_spawn_file_actions_addchdir_np(&files, "/"))
        error = posix_spawn(id, compiler->worker, &files, &attributes, argv, environ);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return error;
}

kiln_status kiln_process_start(const kiln_compiler *compiler, kiln_process *out) {
    int ends[2] = {-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
    kiln_process process = {.socket = move_up(ends[0]),
                            .output = move_up(memfd_create("kiln-worker", MFD_CLOEXEC)),
                            .is_child = true};
    int theirs = move_up(ends[1]);
    int error = process.socket < 0 || process.output < 0 || theirs < 0 ||
                        lseek(process.output, sizeof(kiln_worker_record), SEEK_SET) < 0
                    ? errno
                    : spawn(compiler, theirs, process.output, &process.group);
    if (theirs >= 0) close(theirs);
    if (error) {
        kiln_process_forget(&process);
        return kiln_fail(KILN_ERROR_COMPILE, "cannot start the compiler %s: %s", compiler->worker,
                         strerror(error));
    }
    kiln_process_unbind(process.group);
    *out = process;
    return KILN_OK;
}

void kiln_process_forget(kiln_process *process) {
    if (process->socket >= 0) close(process->socket);
    if (process->output >= 0) close(process->output);
    process->socket = process->output = -1;
}

bool kiln_process_has_left(const kiln_process *process) {
    struct pollfd socket = {.fd = process->socket, .events = POLLRDHUP};
    return poll(&socket, 1, 0) > 0;
}

static kiln_worker_record read_record(const kiln_process *process) {
    kiln_worker_record record = {0};
    return pread(process->output, &record, sizeof record, 0) > 0 ? record : (kiln_worker_record){0};
}

/* Once a worker has replied, its first process has ended or is about to. */
static void reap_first(kiln_process *process) {
    if (!process->is_child) return;
    while (waitpid(process->group, NULL, 0) < 0 && errno == EINTR) continue;
    process->is_child = waitpid(-process->group, NULL, WNOHANG) >= 0;
}

/* Gives the status of the last child that it found. */
static int reap(const kiln_process *process) {
    /* The process group exists as long as the socket's other end is open. After that its ID may
     * belong to another group. */
    if (!kiln_process_has_left(process)) kill(-process->group, SIGKILL);
    int status = 0;
    while (process->is_child && (waitpid(-process->group, &status, 0) > 0 || errno == EINTR))
        continue;
    return status;
}

void kiln_process_stop(kiln_process *process) {
    reap(process);
    kiln_process_forget(process);
}

static void report_death(kiln_process *process) {
    int status = reap(process);
    kiln_worker_record record = read_record(process);
    if (record.id) status = record.status;
    char output[OUTPUT_SHOWN + 1] = "";
    off_t start = lseek(process->output, 0, SEEK_END) - OUTPUT_SHOWN;
    if (start < (off_t)sizeof record) start = sizeof record;
    const char *separator = pread(process->output, output, OUTPUT_SHOWN, start) > 0 ? ":\n" : "";
    if (WIFSIGNALED(status)) {
        kiln_set_error("the compiler crashed (%s)%s%s", strsignal(WTERMSIG(status)), separator,
                       output);
    } else {
        kiln_set_error("the compiler exited with status %d%s%s", WEXITSTATUS(status), separator,
                       output);
    }
    kiln_process_forget(process);
}

/* Memory is watched from outside, because a limit on address space would also count what is only
 * reserved. In /proc/ID/stat the state follows the name, and the resident pages come 21 fields
 * later. */
static uint64_t resident_bytes(pid_t id, bool *is_stopped) {
    char path[32], fields[1024] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", id);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return 0;
    const char *at = read(file, fields, sizeof fields - 1) > 0 ? strrchr(fields, ')') : NULL;
    close(file);
    *is_stopped = at && (!strncmp(at, ") T", 3) || !strncmp(at, ") t", 3));
    for (int skipped = 0; at && skipped <= 21; skipped++) at = strchr(at + 1, ' ');
    return at ? strtoull(at, NULL, 10) * (uint64_t)getpagesize() : 0;
}

typedef struct exchange {
    kiln_process *process;
    kiln_limits limits;
    double deadline;
    bool hung_up;
} exchange;

static bool is_within_limits(const exchange *talk) {
    if (kiln_seconds() > talk->deadline) {
        kiln_set_error("the compiler was stopped after %" PRIu64
                       " s; KILN_COMPILE_TIMEOUT sets that limit",
                       talk->limits.seconds);
        return false;
    }
    bool is_stopped = false;
    pid_t compiler = read_record(talk->process).id;
    if (resident_bytes(compiler ? compiler : talk->process->group, &is_stopped) >
        talk->limits.resident_bytes) {
        kiln_set_error("the compiler was stopped for using more than %" PRIu64
                       " bytes of memory; KILN_COMPILE_MAX_BYTES sets that limit",
                       talk->limits.resident_bytes);
        return false;
    }
    return talk->limits.watch(talk->limits.state, is_stopped);
}

/* `direction` is POLLIN or POLLOUT. */
static bool transfer(exchange *talk, short direction, void *data, size_t size) {
    struct pollfd socket = {.fd = talk->process->socket, .events = direction};
    for (char *at = data, *end = at + size; at < end;) {
        ssize_t count = direction == POLLIN
                            ? recv(socket.fd, at, (size_t)(end - at), MSG_DONTWAIT)
                            : send(socket.fd, at, (size_t)(end - at), MSG_DONTWAIT | MSG_NOSIGNAL);
        if (count > 0) {
            at += count;
        } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
            talk->hung_up = true;
            return false;
        } else if (poll(&socket, 1, WATCH_MILLISECONDS) <= 0 && !is_within_limits(talk)) {
            return false;
        }
    }
    return true;
}

static bool make_room(const kiln_frame *frame, kiln_bytes *reply) {
    if (frame->version != KILN_PROTOCOL_VERSION || frame->size > KILN_MAX_FRAME_BYTES) {
        kiln_set_error("the compiler's reply is malformed");
        return false;
    }
    if (!kiln_bytes_grow(reply, frame->size)) kiln_set_error("out of host memory");
    return !reply->failed;
}

kiln_outcome kiln_process_ask(kiln_process *process, kiln_limits limits, const kiln_bytes *request,
                              kiln_bytes *reply) {
    exchange talk = {process, limits, kiln_seconds() + (double)limits.seconds, false};
    kiln_frame frame = {.version = KILN_PROTOCOL_VERSION,
                        .size = (uint32_t)request->size,
                        .seconds = (uint32_t)limits.seconds + ORPHAN_GRACE_SECONDS};
    if (transfer(&talk, POLLOUT, &frame, sizeof frame) &&
        transfer(&talk, POLLOUT, request->data, request->size) &&
        transfer(&talk, POLLIN, &frame, sizeof frame) && make_room(&frame, reply) &&
        transfer(&talk, POLLIN, reply->data, reply->size)) {
        reap_first(process);
        return frame.failed ? KILN_REJECTED : KILN_BUILT;
    }
    kiln_bytes_free(reply);
    if (talk.hung_up) {
        report_death(process);
        return KILN_DIED;
    }
    kiln_process_stop(process);
    return KILN_TERMINATED;
}
