/* The calls by which a case describes its work, or says that it can't do it. */
#include "worker/state.h"

#include "support/memory.h"

#include <stdio.h>

TARE_PRINTF_(3, 0)
static void mark(struct job *job, enum mark mark, const char *format, va_list args)
{
    pthread_mutex_lock(&job->lock);
    if (mark > job->mark) {
        vsnprintf(job->reason, sizeof job->reason, format, args);
        job->mark = mark;
    }
    pthread_mutex_unlock(&job->lock);
}

void tare_skip(tare_state *state, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    mark(state->job, MARK_SKIPPED, format, args);
    va_end(args);
}

void tare_fail(tare_state *state, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    mark(state->job, MARK_FAILED, format, args);
    va_end(args);
}

_Noreturn void tr_state_escape(tare_state *state, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    mark(state->job, MARK_FAILED, format, args);
    va_end(args);
    longjmp(state->escape, 1);
}

/* Rates and counters share one set of names. */
static struct claim *claim_of(tare_state *state, enum claim_kind kind, const char *name,
                              const char *unit, enum tare_better better)
{
    for (size_t i = 0; i < state->claim_count; i++)
        if (name ? tr_same(state->claims[i].name, name) : state->claims[i].kind == kind)
            return &state->claims[i];

    struct claim *claim = TR_PUSH(state->claims, state->claim_count);

    *claim = (struct claim){
        .kind = kind, .name = tr_copy(name), .unit = tr_copy(unit), .better = better};
    return claim;
}

static void set(tare_state *state, enum claim_kind kind, const char *name, double value,
                const char *unit, enum tare_better better)
{
    if (kind >= CLAIM_RATE && (!name || !*name)) {
        tare_fail(state, "a rate or a counter needs a name");
        return;
    }

    if (kind == CLAIM_RATE && value < 0)
        tare_fail(state, "the amount for the rate '%s' is negative", name);

    struct claim *claim = claim_of(state, kind, name, unit, better);

    if (claim->kind != kind || state->claim_count > TR_MOST_METRICS)
        tare_fail(state, "'%s' is both a rate and a counter, or past the limit of %d of them",
                  name ? name : "", TR_MOST_METRICS);
    claim->value = value;
    claim->threads = 1;
}

void tare_set_bytes(tare_state *state, uint64_t bytes)
{
    set(state, CLAIM_BYTES, NULL, (double)bytes, NULL, TARE_HIGHER);
}

void tare_set_items(tare_state *state, uint64_t items)
{
    set(state, CLAIM_ITEMS, NULL, (double)items, NULL, TARE_HIGHER);
}

void tare_set_rate(tare_state *state, const char *name, double amount, const char *unit)
{
    set(state, CLAIM_RATE, name, amount, unit, TARE_HIGHER);
}

void tare_set_counter(tare_state *state, const char *name, double value, const char *unit,
                      enum tare_better better)
{
    set(state, CLAIM_COUNTER, name, value, unit, better);
}

static void free_claims(tare_state *state)
{
    for (size_t i = 0; i < state->claim_count; i++) {
        free(state->claims[i].name);
        free(state->claims[i].unit);
    }
    free(state->claims);
}

void tr_claims_put(struct job *job)
{
    static const char *const verbs[] = {"bytes", "items", "rate", "counter"};
    tare_state *leader = &job->states[0];

    for (size_t thread = 1; thread < job->team.size; thread++) {
        for (size_t i = 0; i < job->states[thread].claim_count; i++) {
            const struct claim *own = &job->states[thread].claims[i];
            struct claim *sum = claim_of(leader, own->kind, own->name, own->unit, own->better);

            sum->value += own->value;
            sum->threads++;
        }
        free_claims(&job->states[thread]);
    }
    for (size_t i = 0; i < leader->claim_count && !job->mark; i++) {
        const struct claim *claim = &leader->claims[i];

        tr_put(job->channel, verbs[claim->kind]);
        tr_put_text(job->channel, "name", claim->name);
        tr_put_text(job->channel, "unit", claim->unit);
        tr_put_count(job->channel, "better", claim->better);
        tr_put_number(job->channel, "value",
                      claim->value / (claim->kind == CLAIM_COUNTER ? (double)claim->threads : 1));
    }
    free_claims(leader);
}
