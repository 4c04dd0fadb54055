#include "base/error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* The key only frees a thread's message when the thread ends. */
static pthread_key_t message_key;
static pthread_once_t message_key_once = PTHREAD_ONCE_INIT;
static _Thread_local char *message;
static _Thread_local bool has_failed;

static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
static kiln_log_callback *log_callback;
static void *log_user;

static void drop_message(void *text) {
    free(text);
    message = NULL;
}

static void create_message_key(void) { pthread_key_create(&message_key, drop_message); }

const char *kiln_status_name(kiln_status status) {
#define NAME(name) #name,
    static const char *const names[] = {KILN_STATUSES(NAME)};
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "not a kiln_status";
}

const char *kiln_last_error(void) {
    if (message) return message;
    return has_failed ? "out of host memory" : "";
}

void kiln_set_error(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0) text = NULL;
    va_end(arguments);
    free(message);
    message = text;
    has_failed = true;
    pthread_once(&message_key_once, create_message_key);
    pthread_setspecific(message_key, text);
}

void kiln_set_log_callback(kiln_log_callback *callback, void *user) {
    pthread_mutex_lock(&log_lock);
    log_callback = callback;
    log_user = user;
    pthread_mutex_unlock(&log_lock);
}

void kiln_warn(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) return;
    pthread_mutex_lock(&log_lock);
    if (log_callback) {
        log_callback(text, log_user);
    } else {
        fprintf(stderr, "kiln: warning: %s\n", text);
    }
    pthread_mutex_unlock(&log_lock);
    free(text);
}
