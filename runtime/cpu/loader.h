/* Maps a kernel binary. Unlike dlopen this needs no file, holds no descriptor, and gives each load
 * its own variables. */
#pragma once

#include <elf.h>
#include <kiln/kiln.h>

typedef struct kiln_image {
    char *base;
    size_t size;
    const Elf64_Sym *symbols;
    size_t symbol_count;
    const char *names;
} kiln_image;

/* What the binary imports is sought in `parent` first, which may be NULL. */
kiln_status kiln_image_load(const char *binary, size_t size, const kiln_image *parent,
                            kiln_image *out);
void *kiln_image_find(const kiln_image *image, const char *name);
void kiln_image_unload(kiln_image *image);
