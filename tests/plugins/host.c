/* A program that does not link Kiln opens, runs and closes each plug-in, several times over.
 *   plugin-host DEVICE PLUGIN... */
#include <dirent.h>
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <string.h>

static int count_entries(const char *path) {
    DIR *folder = opendir(path);
    if (!folder) err(1, "%s", path);
    int count = 0;
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}

static void run_once(const char *device, const char *path) {
    void *plugin = dlopen(path, RTLD_NOW), *address = plugin ? dlsym(plugin, "plugin_run") : NULL;
    if (!address) errx(1, "%s", dlerror());
    const char *(*run)(const char *, int *);
    memcpy((void *)&run, (const void *)&address, sizeof run);
    int result[2];
    const char *error = run(device, result);
    if (error) errx(1, "%s", error);
    printf("%d %d, ", result[0], result[1]);
    if (dlclose(plugin) || dlopen(path, RTLD_NOW | RTLD_NOLOAD)) errx(1, "%s stayed loaded", path);
}

int main(int argc, char **argv) {
    enum { ROUNDS = 20 };
    int files = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 2; i < argc; i++) run_once(argv[1], argv[i]);
        if (!round) files = count_entries("/proc/self/fd");
    }
    /* A compiler may have started since for a form that is built in the background. */
    if (count_entries("/proc/self/fd") >= files + ROUNDS - 1) errx(1, "each round leaks a file");
    return 0;
}
