/* The commands of `tare`. Each gets its own name as argv[0] and returns the exit code. */
#ifndef TR_COMMANDS_COMMANDS_H
#define TR_COMMANDS_COMMANDS_H

#include "main/command.h"

int tr_compare_command(int argc, char **argv);
int tr_diff_command(int argc, char **argv);
int tr_bisect_command(int argc, char **argv);
int tr_run_commits_command(int argc, char **argv);
int tr_time_command(int argc, char **argv);
int tr_report_command(int argc, char **argv);
int tr_export_command(int argc, char **argv);
int tr_merge_command(int argc, char **argv);
int tr_doctor_command(int argc, char **argv);

/* Not for people: the builds that tare runs call it in place of a compiler. */
int tr_stand_in_command(int argc, char **argv);

/* Nor is the worker that runs commands. It gets all of the command line. */
int tr_harness_command(int argc, char **argv);

/* destination.c: whether `output` can be written, and without replacing one of `files`. */
bool tr_check_destination(const char *output, const struct strings *files, struct error *error);

/* doctor_noise.c: times fixed work for about `seconds`, and prints what it saw, with likely causes.
 */
void tr_doctor_noise(double seconds);

#endif
