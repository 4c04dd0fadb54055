/* What every command's --json shares. */
#pragma once

#include <argp.h>
#include <jansson.h>

/* The children of a parser whose only option is --json. Its input is a bool. */
extern const struct argp_child json_option[];

/* Paths and compilers' logs can be any bytes, but JSON is UTF-8. Other text keeps its ASCII, and
 * has '?' for the rest. */
json_t *json_of_bytes(const char *bytes, size_t size);
json_t *json_of_text(const char *text);

/* These take the value over. NULL, as from a json_pack that failed, makes the command exit. */
void json_add(json_t *array, json_t *value);
void json_print(json_t *document);
