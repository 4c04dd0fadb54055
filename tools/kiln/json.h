/* What every command's --json shares. */
#pragma once

#include "base/json.h"

#include <argp.h>

/* The children of a parser that takes --json. Their input is a bool. */
extern const struct argp_child json_option[];

/* These take the value over. NULL, as from a json_pack that failed, makes the command exit. */
void json_add(json_t *array, json_t *value);
void json_print(json_t *document);
