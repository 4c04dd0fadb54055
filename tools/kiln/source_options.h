/* The options that every command which compiles a file has. */
#pragma once

#include <argp.h>
#include <kiln/kiln.h>

typedef struct source_options {
    kiln_source source;
    const char **defines, **include_dirs, **options, **instances; /* each list's next free place */
} source_options;

/* A child parser, whose input is a zeroed source_options. It leaves `source.path` to its parent. */
extern const struct argp source_options_parser;
void source_options_free(source_options *options);
