/* Each command gets its own arguments, with "kiln COMMAND" as the first, and returns the exit
 * status: 0, EXIT_FAILURE if its work failed, or EXIT_USAGE. */
#pragma once

enum { EXIT_USAGE = 2 };

int command_info(int argc, char **argv);
int command_selftest(int argc, char **argv);
int command_build(int argc, char **argv);
int command_cache(int argc, char **argv);
int command_run(int argc, char **argv);
int command_tune(int argc, char **argv);
