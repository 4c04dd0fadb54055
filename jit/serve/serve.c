#include "jit/serve/serve.h"

#include "base/file.h"
#include "jit/serve/as_nvcc.h"
#include "jit/serve/refusals.h"
#include "jit/translate/translate.h"
#include "jit/whole/parts.h"
#include "jit/whole/whole.h"
#include "jit/wire/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { IDLE_MILLISECONDS = 10000 };

static kiln_jit_compile *compiler;
static bool needs_all_parts; /* for the rest of this request */

static bool receive(void *to, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = recv(KILN_WORKER_SOCKET, (char *)to + done, size - done, MSG_WAITALL);
        if (count <= 0) return false;
        done += (size_t)count;
    }
    return true;
}

/* The toolkit's headers and the worker's own text may need a part that the source does not name. So
 * only a compile with whole headers tells whether an error is the user's. */
static bool compile_once(const kiln_jit_request *request, kiln_jit_reply *reply) {
    if (needs_all_parts) return compiler(request, reply);
    size_t recorded = reply->records.size, logged = reply->log.size;
    kiln_parts_begin(request, kiln_builtin_headers);
    bool ok = compiler(request, reply);
    kiln_bytes left_out = {0};
    kiln_parts_end(&left_out);
    needs_all_parts = !ok && left_out.size;
    if (ok && left_out.size && request->wants_listings)
        kiln_jit_reply_listing(reply, "unused.txt", left_out.data, left_out.size);
    kiln_bytes_free(&left_out);
    if (!needs_all_parts) return ok;
    reply->records.size = recorded;
    reply->log.size = logged;
    kiln_bytes_add(&reply->log, "", 0);
    return compiler(request, reply);
}

static bool compile_cuda(const kiln_jit_request *request, kiln_jit_reply *reply) {
    return kiln_compile_as_nvrtc_or_nvcc(compile_once, request, reply);
}

static bool build(const kiln_jit_request *request, kiln_jit_reply *reply) {
    needs_all_parts = false;
    if (request->host) return kiln_translate_and_compile(compile_once, request, reply);
    if (*request->variant) return compiler(request, reply); /* its source is not text */
    return kiln_compile_whole_file(compile_cuda, request, kiln_builtin_headers, reply);
}

static bool answer(const kiln_bytes *encoded) {
    kiln_jit_request request;
    kiln_jit_reply reply = {0};
    bool ok = kiln_jit_request_decode(encoded, &request);
    if (ok) {
        kiln_frame frame = {.version = KILN_PROTOCOL_VERSION};
        frame.failed = !build(&request, &reply);
        if (frame.failed) kiln_name_refusals(&reply.log);
        kiln_jit_reply_finish(&reply);
        frame.size = (uint32_t)reply.records.size;
        ok = !reply.records.failed && reply.records.size <= KILN_MAX_FRAME_BYTES &&
             !kiln_file_write_open(KILN_WORKER_SOCKET, &frame, sizeof frame) &&
             !kiln_file_write_open(KILN_WORKER_SOCKET, reply.records.data, reply.records.size);
    }
    kiln_bytes_free(&reply.records);
    kiln_jit_request_free(&request);
    return ok;
}

static pid_t fork_or_exit(void) {
    pid_t child = fork();
    if (child >= 0) return child;
    perror("cannot start a process");
    _exit(EXIT_FAILURE);
}

static bool record(size_t offset, int32_t value) {
    return pwrite(STDOUT_FILENO, &value, sizeof value, (off_t)offset) == sizeof value;
}

/* A child of the host would hold up the host's `wait`, and become a zombie when it exits. So the
 * worker forks twice. The first process exits at once. The second stays only to record how the
 * third ends. The third returns from here and compiles. */
static void leave_the_host(void) {
    if (fcntl(KILN_WORKER_SOCKET, F_GETFD) < 0) return; /* somebody has run it by hand */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    if (fork_or_exit()) _exit(EXIT_SUCCESS);
    pid_t third = fork_or_exit();
    if (!third) {
        record(offsetof(kiln_worker_record, id), getpid());
        return;
    }
    int status = 0;
    while (waitpid(third, &status, 0) < 0 && errno == EINTR) continue;
    _exit(!record(offsetof(kiln_worker_record, status), status));
}

/* This runs before the constructors of the compiler's libraries. After them, the forks would have
 * to copy all the memory that they set up. */
__attribute__((used,
               section(".preinit_array"))) static void (*const first_step)(void) = leave_the_host;

int kiln_jit_serve(kiln_jit_compile *compile) {
    compiler = compile;
    struct pollfd library = {.fd = KILN_WORKER_SOCKET, .events = POLLIN};
    kiln_frame frame;
    while (poll(&library, 1, IDLE_MILLISECONDS) > 0 && receive(&frame, sizeof frame)) {
        if (frame.version != KILN_PROTOCOL_VERSION) {
            fputs("this worker belongs to another version of Kiln\n", stderr);
            return EXIT_FAILURE;
        }
        alarm(frame.seconds);
        kiln_bytes encoded = {0};
        bool ok = kiln_bytes_grow(&encoded, frame.size) && receive(encoded.data, frame.size) &&
                  answer(&encoded);
        kiln_bytes_free(&encoded);
        if (!ok) return EXIT_FAILURE;
        alarm(0);
    }
    return EXIT_SUCCESS;
}
