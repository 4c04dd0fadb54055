#include "tests/support/absence.h"

#include <err.h>
#include <kiln/kiln.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Any other error is a fault. */
static const struct absence {
    const char *backend, *says;
    const char *compiler; /* what is missing, if not the device */
    bool is_of_driver;    /* which a fake one never is */
} absences[] = {
    {"cpu", "built without LLVM", NULL, false},
    {"check", "built without LLVM", NULL, false},
    {"cuda", "(libcuda.so.1: cannot open shared object file: No such file", NULL, true},
    {"cuda", "finds no visible GPU", NULL, true},
    {"cuda", "no NVRTC; install", "nvrtc", false},
    {"hip", "there is no HIP of ROCm", NULL, true},
    {"hip", "finds no visible GPU", NULL, true},
    {"hip", "no hipRTC", "hiprtc", false},
    {"toolkit", "is one of NVIDIA's headers; install", NULL, false},
    {"toolkit", "is not with NVIDIA's other headers", NULL, false},
    {"toolkit", "If that header is CUDA's, install it", NULL, false},
};

static bool has_word(const char *list, const char *word, size_t length) {
    for (size_t each; *(list += strspn(list, ", ")); list += each)
        if ((each = strcspn(list, ", ")) == length && !strncmp(list, word, length)) return true;
    return false;
}

/* A misspelt name would require nothing. */
static const char *required_names(void) {
    static const char known[] = "cpu, check, cuda, hip, nvrtc, hiprtc, toolkit";
    const char *names = getenv("KILN_TEST_REQUIRE");
    for (const char *at = names; at && *(at += strspn(at, ", ")); at += strcspn(at, ", "))
        if (!has_word(known, at, strcspn(at, ", ")))
            errx(EXIT_FAILURE, "KILN_TEST_REQUIRE is \"%s\"; list some of %s", names, known);
    return names ? names : "";
}

static bool is_required(const char *name) {
    return name && has_word(required_names(), name, strlen(name));
}

static bool has_fake_driver(const char *backend) {
    if (!strcmp(backend, "hip")) return getenv("FAKE_HIP_TARGET");
    const char *folders = getenv("LD_LIBRARY_PATH");
    return folders && strstr(folders, FAKE_DRIVER_FOLDER);
}

static const struct absence *absence_of(const char *backend, const char *error) {
    static const struct absence turned_off = {0};
    if (strstr(error, "turned off by KILN_DISABLE")) return &turned_off;
    for (size_t i = 0; i < sizeof absences / sizeof *absences; i++) {
        const struct absence *each = &absences[i];
        if (!strcmp(each->backend, backend) && strstr(error, each->says))
            return each->is_of_driver && has_fake_driver(backend) ? NULL : each;
    }
    return NULL;
}

bool test_may_skip(const char *backend, const char *error) {
    /* The device works, but the test is for another processor. */
    if (strstr(error, "this processor runs") &&
        (strstr(error, "TARGET is \"x86-64-v") || strstr(error, "TARGET is \"aarch64-v")))
        return true;
    const struct absence *absence = absence_of(backend, error);
    return absence && !is_required(backend) && !is_required(absence->compiler);
}

void test_give_up(const char *backend, const char *error) {
    if (test_may_skip(backend, error)) errx(TEST_SKIPPED, "skipped: %s", error);
    errx(EXIT_FAILURE, "%s is %s: %s", backend,
         absence_of(backend, error) ? "absent, against KILN_TEST_REQUIRE" : "broken", error);
}

void test_need(const char *selector) {
    char backend[32];
    snprintf(backend, sizeof backend, "%.*s", (int)strcspn(selector, ":"), selector);
    required_names();
    if (kiln_backend_check(backend)) test_give_up(backend, kiln_last_error());
}
