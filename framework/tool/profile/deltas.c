/* Tells from the calls in the machine code where time has only moved between functions. */
#include "tool/profile/deltas.h"

#include "profile/disassembly.h"

#include <math.h>

/* A change is notable past so many times its noise, and this share of the one that it may offset.
 */
static const double notable_noises = 2.5, notable_share = 0.1;

/* Lesser ones would not be shown, and reading their code takes time. */
static const double least_share_of_largest = 0.05;

static bool calls(const struct profiled *caller, const char *name)
{
    for (size_t i = 0; caller && i < caller->part_count; i++) {
        struct symbol *symbol = caller->parts[i].symbol;

        tr_disassemble(symbol);
        for (size_t j = 0; j < symbol->count; j++)
            if (symbol->code[j].to_code && tr_same(symbol->code[j].target, name))
                return true;
    }
    return false;
}

/* Whether it calls, on that side alone, a function with no samples: a thin wrapper, perhaps. */
static bool calls_unseen(const struct deltas *deltas, const struct delta *caller, size_t side)
{
    for (size_t i = 0; caller->sides[side] && i < caller->sides[side]->part_count; i++) {
        const struct symbol *symbol = caller->sides[side]->parts[i].symbol;

        for (size_t j = 0; j < symbol->count; j++) {
            const char *name = symbol->code[j].to_code ? symbol->code[j].target : NULL;
            bool unseen = name && !calls(caller->sides[!side], name);

            for (size_t k = 0; unseen && k < deltas->count; k++)
                unseen = !deltas->items[k].sides[!side] ||
                         !tr_same(deltas->items[k].sides[!side]->name, name);
            if (unseen)
                return true;
        }
    }
    return false;
}

/* Debug information has told where its time went. */
static bool is_traced(const struct delta *delta)
{
    for (size_t side = 0; side < 2 && delta->sides[0] && delta->sides[1]; side++)
        for (size_t i = 0; i < delta->sides[side]->part_count; i++)
            if (tr_is_inlined(delta->sides[side], &delta->sides[side]->parts[i]))
                return true;
    return false;
}

static bool is_notable(const struct delta *delta, double least)
{
    double size = fabs(tr_change_of(delta));

    return tr_either_side(delta)->part_count && size > notable_noises * delta->noise &&
           size >= least && !is_traced(delta);
}

/* The caller's group takes in the other. */
static void join(struct deltas *deltas, size_t caller, size_t callee)
{
    size_t into = deltas->items[caller].group, from = deltas->items[callee].group;

    for (size_t i = 0; i < deltas->count; i++)
        if (deltas->items[i].group == from)
            deltas->items[i].group = into;
}

/* A function that gained a caller took over some of its work, unless that caller's own time stayed
 * as it was. */
static bool join_callers(struct deltas *deltas, size_t at, size_t side)
{
    const struct delta *callee = &deltas->items[at];
    const char *name = tr_either_side(callee)->name;
    bool joined = false;

    for (size_t i = 0; i < deltas->count; i++) {
        const struct delta *caller = &deltas->items[i];

        if (i != at && is_notable(caller, notable_share * fabs(tr_change_of(callee))) &&
            calls(caller->sides[side], name) && caller->sides[!side] &&
            !calls(caller->sides[!side], name)) {
            join(deltas, i, at);
            joined = true;
        }
    }
    return joined;
}

/* For a function that ran on one side alone: the one that lost most on that side, of those that are
 * gone from it or call something new there. */
static void join_predecessor(struct deltas *deltas, size_t at, size_t side)
{
    double change = tr_change_of(&deltas->items[at]), most = 0;
    size_t found = at;

    for (size_t i = 0; i < deltas->count; i++) {
        const struct delta *other = &deltas->items[i];
        double offset = -tr_change_of(other) / change;

        if (offset > most && is_notable(other, notable_share * fabs(change)) &&
            (!other->sides[side] || calls_unseen(deltas, other, side))) {
            most = offset;
            found = i;
        }
    }
    deltas->items[found].sides[1] ? join(deltas, found, at) : join(deltas, at, found);
}

void tr_group_deltas(struct deltas *deltas)
{
    double largest = 0;

    for (size_t i = 0; i < deltas->count; i++)
        largest = fmax(largest, fabs(tr_change_of(&deltas->items[i])));
    for (size_t i = 0; i < deltas->count; i++) {
        const struct delta *delta = &deltas->items[i];
        size_t side = tr_change_of(delta) > 0;

        if (is_notable(delta, least_share_of_largest * largest) && !join_callers(deltas, i, side) &&
            !delta->sides[!side])
            join_predecessor(deltas, i, side);
    }
}
