/* The commands that the user wants measured, and the cases that they make. */
#ifndef TR_HARNESS_CASES_H
#define TR_HARNESS_CASES_H

#include "main/flags.h"
#include "runner/options.h"

/* `tare` with this as its first argument is the harness: the worker that runs commands. */
#define TR_HARNESS_FLAG "--harness"

/* Starts zeroed. */
struct command_flags {
    struct strings commands, parameters, patterns;
    struct strings setups, prepares; /* one for all commands, or one for each */
    const char *input;
    uint64_t warm_ups;
};

/* For a group whose target is a struct command_flags. Its first flag is --command. */
extern const struct flag tr_command_flags[];

/* Checks the flags. If they have a command, it adds the words that start a harness with them, and
 * those that tell it of its side are to follow. */
bool tr_harness_words(const struct command_flags *flags, const struct run_options *options,
                      struct strings *words, struct error *error);

/* Whether --setup, --prepare or --input has the placeholder. */
bool tr_steps_hold(const struct command_flags *flags, const char *place);

void tr_command_flags_free(struct command_flags *flags);

/* One command, with a value for each parameter. The last three may be NULL. */
struct command_case {
    char *name, *command;
    const char *family;
    struct strings values; /* a parameter's name, its value, and so on */
    char *setup, *prepare, *input;
};

/* The flags must have been checked, and must outlast the cases. */
struct command_case *tr_command_cases(const struct command_flags *flags, size_t *count);

/* The case to set one against: the first command's with its values; or the first of all, if there
 * is just one command. */
size_t tr_command_baseline(const struct command_case *cases, size_t count, size_t at);

void tr_command_cases_free(struct command_case *cases, size_t count);

#endif
