/* A compiler that does as its source says. Otherwise its binary is its process ID and the source.
 */
#include "jit/serve/serve.h"
#include "jit/wire/protocol.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const kiln_header kiln_builtin_headers[] = {{0}};

static void eat_memory(void) {
    for (int i = 0; i < 1024; i++) {
        void *pages = mmap(NULL, 1 << 20, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED) break;
        memset(pages, 1, 1 << 20);
    }
    pause();
}

static bool compile(const kiln_jit_request *request, kiln_jit_reply *reply) {
    const char *order = request->source;
    if (!strcmp(order, "crash")) {
        fputs("last words", stderr);
        abort();
    }
    if (!strcmp(order, "exit")) _exit(3);
    if (!strcmp(order, "hang")) pause();
    if (!strcmp(order, "eat")) eat_memory();
    if (!strcmp(order, "babble")) dprintf(KILN_WORKER_SOCKET, "this is not a frame");
    if (!strcmp(order, "garble")) kiln_put_number(&reply->records, 12345);

    kiln_bytes binary = {0};
    kiln_bytes_printf(&binary, "%d %s", getpid(), order);
    kiln_jit_reply_binary(reply, binary.data, binary.size);
    kiln_bytes_free(&binary);
    kiln_bytes_printf(&reply->log, "the log");
    return strcmp(order, "fail") != 0;
}

int main(void) { return kiln_jit_serve(compile); }
