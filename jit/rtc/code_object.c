#include "jit/rtc/code_object.h"

#include <elf.h>
#include <string.h>

#define DESCRIPTOR_SUFFIX ".kd"
#define EXIT_LABEL "__kiln_exit_" /* see kernels/hip/primitives.h */

typedef struct symbol_table {
    const Elf64_Sym *items;
    size_t count;
    const char *names;
    size_t names_size;
} symbol_table;

typedef struct elf_file {
    const kiln_bytes *bytes;
    const Elf64_Shdr *sections;
    size_t section_count;
} elf_file;

/* NULL unless it lies within the file. A NUL follows the file, so every string in it ends. */
static const void *part(const kiln_bytes *bytes, size_t offset, size_t size, size_t alignment) {
    bool fits = offset <= bytes->size && size <= bytes->size - offset && offset % alignment == 0;
    return fits ? bytes->data + offset : NULL;
}

static const Elf64_Shdr *find_section(const elf_file *elf, unsigned type) {
    for (size_t i = 0; i < elf->section_count; i++)
        if (elf->sections[i].sh_type == type) return &elf->sections[i];
    return NULL;
}

static bool read_symbols(const elf_file *elf, unsigned type, symbol_table *out) {
    const Elf64_Shdr *table = find_section(elf, type);
    if (!table || table->sh_link >= elf->section_count) return false;
    const Elf64_Shdr *names = &elf->sections[table->sh_link];
    *out = (symbol_table){part(elf->bytes, table->sh_offset, table->sh_size, sizeof(Elf64_Addr)),
                          table->sh_size / sizeof *out->items,
                          part(elf->bytes, names->sh_offset, names->sh_size, 1), names->sh_size};
    return out->items && out->names;
}

static const char *name_of(const symbol_table *table, const Elf64_Sym *symbol) {
    return symbol && symbol->st_name < table->names_size ? table->names + symbol->st_name : "";
}

static const Elf64_Sym *find_named(const symbol_table *table, const char *name) {
    for (size_t i = 0; i < table->count; i++)
        if (!strcmp(name_of(table, &table->items[i]), name)) return &table->items[i];
    return NULL;
}

static const Elf64_Sym *find_around(const symbol_table *table, Elf64_Addr address) {
    for (size_t i = 0; i < table->count; i++)
        if (address - table->items[i].st_value < table->items[i].st_size) return &table->items[i];
    return NULL;
}

static void read_definitions(const symbol_table *table, rtc_contents *out) {
    for (const Elf64_Sym *symbol = table->items; symbol < table->items + table->count; symbol++) {
        if (ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT || symbol->st_shndx == SHN_UNDEF) continue;
        const char *name = name_of(table, symbol), *dot = strrchr(name, '.');
        if (dot && !strcmp(dot, DESCRIPTOR_SUFFIX))
            rtc_contents_found_kernel(out, name, (size_t)(dot - name));
        else if (!dot) /* Clang's own tables have dots */
            rtc_contents_found_variable(out, name, strlen(name), symbol->st_size);
    }
}

/* A raise outside any kernel may be reached from all of them. */
static void find_raises(const symbol_table *table, rtc_contents *contents) {
    for (const Elf64_Sym *label = table->items; label < table->items + table->count; label++) {
        if (strncmp(name_of(table, label), EXIT_LABEL, strlen(EXIT_LABEL)) != 0) continue;
        const char *function = name_of(table, find_around(table, label->st_value));
        bool is_in_kernel = false;
        for (size_t i = 0; i < contents->kernel_count; i++)
            is_in_kernel |= !strcmp(contents->kernels[i].symbol, function);
        contents->has_raising_function |= !is_in_kernel;
        for (size_t i = 0; i < contents->kernel_count; i++)
            contents->kernels[i].can_raise |=
                !is_in_kernel || !strcmp(contents->kernels[i].symbol, function);
    }
}

/* The symbol that the loader will store at `address`. */
static const char *pointee(const elf_file *elf, const symbol_table *all, Elf64_Addr address) {
    const Elf64_Shdr *section = find_section(elf, SHT_RELA);
    const Elf64_Rela *list =
        section ? part(elf->bytes, section->sh_offset, section->sh_size, sizeof address) : NULL;
    symbol_table exported;
    if (!list || !read_symbols(elf, SHT_DYNSYM, &exported)) return "";
    for (size_t i = 0; i < section->sh_size / sizeof *list; i++) {
        if (list[i].r_offset != address) continue;
        size_t number = ELF64_R_SYM(list[i].r_info);
        if (!number) return name_of(all, find_around(all, (Elf64_Addr)list[i].r_addend));
        return number < exported.count ? name_of(&exported, &exported.items[number]) : "";
    }
    return "";
}

static bool open_elf(const kiln_bytes *binary, elf_file *elf, symbol_table *all) {
    const Elf64_Ehdr *header = part(binary, 0, sizeof *header, 1);
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0) return false;
    *elf = (elf_file){
        binary,
        part(binary, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), sizeof(Elf64_Addr)),
        header->e_shnum};
    return elf->sections && read_symbols(elf, SHT_SYMTAB, all);
}

void rtc_visit_functions(const kiln_bytes *binary, rtc_function_visitor *visit, void *state) {
    elf_file elf;
    symbol_table all;
    if (!open_elf(binary, &elf, &all)) return;
    for (const Elf64_Sym *symbol = all.items; symbol < all.items + all.count; symbol++) {
        if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_shndx >= elf.section_count)
            continue;
        const Elf64_Shdr *text = &elf.sections[symbol->st_shndx];
        const char *code =
            part(binary, text->sh_offset + symbol->st_value - text->sh_addr, symbol->st_size, 1);
        if (code) visit(name_of(&all, symbol), code, symbol->st_size, state);
    }
}

bool rtc_read_code_object(rtc_output *output, size_t name_count) {
    elf_file elf;
    symbol_table all;
    if (!open_elf(&output->binary, &elf, &all)) return false;
    read_definitions(&all, &output->contents);
    find_raises(&all, &output->contents);
    const Elf64_Sym *names = find_named(&all, RTC_NAMES_SYMBOL);
    for (size_t i = 0; i < name_count; i++)
        rtc_strings_add(&output->symbols, "%s",
                        names ? pointee(&elf, &all, names->st_value + i * sizeof(Elf64_Addr)) : "");
    return true;
}
