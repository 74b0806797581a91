/* The fixture of the tests that make a plain run on a simulated machine. */
#ifndef TR_PLAIN_RUN_H
#define TR_PLAIN_RUN_H

#include "../simulation.h"
#include "../unit.h"

#include "runner/assess.h"
#include "runner/schedule.h"

static struct simulation machine;
static struct program program;

static inline int set_up(__attribute__((unused)) void **unused)
{
    simulation_init(&machine);
    program = (struct program){0};
    return 0;
}

static inline int tear_down(__attribute__((unused)) void **unused)
{
    tr_program_free(&program);
    simulation_free(&machine);
    return 0;
}

#define RUN(...)                                                                                   \
    (SIMULATE(&machine, &program, __VA_ARGS__), tr_run_suite(&program), tr_assess_all(&program))

static inline const struct result *result(size_t index)
{
    return &program.results.cases[index];
}

static inline const struct metric *time_of(size_t index)
{
    const struct metric *time = tr_result_time(result(index));

    assert_non_null(time);
    return time;
}

static inline void start_over(uint64_t seed)
{
    tear_down(NULL);
    set_up(NULL);
    machine.random = machine.options.seed = seed;
}

#endif
