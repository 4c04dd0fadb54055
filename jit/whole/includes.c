/* Finds and reads the user's headers. Kiln's and the toolkit's are left to the compiler, and any
 * other is passed over. */
#include "base/file.h"
#include "jit/text/places.h"
#include "jit/whole/headers.h"
#include "jit/whole/platform.h"
#include "jit/whole/preprocess.h"
#include "jit/wire/nvrtc_options.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BOM "\xef\xbb\xbf"

enum { MOST_DEPTH = 200 };

/* The headers there would hide Kiln's own, which stand in for them. */
static bool is_system_folder(const char *folder) {
    char path[PATH_MAX];
    kiln_normalise_path(folder, path);
    if (!strcmp(path, "/usr/include")) return true;
    return snprintf(path, sizeof path, "%s/cuda_device_runtime_api.h", folder) < PATH_MAX &&
           !access(path, F_OK);
}

void whole_list_folders(whole_job *job) {
    for (const char *const *folder = job->request->include_dirs; *folder; folder++)
        if (!is_system_folder(*folder))
            whole_append(&job->folders, (const void *)folder, sizeof *folder);
    kiln_clang_options options = {0};
    kiln_options_for_clang(job->request, &options);
    KILN_EACH_ARGUMENT (argument, options) {
        if (strncmp(argument, "-I/", strlen("-I/")) != 0 || is_system_folder(argument + 2))
            continue;
        const char *folder = whole_format(&job->owned, "%s", argument + 2);
        whole_append(&job->folders, (const void *)&folder, sizeof folder);
    }
    kiln_clang_options_free(&options);
    whole_append(&job->folders, (const void *)&(const char *){NULL}, sizeof(void *));
}

static whole_file read_from_memory(whole_job *job, const char *path) {
    char wanted[PATH_MAX], name[PATH_MAX];
    kiln_normalise_path(path, wanted);
    if (strncmp(wanted, KILN_MEMORY_FOLDER_, strlen(KILN_MEMORY_FOLDER_)) != 0)
        return (whole_file){0};
    for (const kiln_header *header = job->request->headers; header->name; header++) {
        kiln_normalise_path(header->name, name);
        if (!strcmp(wanted + strlen(KILN_MEMORY_FOLDER_) - 1, name))
            return (whole_file){.name = header->name,
                                .identity = whole_format(&job->owned, "%s", wanted),
                                .text = header->text};
    }
    return (whole_file){0};
}

static whole_file read_from_disk(whole_job *job, const char *path) {
    kiln_bytes contents = {0};
    int error = kiln_file_read(path, KILN_MAX_SOURCE_BYTES, &contents);
    size_t size = contents.size;
    whole_file found = {.name = path, .text = whole_keep(&job->owned, &contents)};
    if (error) {
        kiln_jit_reply_absent(&job->tried, path);
        bool is_absent = error == ENOENT || error == ENOTDIR || error == EISDIR || error == EINVAL;
        return (whole_file){.name = path, .problem = is_absent ? NULL : strerror(error)};
    }
    kiln_jit_reply_read(&job->tried, path, found.text, size);
    if (strlen(found.text) != size) found.problem = "it holds a NUL byte; save it as UTF-8 text";
    if (!strncmp(found.text, BOM, strlen(BOM))) found.text += strlen(BOM);
    char real[PATH_MAX];
    found.identity = whole_format(&job->owned, "%s", realpath(path, real) ? real : path);
    return found;
}

/* Each path is read once, so that all readings of the source see the same bytes. */
static whole_file look_in(whole_job *job, const char *folder, const char *name) {
    const char *slash = *folder && folder[strlen(folder) - 1] != '/' ? "/" : "";
    char wanted[PATH_MAX + 1]; /* a path that is cut off here is still too long to open */
    snprintf(wanted, sizeof wanted, "%s%s%s", folder, slash, name);
    WHOLE_EACH (const whole_file, each, job->files)
        if (!strcmp(each->path, wanted)) return *each;
    const char *path = whole_format(&job->owned, "%s", wanted);
    whole_file found = whole_matches(path, KILN_MEMORY_FOLDER_ "*") ? read_from_memory(job, path)
                                                                    : read_from_disk(job, path);
    found.path = path;
    found.folder = whole_format(&job->owned, "%.*s", (int)(strrchr(path, '/') + 1 - path), path);
    whole_append(&job->files, &found, sizeof found);
    return found;
}

static whole_file look_in_folders(whole_job *job, const char *name, int first) {
    const char *const *folders = (const char *const *)job->folders.data;
    whole_file found = {0};
    for (int i = first; !found.text && !found.problem && folders[i]; i++) {
        found = look_in(job, folders[i], name);
        found.next_folder = i + 1;
    }
    return found;
}

whole_file whole_find_file(whole_job *job, const char *name, const char *own_folder) {
    if (*name == '/') return look_in(job, "", name);
    whole_file found = *own_folder ? look_in(job, own_folder, name) : (whole_file){0};
    if (!found.text) found = look_in(job, KILN_MEMORY_FOLDER_, name);
    return found.text ? found : look_in_folders(job, name, 0);
}

const char *whole_included_name(whole_job *job, const char *at) {
    if (*at != '<' && *at != '"') return NULL;
    return whole_format(&job->owned, "%.*s", (int)strcspn(at + 1, *at == '<' ? ">\n" : "\"\n"),
                        at + 1);
}

static whole_file find(whole_reader *reader, const char *name, bool is_quoted, bool is_next) {
    whole_job *job = reader->unit->job;
    if (is_next && *name != '/') return look_in_folders(job, name, reader->input->next_folder);
    return whole_find_file(job, name, is_quoted ? reader->input->folder : "");
}

static bool is_built_in(const whole_job *job, const char *name) {
    for (const kiln_header *header = job->built_in; header->name; header++)
        if (!strcmp(strchrnul(header->name, '/') + 1, name)) return true;
    return false;
}

static void enter(whole_reader *reader, whole_file found) {
    WHOLE_EACH (const char *, identity, reader->read_once)
        if (!strcmp(*identity, found.identity)) return;
    whole_input *outer = reader->input;
    whole_spend(reader, strlen(found.text) + PATH_MAX);
    if (outer->depth == MOST_DEPTH) whole_fail(reader, "the headers are nested too deeply");
    reader->input = whole_allocate(&reader->unit->owned, sizeof *outer);
    *reader->input = (whole_input){.outer = outer,
                                   .name = found.name,
                                   .folder = found.folder,
                                   .identity = found.identity,
                                   .next_folder = found.next_folder,
                                   .depth = outer->depth + 1,
                                   .outer_groups = whole_open_groups(reader),
                                   .at = found.text,
                                   .line_start = found.text,
                                   .line = 1};
}

static void leave_to_compiler(whole_reader *reader, const whole_input *place, const char *name) {
    whole_piece *piece = whole_add_directive(
        reader, place, whole_format(&reader->unit->owned, "#include <%s>", name));
    piece->doubt = NULL;
    piece->signs = whole_library_signs(name);
    if (piece->signs) piece->kind = WHOLE_LIBRARY;
    reader->unit->has_library |= piece->signs != NULL;
}

static void supply_macros(whole_reader *reader, const whole_input *place, const char *header) {
    for (const char *at = whole_macros_of(header), *end; (end = strchr(at, '\n')); at = end + 1)
        whole_add_directive(reader, place,
                            whole_format(&reader->unit->owned, "#ifndef %.*s\n#define %.*s\n#endif",
                                         (int)strcspn(at, "( "), at, (int)(end - at), at));
}

static void pass_over(whole_reader *reader, const whole_input *place, whole_header header) {
    header.file = place->name;
    header.line = place->start_line;
    reader->unit->has_host_code |= header.is_for_host;
    if (header.is_for_host && whole_device_part(header.name))
        leave_to_compiler(reader, place, whole_device_part(header.name));
    WHOLE_EACH (const whole_header, earlier, reader->unit->headers)
        if (!strcmp(earlier->name, header.name)) return;
    whole_append(&reader->unit->headers, &header, sizeof header);
    supply_macros(reader, place, header.name);
}

static const char *name_in(whole_unit *unit, const char *header) {
    return whole_format(&unit->owned, "%.*s", (int)strlen(header) - 2, header + 1);
}

static bool may_bring_float_h(const whole_job *job, const char *name) {
    return whole_matches(name, "float.h cfloat values.h bits/*") || whole_is_toolkit_header(name) ||
           !(whole_is_system_header(name) || is_built_in(job, name));
}

/* The toolkit's libraries are the compiler's to read, even from a folder of the user's. */
void whole_include(whole_reader *reader, const whole_input *place, const char *header,
                   bool is_next) {
    whole_unit *unit = reader->unit;
    const char *name = name_in(unit, header);
    whole_file found = find(reader, name, *header == '"', is_next);
    if (found.text && whole_matches(name, "cub/* thrust/* cuda/* nv/*") &&
        kiln_is_toolkit_header(found.path))
        found = (whole_file){0};
    bool is_for_host = whole_is_host_header(name);
    unit->may_have_float_h |= !found.text && may_bring_float_h(unit->job, name);
    if (found.problem)
        whole_fail(reader,
                   whole_format(&unit->owned, "cannot read %s: %s", found.name, found.problem));
    else if (found.text)
        enter(reader, found);
    else if (is_built_in(unit->job, name) || (!is_for_host && whole_is_toolkit_header(name)) ||
             (!is_for_host && *name != '.' && !strchr(name, '>') &&
              whole_guess(reader, place, whole_format(&unit->owned, "__has_include(<%s>)", name),
                          false)))
        leave_to_compiler(reader, place, name);
    else
        pass_over(
            reader, place,
            (whole_header){.name = name, .is_quoted = *header == '"', .is_for_host = is_for_host});
}

/* nvcc always has the system's and the toolkit's headers. It looks for others in these folders. */
static bool is_installed(whole_job *job, const char *name) {
    if (!whole_is_other_library(name)) return whole_is_host_header(name);
    return !strcmp(name, "omp.h") || look_in(job, "/usr/local/include", name).text ||
           look_in(job, "/usr/include", name).text;
}

bool whole_has_include(whole_reader *reader, const char *header) {
    const char *name = name_in(reader->unit, header);
    reader->unit->tests_platform |= whole_is_host_header(name);
    if (reader->unit->job->is_as_nvcc && is_installed(reader->unit->job, name)) return true;
    return find(reader, name, *header == '"', false).text || is_built_in(reader->unit->job, name);
}
