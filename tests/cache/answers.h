/* Kernels that differ only in the number that they give, so that a mix-up shows. Nothing here uses
 * cmocka, so child processes and benchmarks can call it. */
#pragma once

#include <kiln/kiln.h>
#include <sys/types.h>

/* Valid until this thread's next call. */
const kiln_source *answer_source(int answer);

/* Runs the program's kernel. Prints why and returns false unless it gives `answer`. */
bool gives_answer(kiln_queue *queue, kiln_program *program, int answer);

/* Builds and runs that kernel in a new context on the CPU. Returns how many compiles it took, or
 * prints why and returns ANSWER_FAILED. */
enum { ANSWER_FAILED = 100 };
int get_answer(int answer);

/* Calls `work` in a child process, whose exit status is the result. */
pid_t start_child(int (*work)(int), int argument);

/* The exit status, or ANSWER_FAILED after a signal. */
int finish_child(pid_t child);

typedef struct crowd {
    int right, compiles;
} crowd;

/* `size` processes all call get_answer at one moment. */
crowd run_crowd(int size, int answer);

typedef struct killing {
    int with_leftovers; /* pairs of kills that left a lock or a partial entry behind */
    int wrong;          /* builds that failed or gave another answer, and damaged entries */
} killing;

/* Kills pairs of processes at seeded moments while they store and prune real entries, and after
 * each builds and runs a kernel from that cache. It sets KILN_CACHE_MAX_ENTRIES meanwhile. */
killing run_killing(int kills);

/* The user's cache folder. Valid until the next call. */
const char *cache_folder(void);

/* How many files below that folder match a shell pattern. */
int count_cache_files(const char *pattern);
