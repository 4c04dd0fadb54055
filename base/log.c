#include "base/error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kiln_log_callback *log_callback;
static void *log_user;

static void unlock_in_child(void) { lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER; }
__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, unlock_in_child);
}

void kiln_set_log_callback(kiln_log_callback *callback, void *user) {
    pthread_mutex_lock(&lock);
    log_callback = callback;
    log_user = user;
    pthread_mutex_unlock(&lock);
}

__attribute__((format(printf, 2, 0))) static void write_line(const char *label, const char *format,
                                                             va_list arguments) {
    char *text;
    if (vasprintf(&text, format, arguments) < 0) return;
    pthread_mutex_lock(&lock);
    if (log_callback) {
        log_callback(text, log_user);
    } else {
        fprintf(stderr, "kiln: %s%s\n", label, text);
    }
    pthread_mutex_unlock(&lock);
    free(text);
}

void kiln_warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line("warning: ", format, arguments);
    va_end(arguments);
}

void kiln_log(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line("", format, arguments);
    va_end(arguments);
}
