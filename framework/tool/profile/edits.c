/* Looks for a line with samples on one side that the other side's file doesn't have. */
#include "tool/profile/edits.h"

#include "base/memory.h"
#include "os/input.h"
#include "profile/sources.h"

#include <string.h>

enum { LONGEST_SOURCE = 64 << 20 };

/* One file on both sides: the first's lines, and the other's text. */
struct source_pair {
    char *path;
    struct strings lines;
    struct text other;
};

static void close_sources(struct source_pair *pair)
{
    free(pair->path);
    tr_strings_free(&pair->lines);
    tr_text_free(&pair->other);
}

static struct text read_source(const struct side_program *side, const char *path)
{
    TR_AUTOFREE char *real = tr_format("%s%s", side->copy, path);
    struct text text = {0};

    if (tr_starts_with(path, side->sources))
        tr_read_bytes(real, LONGEST_SOURCE, &text, NULL);
    return text;
}

static bool is_one_sides(struct source_pair *pair, const struct place *place,
                         const struct side_program sides[2], size_t side)
{
    if (place->file && !tr_same(pair->path, place->file)) {
        TR_AUTO(text) own = read_source(&sides[side], place->file);

        close_sources(pair);
        *pair = (struct source_pair){tr_copy(place->file),
                                     .other = read_source(&sides[!side], place->file)};
        for (char *rest = own.data, *line; (line = strsep(&rest, "\n"));)
            tr_strings_add(&pair->lines, tr_trim(line));
    }
    return place->file && place->line - 1 < pair->lines.count &&
           !(pair->other.data && strstr(pair->other.data, pair->lines.items[place->line - 1]));
}

static bool has_own_line(const struct profiled *function, const struct side_program sides[2],
                         size_t side)
{
    struct source_pair pair = {0};
    bool found = false;

    for (size_t i = 0; function && i < function->part_count; i++) {
        const struct symbol *symbol = function->parts[i].symbol;

        for (uint64_t offset = 0; !found && offset < symbol->size; offset++) {
            const struct origin *origin = function->parts[i].weights[offset] > 0
                                              ? tr_origin_at(symbol->binary, symbol->start + offset)
                                              : NULL;

            found = origin && is_one_sides(&pair, origin->inlined ? &origin->own : &origin->outer,
                                           sides, side);
        }
    }
    close_sources(&pair);
    return found;
}

bool tr_was_edited(const struct delta *delta, const struct side_program sides[2])
{
    return sides[0].copy && sides[1].copy &&
           (has_own_line(delta->sides[1], sides, 1) || has_own_line(delta->sides[0], sides, 0));
}
