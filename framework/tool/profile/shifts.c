/* Tells from the calls in the machine code where time has only moved between functions. */
#include "tool/profile/shifts.h"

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
static bool calls_unseen(const struct shifts *shifts, const struct shift *caller, size_t side)
{
    for (size_t i = 0; caller->sides[side] && i < caller->sides[side]->part_count; i++) {
        const struct symbol *symbol = caller->sides[side]->parts[i].symbol;

        for (size_t j = 0; j < symbol->count; j++) {
            const char *name = symbol->code[j].to_code ? symbol->code[j].target : NULL;
            bool unseen = name && !calls(caller->sides[!side], name);

            for (size_t k = 0; unseen && k < shifts->count; k++)
                unseen = !shifts->items[k].sides[!side] ||
                         !tr_same(shifts->items[k].sides[!side]->name, name);
            if (unseen)
                return true;
        }
    }
    return false;
}

static bool is_notable(const struct shift *shift, double least)
{
    double size = fabs(tr_change_of(shift));

    return tr_either_side(shift)->part_count && size > notable_noises * shift->noise &&
           size >= least;
}

/* The caller's group takes in the other. */
static void join(struct shifts *shifts, size_t caller, size_t callee)
{
    size_t into = shifts->items[caller].group, from = shifts->items[callee].group;

    for (size_t i = 0; i < shifts->count; i++)
        if (shifts->items[i].group == from)
            shifts->items[i].group = into;
}

/* A function that gained a caller took over some of its work, unless that caller's own time stayed
 * as it was. */
static bool join_callers(struct shifts *shifts, size_t at, size_t side)
{
    const struct shift *callee = &shifts->items[at];
    const char *name = tr_either_side(callee)->name;
    bool joined = false;

    for (size_t i = 0; i < shifts->count; i++) {
        const struct shift *caller = &shifts->items[i];

        if (i != at && is_notable(caller, notable_share * fabs(tr_change_of(callee))) &&
            calls(caller->sides[side], name) && caller->sides[!side] &&
            !calls(caller->sides[!side], name)) {
            join(shifts, i, at);
            joined = true;
        }
    }
    return joined;
}

/* For a function that ran on one side alone: the one that lost most on that side, of those that are
 * gone from it or call something new there. */
static void join_predecessor(struct shifts *shifts, size_t at, size_t side)
{
    double change = tr_change_of(&shifts->items[at]), most = 0;
    size_t found = at;

    for (size_t i = 0; i < shifts->count; i++) {
        const struct shift *other = &shifts->items[i];
        double offset = -tr_change_of(other) / change;

        if (offset > most && is_notable(other, notable_share * fabs(change)) &&
            (!other->sides[side] || calls_unseen(shifts, other, side))) {
            most = offset;
            found = i;
        }
    }
    shifts->items[found].sides[1] ? join(shifts, found, at) : join(shifts, at, found);
}

void tr_group_shifts(struct shifts *shifts)
{
    double largest = 0;

    for (size_t i = 0; i < shifts->count; i++)
        largest = fmax(largest, fabs(tr_change_of(&shifts->items[i])));
    for (size_t i = 0; i < shifts->count; i++) {
        const struct shift *shift = &shifts->items[i];
        size_t side = tr_change_of(shift) > 0;

        if (is_notable(shift, least_share_of_largest * largest) && !join_callers(shifts, i, side) &&
            !shift->sides[!side])
            join_predecessor(shifts, i, side);
    }
}
