/* A quick look for signs of host code, so that a source with none costs no preprocessing. */
#include "jit/whole/headers.h"
#include "jit/whole/passes.h"
#include "jit/whole/preprocess.h"

#include <string.h>

/* Beyond this many paths, the preprocessor is left to deal with guards and cycles. */
enum { MOST_PATHS = 1000 };

typedef enum sign { NOTHING, QUOTED_INCLUDE, HOST_CODE } sign;

/* With a `folder`, it also adds the header to the job's files. */
static sign look_at_include(whole_job *job, kiln_token word, const char *folder) {
    const char *at = kiln_text_skip_in_line(word.start + word.length);
    const char *name = whole_included_name(job, at);
    if (name ? whole_is_host_header(name) : folder != NULL) return HOST_CODE;
    if (folder && WHOLE_COUNT(job->files, whole_file) > MOST_PATHS) return HOST_CODE;
    if (folder && !whole_library_signs(name)) whole_find_file(job, name, *at == '"' ? folder : "");
    return *at == '"' ? QUOTED_INCLUDE : NOTHING;
}

static sign look_at(whole_job *job, const char *text, const char *folder) {
    sign most = NOTHING;
    for (kiln_token token = {text, 0};
         most != HOST_CODE && (token = kiln_text_next(token)).length;) {
        sign found = NOTHING;
        if (!strncmp(token.start, "<<<", 3) ||
            kiln_text_is_any(token, "main __GNUC__ include_next"))
            found = HOST_CODE;
        else if (kiln_text_is_any(token, "include"))
            found = look_at_include(job, token, folder);
        if (found > most) most = found;
    }
    return most;
}

static sign look_at_headers(whole_job *job) {
    whole_list_folders(job);
    sign found = look_at(job, job->request->source, job->request->folder);
    for (int i = 0; found != HOST_CODE && i < WHOLE_COUNT(job->files, whole_file); i++) {
        whole_file file = ((const whole_file *)job->files.data)[i];
        if (file.text) found = look_at(job, file.text, file.folder);
    }
    return found;
}

bool whole_may_have_host_code(const kiln_jit_request *request) {
    whole_job job = {.request = request};
    sign found = look_at(&job, request->source, NULL);
    if (found == QUOTED_INCLUDE) found = look_at_headers(&job);
    whole_job_close(&job);
    return found == HOST_CODE;
}
