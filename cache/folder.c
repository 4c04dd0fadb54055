#include "cache/folder.h"

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { HALF_DIGITS = 16, KEY_DIGITS = 2 * HALF_DIGITS };

void kiln_name_write(char name[KILN_NAME_SIZE], kiln_hash key, int number, const char *suffix) {
    snprintf(name, KILN_NAME_SIZE, "%016" PRIx64 "%016" PRIx64 "-%c%s", key.high64, key.low64,
             '0' + number, suffix);
}

bool kiln_name_read(const char *name, const char *suffix, kiln_hash *key) {
    if (strspn(name, "0123456789abcdef") != KEY_DIGITS || name[KEY_DIGITS] != '-' ||
        strspn(name + KEY_DIGITS + 1, "0123456789") != 1 ||
        strcmp(name + KEY_DIGITS + 2, suffix) != 0)
        return false;
    char high[HALF_DIGITS + 1] = "";
    memcpy(high, name, HALF_DIGITS);
    key->high64 = strtoull(high, NULL, 16);
    key->low64 = strtoull(name + HALF_DIGITS, NULL, 16);
    return true;
}

bool kiln_folder_trusts(kiln_folder folder, const struct stat *status) {
    if (folder.is_tier) return !(status->st_mode & S_IWOTH);
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

int kiln_folder_open(const char *path, bool is_tier, bool create, kiln_folder *out) {
    const int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC | (is_tier ? 0 : O_NOFOLLOW);
    kiln_folder folder = {open(path, flags), is_tier};
    int error = folder.descriptor < 0 ? errno : 0;
    if (error == ENOENT && create && !(error = kiln_make_folders(path, is_tier ? 0755 : 0700))) {
        folder.descriptor = open(path, flags);
        if (folder.descriptor < 0) error = errno;
    }
    *out = folder;
    if (folder.descriptor < 0) return error;
    struct stat status;
    if (!fstat(folder.descriptor, &status) && kiln_folder_trusts(folder, &status)) return 0;
    close(folder.descriptor);
    return EPERM;
}

int kiln_folder_visit(int folder, const char *suffix, kiln_file_visitor *visit, void *state) {
    int copy = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (copy < 0) return errno;
    DIR *listing = fdopendir(copy);
    if (!listing) {
        close(copy);
        return ENOMEM;
    }
    for (struct dirent *item; (item = readdir(listing));) {
        kiln_hash key;
        struct stat status;
        if (kiln_name_read(item->d_name, suffix, &key) &&
            !fstatat(folder, item->d_name, &status, AT_SYMLINK_NOFOLLOW) && S_ISREG(status.st_mode))
            visit(folder, item->d_name, &status, state);
    }
    closedir(listing);
    return 0;
}

const char *kiln_next_tier(const char *tier) { return tier + strlen(tier) + 1; }

const char *kiln_cache_fault_text(int error) {
    return error == EPERM     ? "another user can write it"
           : error == EBADMSG ? "it is damaged"
                              : strerror(error);
}
