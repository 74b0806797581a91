/* Runs other programs (git, builds, links) so that an interrupt ends all that they started. */
#ifndef TR_OS_CHILD_H
#define TR_OS_CHILD_H

#include "base/error.h"
#include "base/text.h"

#include <sys/resource.h>
#include <sys/types.h>

struct command {
    const char *const *words;
    const char *folder;          /* or NULL for here */
    const char *const *settings; /* NAME=VALUE sets a variable and NAME removes it; or NULL */
    const char *log;             /* the file that output is added to, or NULL to drop it */
};

/* Every child of tare's starts here, as the leader of a new process group or of a new session. Its
 * input is empty if that is -1. `outputs` has its descriptors from 1 on, up to a -1. Returns 0, or
 * the cause. */
int tr_spawn(const struct command *command, int input, const int *outputs, bool new_session,
             pid_t *child);

/* The exception: a child that is to be measured. It does all but its exec, and waits at `gate`
 * for a byte; that closes at the exec. It is forked, as a spawned child would count its parent's
 * peak memory as its own. `streams` are its descriptors 0 to 2. Gives -1, with errno, on failure.
 */
pid_t tr_fork_ready(const char *const *words, const int streams[3], int *gate,
                    struct rusage *so_far);

/* A lifeline is a pipe that only this process can write to, and whose other end the child holds.
 * However this process dies, the pipe closes, and the child's group gets the signal; or on systems
 * other than Linux, SIGIO. */
void tr_arm_lifeline(int reading_end, pid_t child, int signal);

/* Whether the command ran and exited 0. If `out` is given, it gets the standard output. */
bool tr_child_run(const struct command *command, struct text *out);

/* The same, adding the pieces of its output as tr_strings_split does; or with no `separators`, its
 * zero-ended words. */
bool tr_child_list(const struct command *command, const char *separators, struct strings *pieces);

/* The same in two steps, to run several at once. A failed start gives -1, which finish accepts. */
pid_t tr_child_start(const struct command *command);
bool tr_child_has_exited(pid_t child); /* it is still to be finished */
bool tr_child_finish(pid_t child);
void tr_child_cancel(pid_t child); /* in place of that: ends it, with all that it started */

/* As tr_child_run, with this process's own input and output. */
bool tr_child_pass(const char *const *words, const char *const *settings);

size_t tr_child_slots(void); /* how many to run at once, within the CPUs and the quota allowed */

/* Puts the end of a log below the error's message, and returns false. */
bool tr_fail_with_log(struct error *error, const char *log);
#define TR_FAIL_WITH_LOG(error, log, ...)                                                          \
    (tr_error_set(error, __VA_ARGS__), tr_fail_with_log(error, log))

#endif
