/* Compares the body, the functions that have samples, and all that those call.
 *
 * Samples alone would miss a caller that only passes another constant. A call through a pointer
 * could lead anywhere, so then every function of the sides' own files must be the same. */
#include "tool/profile/same_code.h"

#include "base/memory.h"
#include "profile/disassembly.h"

#include <string.h>

/* A function with less of the samples is compared but not followed, since tare's own get a few. */
static const double followed_share = 0.05, telling_share = 0.1;

enum { MOST_BYTES = 1 << 20 }; /* of a side's code, which takes objdump a second or two */

struct own_code {
    struct binary **binaries; /* those that the other side didn't load */
    size_t count;
    uint64_t bytes;
};

struct code_walk {
    struct own_code sides[2];
    struct strings names;
    struct index named;
    bool indirect, unknown;
};

static void add_name(struct code_walk *walk, const char *name)
{
    if (tr_index_add(&walk->named, name, 0) == TR_ABSENT)
        tr_strings_add(&walk->names, name);
}

static void follow_calls(struct code_walk *walk, const struct symbol *symbol)
{
    for (const struct instruction *at = symbol->code; at < symbol->code + symbol->count; at++) {
        walk->indirect |= at->indirect;
        walk->unknown |= at->to_code && !at->target;
        if (at->to_code && at->target && !tr_starts_with(at->target, "tare_"))
            add_name(walk, at->target);
    }
}

static bool is_function(const struct symbol *symbol)
{
    return symbol->is_code && !strstr(symbol->part, "@plt");
}

static uint64_t digest_of_symbol(struct code_walk *walk, struct own_code *side,
                                 struct symbol *symbol)
{
    side->bytes += symbol->size;
    walk->unknown = walk->unknown || side->bytes > MOST_BYTES || !tr_disassemble(symbol);
    return walk->unknown ? 0 : tr_hash(tr_digest_of(symbol), symbol->name, strlen(symbol->name));
}

/* A sum, since a function's parts come in any order. It is 0 for one that is in a common file. */
static uint64_t digest_of_name(struct code_walk *walk, struct own_code *side, const char *name,
                               bool follow)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < side->count; i++) {
        for (size_t j = 0; j < side->binaries[i]->count; j++) {
            struct symbol *symbol = &side->binaries[i]->symbols[j];

            if (!tr_same(symbol->name, name) || !is_function(symbol))
                continue;
            sum += digest_of_symbol(walk, side, symbol);
            if (follow && !walk->unknown)
                follow_calls(walk, symbol);
        }
    }
    return sum;
}

static bool is_same(struct code_walk *walk, const char *name, bool follow)
{
    uint64_t before = digest_of_name(walk, &walk->sides[0], name, follow);

    return before == digest_of_name(walk, &walk->sides[1], name, false) && !walk->unknown;
}

/* What declares a case holds its line, and a symbol with no size takes in a layout's padding. */
static uint64_t digest_of_all(struct code_walk *walk, struct own_code *side, bool by_size)
{
    uint64_t sum = 0;

    side->bytes = 0;
    for (size_t i = 0; i < side->count; i++) {
        walk->unknown |= !side->binaries[i]->complete;
        for (size_t j = 0; j < side->binaries[i]->count; j++) {
            struct symbol *symbol = &side->binaries[i]->symbols[j];

            if (!is_function(symbol) || symbol->unsized ||
                tr_starts_with(symbol->name, "tare_describe_"))
                continue;
            side->bytes += by_size ? symbol->size : 0;
            sum += by_size ? tr_hash(symbol->size, symbol->name, strlen(symbol->name))
                           : digest_of_symbol(walk, side, symbol);
        }
    }
    walk->unknown |= side->bytes > MOST_BYTES;
    return sum;
}

static bool all_is_same(struct code_walk *walk, bool by_size)
{
    uint64_t before = digest_of_all(walk, &walk->sides[0], by_size);

    return before == digest_of_all(walk, &walk->sides[1], by_size) && !walk->unknown;
}

static void find_roots(struct code_walk *walk, const struct profile *profile,
                       const struct profile *other, struct own_code *side)
{
    for (size_t i = 0; i < profile->files.count; i++)
        if (!tr_strings_has(&other->files, profile->files.items[i]))
            *TR_PUSH(side->binaries, side->count) =
                tr_binary(profile->binaries, profile->files.items[i]);
    walk->unknown |= !profile->body || !(profile->weight > 0);
    if (profile->body)
        add_name(walk, profile->body->name);
    for (size_t i = 0; i < profile->count; i++) {
        const struct profiled *function = &profile->functions[i];

        if (function->part_count && function->weight >= followed_share * profile->weight &&
            !tr_starts_with(function->name, "tare_"))
            add_name(walk, function->name);
        walk->unknown |= function->foreign && function->weight > 0;
        walk->unknown |= function->unnamed_in && !function->unnamed_in->complete &&
                         !tr_strings_has(&other->files, function->unnamed_in->path);
    }
}

bool tr_ran_other_functions(const struct profile profiles[2])
{
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < profiles[side].count; i++) {
            const struct profiled *function = &profiles[side].functions[i];

            if (function->part_count && function->weight > telling_share * profiles[side].weight &&
                !tr_profile_find(&profiles[!side], function->key))
                return true;
        }
    }
    return false;
}

bool tr_ran_same_code(const struct profile profiles[2])
{
    struct code_walk walk = {0};
    bool same = !tr_ran_other_functions(profiles);

    for (size_t side = 0; side < 2; side++)
        find_roots(&walk, &profiles[side], &profiles[!side], &walk.sides[side]);
    same &= !walk.unknown;
    for (size_t i = 0; same && i < walk.names.count; i++)
        same = is_same(&walk, walk.names.items[i], true);
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; same && i < profiles[side].count; i++)
            if (tr_index_add(&walk.named, profiles[side].functions[i].name, 0) == TR_ABSENT)
                same = is_same(&walk, profiles[side].functions[i].name, false);
    same = same && (!walk.indirect || (all_is_same(&walk, true) && all_is_same(&walk, false)));
    free(walk.sides[0].binaries);
    free(walk.sides[1].binaries);
    tr_strings_free(&walk.names);
    tr_index_free(&walk.named);
    return same;
}
