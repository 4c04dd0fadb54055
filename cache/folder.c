#include "cache/folder.h"

#include "base/error.h"
#include "base/setting.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { DEFAULT_MAX_BYTES = 1 << 30 };

bool kiln_cache_trusts(const struct stat *status) {
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static int make_folders(const char *folder) {
    char path[PATH_MAX];
    for (size_t end = 1; folder[end - 1]; end++) {
        if (folder[end] != '/' && folder[end]) continue;
        snprintf(path, sizeof path, "%.*s", (int)end, folder);
        if (mkdir(path, S_IRWXU) && !folder[end] && errno != EEXIST) return -1;
    }
    return 0;
}

int kiln_cache_open_folder(const kiln_cache *cache, bool create) {
    const int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    int folder = open(cache->folder, flags);
    if (folder < 0 && errno == ENOENT && create && !make_folders(cache->folder))
        folder = open(cache->folder, flags);
    struct stat status;
    if (folder < 0 || (!fstat(folder, &status) && kiln_cache_trusts(&status))) return folder;
    close(folder);
    errno = EPERM;
    return -1;
}

void kiln_cache_warn(const kiln_cache *cache, int error) {
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&warned)) return;
    kiln_warn("kernels are not cached in %s: %s. Set KILN_CACHE_DIR to a folder of your own",
              cache->folder, error == EPERM ? "another user can write there" : strerror(error));
}

/* Judges the nearest folder above that exists. */
static bool is_on_network(const char *folder) {
    enum { LUSTRE = 0x0bd00bd0, GPFS = 0x47504653, BEEGFS = 0x19830326, PANFS = -0x55285516 };
    static const uint32_t network[] = {NFS_SUPER_MAGIC,
                                       AFS_SUPER_MAGIC,
                                       CEPH_SUPER_MAGIC,
                                       CIFS_SUPER_MAGIC,
                                       SMB2_SUPER_MAGIC,
                                       LUSTRE,
                                       GPFS,
                                       BEEGFS,
                                       (uint32_t)PANFS};
    char path[PATH_MAX];
    struct statfs system;
    snprintf(path, sizeof path, "%s", folder);
    while (statfs(path, &system)) {
        char *slash = strrchr(path, '/');
        if (!slash) return false;
        *slash = '\0';
    }
    for (size_t i = 0; i < sizeof network / sizeof *network; i++)
        if ((uint32_t)system.f_type == network[i]) return true;
    return false;
}

/* Users who share `parent` each get a private folder in it. */
static bool name_folder(kiln_cache *cache, const char *parent, const char *below) {
    return snprintf(cache->folder, PATH_MAX, "%s/%s%skiln-%u", parent, below, *below ? "/" : "",
                    geteuid()) < PATH_MAX;
}

static bool try_default(kiln_cache *cache, const char *parent, const char *below) {
    if (!parent || *parent != '/' || !name_folder(cache, parent, below) ||
        is_on_network(cache->folder))
        return false;
    int folder = kiln_cache_open_folder(cache, true);
    if (folder < 0) return false;
    bool is_writable = faccessat(folder, ".", W_OK, AT_EACCESS) == 0;
    close(folder);
    return is_writable;
}

static kiln_status use_named(kiln_cache *cache, const char *named) {
    char here[PATH_MAX];
    if (*named == '/' ? name_folder(cache, named, "")
                      : getcwd(here, sizeof here) && name_folder(cache, here, named))
        return KILN_OK;
    return kiln_fail(KILN_ERROR_ARGUMENT, "KILN_CACHE_DIR is \"%s\", which has no usable full path",
                     named);
}

kiln_status kiln_cache_init(kiln_cache *cache) {
    cache->folder[0] = '\0';
    cache->max_bytes = DEFAULT_MAX_BYTES;
    cache->max_entries = KILN_CACHE_MAX_ENTRIES;
    kiln_status status =
        kiln_setting_number("KILN_CACHE_MAX_BYTES", "bytes", 0, INT64_MAX, &cache->max_bytes);
    if (status || !cache->max_bytes) return status;

    const char *named = kiln_setting("KILN_CACHE_DIR"), *xdg = kiln_setting("XDG_CACHE_HOME");
    if (named) return use_named(cache, named);
    bool found =
        xdg ? try_default(cache, xdg, "") : try_default(cache, kiln_setting("HOME"), ".cache");
    if (!found && !try_default(cache, kiln_setting("TMPDIR"), "")) name_folder(cache, P_tmpdir, "");
    return KILN_OK;
}
