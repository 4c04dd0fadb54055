/* The steps from a preprocessed unit to the text that the compiler gets, and back from its errors.
 */
#pragma once

#include "jit/whole/unit.h"

/* The file that the lines which try the unit's instances seem to be in. */
#define WHOLE_INSTANCES_FILE "<launches>"

// NOLINTBEGIN(bugprone-macro-parentheses): it declares a variable
#define WHOLE_EACH_DECLARATION(item, unit)                                                         \
    for (whole_declaration *item = (unit)->declarations + 1;                                       \
         item < (unit)->declarations + (unit)->declaration_count; item++)
// NOLINTEND(bugprone-macro-parentheses)

/* locals.c. The token where the function declares the name that is used at `use`. It is 0 if the
 * name is not local. The search uses up `steps`, and is in doubt once they are gone. */
enum { WHOLE_IN_DOUBT = -1 };
int whole_find_local(const whole_unit *unit, const whole_declaration *function, int use,
                     long *steps);
/* The start of the statement or the parameter that declares this name. */
int whole_start_of_local(const whole_unit *unit, const whole_declaration *function, int name);

/* signs.c. It looks at the headers only if the source has a quoted include. */
bool whole_may_have_host_code(const kiln_jit_request *request);

/* declarations.c. Cuts the tokens into declarations. Those of a class follow it. */
void whole_read_declarations(whole_unit *unit);

/* declarator.c. Fills in the declaration that starts at its `first`, and ends by `end`. */
void whole_read_declaration(whole_unit *unit, whole_declaration *declaration, int end);

/* launches.c. Lists the instances of template kernels that the host code uses. */
void whole_find_instances(whole_unit *unit);

/* reach.c. Gives each declaration its form, and marks the tokens that are kept. */
void whole_select(whole_unit *unit);
/* Whether only the lack of a __device__ keeps some of the declaration from the compiler. */
bool whole_is_withheld(const whole_unit *unit, const whole_declaration *declaration);
bool whole_wants_library(const whole_unit *unit, const whole_piece *include);

/* forms.c. Marks the tokens of the declaration's form, and adds the text that it needs. */
void whole_keep_form(whole_unit *unit, const whole_declaration *declaration);
/* Takes `static` and `inline` from functions with no body, whose mere mention is else an error. */
void whole_unlink_bodiless(whole_unit *unit);
/* The form that the declaration may take if its present one fails. That is the present one if any
 * less might let another overload or specialisation take its place. */
whole_form whole_lesser_form(const whole_unit *unit, const whole_declaration *declaration);

/* Whether it is a function that no call in a kernel can choose, for the types of its parameters. */
bool whole_needs_host_argument(const whole_unit *unit, const whole_declaration *declaration);

/* write.c. Appends the source for the compiler. */
void whole_write(whole_unit *unit, kiln_bytes *out);

/* errors.c. After a failed compile, changes the unit so that another may succeed, or show the
 * user's own errors. Returns false if the log is final. */
bool whole_react(whole_unit *unit, const char *log);

/* notes.c. Adds what the user must know of the headers that were passed over. The first returns
 * false if the kernels depend on one. */
bool whole_report_doubts(const whole_unit *unit, kiln_bytes *log);
void whole_explain_failure(const whole_unit *unit, kiln_bytes *log);

static inline whole_symbol *whole_name_of(const whole_unit *unit, const whole_declaration *d) {
    return unit->tokens[d->tag ? d->tag : d->name].symbol;
}

static inline bool whole_has_body(const whole_declaration *d) {
    return d->kind == WHOLE_FUNCTION && d->body;
}
