#include "runtime/cpu/loader.h"

#include "base/error.h"
#include "base/file.h"
#include "jit/wire/check_abi.h"
#include "runtime/cpu/processor.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

void *kiln_image_find(const kiln_image *image, const char *name) {
    for (size_t k = 0; k < image->symbol_count; k++) {
        const Elf64_Sym *symbol = &image->symbols[k];
        if (symbol->st_shndx != SHN_UNDEF && !strcmp(image->names + symbol->st_name, name))
            return image->base + symbol->st_value;
    }
    return NULL;
}

static uintptr_t find_import(const kiln_image *parent, const char *name) {
#define CALL(function) {#function, (uintptr_t)(function)}
    const struct {
        const char *name;
        uintptr_t address;
    } calls[] = {CALL(kiln_cpu_raise),          CALL(kiln_cpu_printf),
                 CALL(kiln_cpu_self),           CALL(kiln_cpu_barrier),
                 CALL(kiln_cpu_yield),          CALL(kiln_cpu_warp),
                 CALL(kiln_cpu_stop),           CALL(kiln_cpu_index),
                 CALL(kiln_cpu_add_later),      CALL(kiln_check_access),
                 CALL(kiln_check_step),         CALL(kiln_check_mirror),
                 CALL(kiln_check_copy_masks),   CALL(kiln_check_use),
                 CALL(kiln_check_copied),       CALL(kiln_check_offer),
                 CALL(kiln_check_receive),      CALL(kiln_check_store),
                 CALL(kiln_check_load),         CALL(kiln_cpu_wait),
                 CALL(kiln_cpu_clock),          CALL(kiln_cpu_named_barrier),
                 CALL(kiln_cpu_heap_take),      CALL(kiln_cpu_heap_give_back),
                 CALL(kiln_cpu_is_cooperative), CALL(kiln_cpu_join_grid),
                 CALL(kiln_cpu_space),          CALL(kiln_cpu_dynamic_shared_bytes)};
#undef CALL
    for (size_t k = 0; k < sizeof calls / sizeof *calls; k++)
        if (!strcmp(name, calls[k].name)) return calls[k].address;

    /* libm brings libc, and libgcc_s has 128-bit division and half conversions. */
    static const char *const libraries[] = {"libm.so.6", "libmvec.so.1", "libgcc_s.so.1"};
    static void *_Atomic handles[sizeof libraries / sizeof *libraries];
    void *address = parent ? kiln_image_find(parent, name) : NULL;
    for (size_t k = 0; !address && k < sizeof libraries / sizeof *libraries; k++) {
        if (!handles[k]) handles[k] = dlopen(libraries[k], RTLD_NOW | RTLD_LOCAL);
        if (handles[k]) address = dlsym(handles[k], name);
    }
    return (uintptr_t)address;
}

static kiln_status relocate(const kiln_image *image, const kiln_image *parent, Elf64_Addr table,
                            size_t bytes) {
    const Elf64_Rela *entries = (const Elf64_Rela *)(image->base + table);
    for (size_t k = 0; k < bytes / sizeof *entries; k++) {
        uint32_t type = ELF64_R_TYPE(entries[k].r_info);
        if (type != KILN_RELOCATION_RELATIVE && type != KILN_RELOCATION_ABSOLUTE &&
            type != KILN_RELOCATION_DATA && type != KILN_RELOCATION_CALL)
            return kiln_fail(KILN_ERROR_COMPILE, "a kernel binary has a relocation of type %u",
                             type);
        const Elf64_Sym *symbol = &image->symbols[ELF64_R_SYM(entries[k].r_info)];
        const char *name = image->names + symbol->st_name;
        uintptr_t value = (uintptr_t)image->base + symbol->st_value;
        if (type != KILN_RELOCATION_RELATIVE && symbol->st_shndx == SHN_UNDEF)
            value = find_import(parent, name);
        if (!value && ELF64_ST_BIND(symbol->st_info) != STB_WEAK)
            return kiln_fail(KILN_ERROR_COMPILE, "a kernel needs \"%s\", which this system lacks",
                             name);
        value += (uintptr_t)entries[k].r_addend;
        memcpy(image->base + entries[k].r_offset, &value, sizeof value);
    }
    return KILN_OK;
}

/* Reads the dynamic section into `tags`, and finds the symbols by it. */
static void find_symbols(kiln_image *image, const void *dynamic, Elf64_Xword tags[DT_NUM]) {
    for (const Elf64_Dyn *entry = dynamic; entry->d_tag; entry++)
        if (entry->d_tag > 0 && entry->d_tag < DT_NUM) tags[entry->d_tag] = entry->d_un.d_val;
    image->symbols = (const Elf64_Sym *)(image->base + tags[DT_SYMTAB]);
    image->symbol_count = ((const Elf64_Word *)(image->base + tags[DT_HASH]))[1];
    image->names = image->base + tags[DT_STRTAB];
}

/* Returns NULL unless the binary is one for this machine, with all its segments inside it. */
static const Elf64_Phdr *find_segments(const char *binary, size_t size, size_t *count) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)binary;
    if (size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_machine != KILN_ELF_MACHINE || header->e_phoff > size ||
        header->e_phnum > (size - header->e_phoff) / sizeof(Elf64_Phdr))
        return NULL;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(binary + header->e_phoff);
    for (const Elf64_Phdr *s = segments; s < segments + header->e_phnum; s++)
        if (s->p_offset > size || s->p_filesz > size - s->p_offset || s->p_filesz > s->p_memsz)
            return NULL;
    *count = header->e_phnum;
    return segments;
}

/* Makes code, constants and relocated constants (PT_GNU_RELRO) read-only. The linker gives each its
 * own pages, even at the largest page size. */
static kiln_status protect(const kiln_image *image, const Elf64_Phdr *segment) {
    if (segment->p_type != PT_GNU_RELRO && (segment->p_type != PT_LOAD || segment->p_flags & PF_W))
        return KILN_OK;
    char *start = image->base + segment->p_vaddr;
    bool is_code = segment->p_flags & PF_X;
    /* Arm's instruction cache does not see ordinary writes. */
    if (is_code) __builtin___clear_cache(start, start + segment->p_memsz);
    size_t before = (uintptr_t)start % (size_t)getpagesize();
    if (!mprotect(start - before, segment->p_memsz + before, PROT_READ | (is_code ? PROT_EXEC : 0)))
        return KILN_OK;
    return kiln_fail(KILN_ERROR_DEVICE, "cannot make a kernel %s: %s",
                     is_code ? "executable" : "read-only", strerror(errno));
}

kiln_status kiln_image_load(const char *binary, size_t size, const kiln_image *parent,
                            kiln_image *out) {
    size_t count = 0;
    const Elf64_Phdr *segments = find_segments(binary, size, &count);
    kiln_image image = {0};
    const char *dynamic = NULL;
    for (size_t k = 0; k < count; k++) {
        if (segments[k].p_type == PT_DYNAMIC) dynamic = binary + segments[k].p_offset;
        if (segments[k].p_type == PT_LOAD) image.size = segments[k].p_vaddr + segments[k].p_memsz;
    }
    if (!dynamic || !image.size) return kiln_fail(KILN_ERROR_COMPILE, "a kernel binary is damaged");
    image.base = mmap(NULL, image.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (image.base == MAP_FAILED) return kiln_out_of_memory();
    for (size_t k = 0; k < count; k++)
        if (segments[k].p_type == PT_LOAD)
            memcpy(image.base + segments[k].p_vaddr, binary + segments[k].p_offset,
                   segments[k].p_filesz);

    Elf64_Xword tags[DT_NUM] = {0};
    find_symbols(&image, dynamic, tags);
    kiln_status status = relocate(&image, parent, tags[DT_RELA], tags[DT_RELASZ]);
    if (!status) status = relocate(&image, parent, tags[DT_JMPREL], tags[DT_PLTRELSZ]);
    for (size_t k = 0; !status && k < count; k++) status = protect(&image, &segments[k]);
    if (status)
        kiln_image_unload(&image);
    else
        *out = image;
    return status;
}

/* With RTLD_LAZY, dlopen accepts the imports that it cannot resolve, and this binds them before
 * their first use. The path has the process's ID, since for the debugger "self" would mean the
 * debugger. */
kiln_status kiln_image_open_for_debugger(const char *binary, size_t size, kiln_image *out) {
    size_t count = 0;
    const Elf64_Phdr *segments = find_segments(binary, size, &count);
    kiln_image image = {.file = memfd_create("kiln", MFD_CLOEXEC)};
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), image.file);
    bool is_written = image.file >= 0 && !kiln_file_write_open(image.file, binary, size);
    struct link_map *map;
    if (!is_written || !(image.library = dlopen(path, RTLD_LAZY | RTLD_LOCAL)) ||
        dlinfo(image.library, RTLD_DI_LINKMAP, (void *)&map)) {
        kiln_status status = kiln_fail(KILN_ERROR_DEVICE, "cannot load a kernel for debugging: %s",
                                       is_written ? dlerror() : strerror(errno));
        if (image.file >= 0) close(image.file);
        return status;
    }
    kiln_status status = KILN_OK;
    for (size_t k = 0; k < count; k++) {
        if (segments[k].p_type != PT_DYNAMIC) continue;
        image.base = (char *)map->l_ld - segments[k].p_vaddr;
        Elf64_Xword tags[DT_NUM] = {0};
        find_symbols(&image, binary + segments[k].p_offset, tags);
        status = relocate(&image, NULL, tags[DT_JMPREL], tags[DT_PLTRELSZ]);
    }
    if (status)
        kiln_image_unload(&image);
    else
        *out = image;
    return status;
}

void kiln_image_name_for_perf(const kiln_image *image, uintptr_t address, const char *kernel,
                              const char *executor) {
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    int file =
        open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    struct stat status;
    bool is_ours =
        file >= 0 && !fstat(file, &status) && status.st_uid == geteuid() && status.st_nlink == 1;
    for (size_t k = 0; is_ours && k < image->symbol_count; k++)
        if ((uintptr_t)image->base + image->symbols[k].st_value == address)
            dprintf(file, "%lx %lx %s [kiln %s]\n", address, image->symbols[k].st_size, kernel,
                    executor);
    if (file >= 0) close(file);
}

void kiln_image_unload(kiln_image *image) {
    if (image->library) {
        dlclose(image->library);
        close(image->file);
    } else if (image->base) {
        munmap(image->base, image->size);
    }
    image->base = NULL;
}
