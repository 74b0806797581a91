/* Finds out whether a failure is the case's own, or comes from the company that it was in. */
#include "runner/clash.h"

#include "base/memory.h"
#include "base/random.h"
#include "os/interrupt.h"
#include "runner/commands.h"

/* How one of a round's cases ended, if it did. */
struct case_ending {
    bool over;
    enum status status;
    char *reason;
};

static void take_apart(struct case_state *const *cases, size_t count, struct round *round)
{
    TR_AUTOFREE size_t *order = tr_alloc(count, sizeof *order);

    tr_shuffle(&round->run->order, order, count);
    round->least_cost = 0;
    for (size_t i = 0; i < count && !tr_interrupted(); i++) {
        struct round alone = *round;

        alone.seconds /= (double)count;
        if (cases[order[i]]->over)
            continue;
        tr_round(&cases[order[i]], 1, &alone);
        round->least_cost += alone.least_cost;
    }
}

static size_t count_over(struct case_state *const *cases, size_t count)
{
    size_t over = 0;

    for (size_t i = 0; i < count; i++)
        over += cases[i]->over;
    return over;
}

static void restart(struct case_state *const *cases, size_t count)
{
    for (size_t i = 0; i < count; i++)
        tr_case_restart(cases[i]);
}

/* Repeats the round, and then runs each case alone. A clash would happen every time, so a failure
 * that doesn't recur is the case's own. A timeout is too slow to repeat, so it skips that step. */
static void find_cause(struct case_state *const *cases, size_t count, struct round *round,
                       const struct case_ending *endings)
{
    const struct case_ending *worst = endings;

    for (size_t i = 0; i < count; i++)
        worst = endings[i].over && (!worst->over || endings[i].status > worst->status) ? &endings[i]
                                                                                       : worst;
    if (worst->status != STATUS_TIMEOUT) {
        restart(cases, count);
        tr_round(cases, count, round);
    }
    if (count_over(cases, count) == 0 || tr_interrupted()) {
        for (size_t i = 0; i < count; i++)
            if (endings[i].over)
                tr_case_end(cases[i], endings[i].status, endings[i].reason);
        return;
    }
    restart(cases, count);
    take_apart(cases, count, round);

    size_t mended = 0;

    for (size_t i = 0; i < count; i++)
        mended += endings[i].over && !cases[i]->over;
    for (size_t i = 0; mended && i < count; i++)
        tr_replace(&cases[i]->clash, worst->reason);
}

static void take_first_round(struct case_state *const *cases, size_t count, struct round *round)
{
    TR_AUTOFREE struct case_ending *endings = tr_alloc(count, sizeof *endings);
    size_t skipped = 0;

    tr_round(cases, count, round);
    for (size_t i = 0; i < count; i++) {
        const struct result *result = cases[i]->result;

        endings[i] = (struct case_ending){cases[i]->over, result->status, tr_copy(result->reason)};
        skipped += cases[i]->over && result->status == STATUS_SKIPPED;
    }
    if (count_over(cases, count) && skipped < count && !tr_interrupted())
        find_cause(cases, count, round, endings);
    for (size_t i = 0; i < count; i++)
        free(endings[i].reason);
}

void tr_round_unless_clash(struct case_state *const *cases, size_t count, struct round *round)
{
    TR_AUTOFREE struct case_state **running = tr_alloc(count, sizeof(struct case_state *));
    size_t left = 0;

    for (size_t i = 0; i < count; i++)
        if (!cases[i]->over)
            running[left++] = cases[i];
    if (left && running[0]->declared.command)
        tr_command_round(cases, count, round);
    else if (left && running[0]->clash)
        take_apart(running, left, round);
    else if (left > 1 && running[0]->measured.processes == 0)
        take_first_round(running, left, round);
    else if (left)
        tr_round(running, left, round);
}
