/* Joins a function's samples to its instructions and their sources. */
#include "profile/listing.h"

#include "base/memory.h"

#include <string.h>

/* Lining two listings up takes the product of their lengths. */
enum { LONGEST_LISTING = 3000, SHORTEST_STRETCH = 50 };

static double weight_at(const struct part *part, size_t at)
{
    const struct symbol *symbol = part->symbol;

    return part->weights[symbol->code[at].address - symbol->start];
}

static size_t hottest_stretch(const struct part *part, size_t length)
{
    double sum = 0, most = 0;
    size_t first = 0, last = 0;

    for (size_t i = 0; i < part->symbol->count; i++) {
        sum += weight_at(part, i) - (i >= length ? weight_at(part, i - length) : 0);
        if (i + 1 < length || sum < most)
            continue;
        last = i + 1 - length;
        first = sum > most ? last : first;
        most = sum;
    }
    return (first + last) / 2;
}

static void find_origins(const struct symbol *symbol, size_t first, size_t length)
{
    TR_AUTOFREE uint64_t *addresses = tr_alloc(length + 1, sizeof *addresses);

    for (size_t i = 0; i < length; i++)
        addresses[i] = symbol->code[first + i].address;
    addresses[length] = symbol->start;
    tr_find_origins(symbol->binary, addresses, length + 1);
}

static void add_part(struct listing *listing, const struct part *part, double whole)
{
    const struct symbol *symbol = part->symbol;
    size_t room = LONGEST_LISTING - listing->count - 1;
    size_t length = symbol->count < room ? symbol->count : room;
    size_t first = hottest_stretch(part, length);
    TR_AUTOFREE size_t *lines = tr_alloc(length, sizeof *lines);

    find_origins(symbol, first, length);
    if (listing->count == 0) {
        const struct place *start = &tr_origin_at(symbol->binary, symbol->start)->outer;

        if (start->file)
            listing->start = start;
    }
    *TR_PUSH(listing->lines, listing->count) = (struct listed){symbol, .jump = TR_ABSENT};

    size_t heading = listing->count - 1;
    double weight = 0;

    for (size_t i = 0; i < length; i++) {
        const struct instruction *instruction = &symbol->code[first + i];

        lines[i] = listing->count;
        weight += weight_at(part, first + i);
        if (instruction->is_padding)
            continue;
        *TR_PUSH(listing->lines, listing->count) =
            (struct listed){symbol, instruction, tr_origin_at(symbol->binary, instruction->address),
                            instruction->jump, weight / whole};
        weight = 0;
    }
    for (struct listed *line = listing->lines + heading + 1; line < listing->lines + listing->count;
         line++)
        line->jump = line->jump - first < length && lines[line->jump - first] < listing->count
                         ? lines[line->jump - first]
                         : TR_ABSENT;
}

static int heaviest_first(const void *first, const void *second)
{
    const struct part *a = first, *b = second;

    return (a->weight < b->weight) - (a->weight > b->weight);
}

/* addr2line doesn't tell where an inlined function begins. */
static const struct place *hottest_place(const struct part *part)
{
    uint64_t hottest = 0;

    for (uint64_t offset = 0; offset < part->symbol->size; offset++)
        hottest = part->weights[offset] > part->weights[hottest] ? offset : hottest;

    const struct place *place =
        &tr_origin_at(part->symbol->binary, part->symbol->start + hottest)->own;

    return place->file ? place : NULL;
}

void tr_listing_add(struct listing *listing, const struct profiled *function, double whole)
{
    if (!function || !function->part_count)
        return;

    bool is_first = listing->count == 0;

    qsort(function->parts, function->part_count, sizeof *function->parts, heaviest_first);
    for (size_t i = 0; i < function->part_count; i++)
        if (listing->count + SHORTEST_STRETCH < LONGEST_LISTING &&
            (i == 0 || function->parts[i].weight > 0) && tr_disassemble(function->parts[i].symbol))
            add_part(listing, &function->parts[i], whole);
    if (is_first && tr_is_inlined(function, function->parts))
        listing->start = hottest_place(function->parts);
}

void tr_listing_locate(const struct listing *listing, const char *folder, struct function *function)
{
    if (!listing->start)
        return;

    TR_AUTOFREE char *found = realpath(listing->start->file, NULL), *here = realpath(".", NULL);
    const char *file = found ? found : listing->start->file, *top = folder ? folder : here;
    size_t length = top ? strlen(top) : 0;

    file += length > 1 && tr_starts_with(file, top) && file[length] == '/' ? length + 1 : 0;
    while (tr_starts_with(file, "./"))
        file += 2;
    tr_replace(&function->file, file);
    function->line = listing->start->line;
}

void tr_listing_free(struct listing *listing)
{
    free(listing->lines);
}
