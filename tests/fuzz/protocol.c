/* Whatever a worker says, the runner ends with results that it can judge and write.
 *
 * The input is the supervisor's lines, a zero byte, and then every worker's. This file's process
 * functions take the place of the real ones, and hand out sockets with those lines waiting. */
#include "fuzz.h"

#include "profile/symbols.h"
#include "results/write.h"
#include "runner/assess.h"
#include "runner/schedule.h"
#include "runner/unavailable.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static const uint8_t *script;
static size_t script_size;

bool tr_process_start(struct process *process, const struct command *command, int input,
                      void *(*thread)(void *socket), int *socket, struct error *error)
{
    int pair[2];

    (void)command;
    (void)input;
    (void)thread;
    (void)error;
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    REQUIRE(write(pair[1], script, script_size) == (ssize_t)script_size);
    shutdown(pair[1], SHUT_WR);
    *process = (struct process){.lifeline = {pair[1]}, .running = true};
    *socket = pair[0];
    return true;
}

int tr_process_end(struct process *process, bool finished)
{
    (void)finished;
    if (process->running)
        close(process->lifeline[0]);
    process->running = false;
    return 0;
}

bool tr_process_has_exited(const struct process *process)
{
    return !process->running;
}

void tr_process_heed_lifeline(void)
{
}

void tr_process_spare(struct process *process)
{
    (void)process;
}

void tr_process_hold(const struct process *process, bool held)
{
    (void)process;
    (void)held;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct run_options options = {.processes = 2,
                                        .samples = 1,
                                        .iterations = 1,
                                        .machine = &tr_real_machine,
                                        .name_addresses = tr_name_addresses};
    struct strings none = {0}, missing = {0};
    struct program program = {.executables = &none, .arguments = &none, .options = &options};
    const uint8_t *cut = size > 0 && size < 4096 ? memchr(data, 0, size) : NULL;
    struct error error;

    if (!cut)
        return 0;
    script = data;
    script_size = (size_t)(cut - data);
    if (tr_program_survey(&program, NULL, &error) == NO_FAULT) {
        script = cut + 1;
        script_size = size - script_size - 1;
        tr_run_suite(&program);
        tr_assess_all(&program);
        tr_find_unavailable(&program, &missing);
        REQUIRE(tr_output_write("/dev/null", tr_write_results, &program.results, &error));
    }
    tr_strings_free(&missing);
    tr_program_free(&program);
    return 0;
}
