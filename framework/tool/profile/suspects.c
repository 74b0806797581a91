/* Tells from the calls in the machine code where time has only moved between functions. */
#include "tool/profile/suspects.h"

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
static bool calls_unseen(const struct suspects *suspects, const struct suspect *caller, size_t side)
{
    for (size_t i = 0; caller->sides[side] && i < caller->sides[side]->part_count; i++) {
        const struct symbol *symbol = caller->sides[side]->parts[i].symbol;

        for (size_t j = 0; j < symbol->count; j++) {
            const char *name = symbol->code[j].to_code ? symbol->code[j].target : NULL;
            bool unseen = name && !calls(caller->sides[!side], name);

            for (size_t k = 0; unseen && k < suspects->count; k++)
                unseen = !suspects->items[k].sides[!side] ||
                         !tr_same(suspects->items[k].sides[!side]->name, name);
            if (unseen)
                return true;
        }
    }
    return false;
}

static bool is_notable(const struct suspect *suspect, double least)
{
    double size = fabs(tr_change_of(suspect));

    return tr_either_side(suspect)->part_count && size > notable_noises * suspect->noise &&
           size >= least;
}

/* The caller's group takes in the other. */
static void join(struct suspects *suspects, size_t caller, size_t callee)
{
    size_t into = suspects->items[caller].group, from = suspects->items[callee].group;

    for (size_t i = 0; i < suspects->count; i++)
        if (suspects->items[i].group == from)
            suspects->items[i].group = into;
}

/* A function that gained a caller took over some of its work, unless that caller's own time stayed
 * as it was. */
static bool join_callers(struct suspects *suspects, size_t at, size_t side)
{
    const struct suspect *callee = &suspects->items[at];
    const char *name = tr_either_side(callee)->name;
    bool joined = false;

    for (size_t i = 0; i < suspects->count; i++) {
        const struct suspect *caller = &suspects->items[i];

        if (i != at && is_notable(caller, notable_share * fabs(tr_change_of(callee))) &&
            calls(caller->sides[side], name) && caller->sides[!side] &&
            !calls(caller->sides[!side], name)) {
            join(suspects, i, at);
            joined = true;
        }
    }
    return joined;
}

/* For a function that ran on one side alone: the one that lost most on that side, of those that are
 * gone from it or call something new there. */
static void join_predecessor(struct suspects *suspects, size_t at, size_t side)
{
    double change = tr_change_of(&suspects->items[at]), most = 0;
    size_t found = at;

    for (size_t i = 0; i < suspects->count; i++) {
        const struct suspect *other = &suspects->items[i];
        double offset = -tr_change_of(other) / change;

        if (offset > most && is_notable(other, notable_share * fabs(change)) &&
            (!other->sides[side] || calls_unseen(suspects, other, side))) {
            most = offset;
            found = i;
        }
    }
    suspects->items[found].sides[1] ? join(suspects, found, at) : join(suspects, at, found);
}

void tr_group_suspects(struct suspects *suspects)
{
    double largest = 0;

    for (size_t i = 0; i < suspects->count; i++)
        largest = fmax(largest, fabs(tr_change_of(&suspects->items[i])));
    for (size_t i = 0; i < suspects->count; i++) {
        const struct suspect *suspect = &suspects->items[i];
        size_t side = tr_change_of(suspect) > 0;

        if (is_notable(suspect, least_share_of_largest * largest) &&
            !join_callers(suspects, i, side) && !suspect->sides[!side])
            join_predecessor(suspects, i, side);
    }
}
