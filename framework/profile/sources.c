/* Runs addr2line. */
#include "profile/sources.h"

#include "base/memory.h"

#include <inttypes.h>
#include <string.h>

/* "FILE:LINE", perhaps with " (discriminator 2)". What is unknown is "?" or 0. */
static void read_place(const char *text, struct place *place)
{
    const char *colon = strrchr(text, ':');

    place->line = colon && *text != '?' ? strtoul(colon + 1, NULL, 10) : 0;
    free(place->file);
    place->file = place->line ? tr_copy_bytes(text, (size_t)(colon - text)) : NULL;
}

/* Each address is followed by a function and a place for each frame. */
static void read_origins(const struct strings *lines, struct origin *origins, size_t count)
{
    size_t at = 0;

    for (struct origin *origin = origins; origin < origins + count && at < lines->count; origin++) {
        size_t first = ++at;

        for (; at + 1 < lines->count && !tr_starts_with(lines->items[at], "0x"); at += 2) {
            char *inlined = at > first ? tr_plain_name(lines->items[at - 2]) : NULL;

            if (inlined)
                tr_strings_add_once(&origin->inlined, inlined);
            else
                read_place(lines->items[at + 1], &origin->inner);
            read_place(lines->items[at + 1], &origin->outer);
            free(inlined);
        }
    }
}

/* For a stripped file it would unpack the whole of a distribution's debug information. */
struct origin *tr_find_origins(struct binary *binary, const uint64_t *addresses, size_t count)
{
    struct origin *origins = tr_alloc(count, sizeof *origins);
    struct strings words = {0}, lines = {0};

    tr_strings_add_all(&words, TR_WORDS("addr2line", "--addresses", "--functions", "--inlines",
                                        "--demangle", "-e", binary->path));
    for (size_t i = 0; i < count; i++)
        tr_strings_addf(&words, "%" PRIx64, addresses[i]);
    if (count && !binary->stripped)
        tr_run_binutils(binary->owner, TR_WORDS_OF(words), &lines);
    read_origins(&lines, origins, count);
    tr_strings_free(&lines);
    tr_strings_free(&words);
    return origins;
}

void tr_origins_free(struct origin *origins, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(origins[i].inner.file);
        free(origins[i].outer.file);
        tr_strings_free(&origins[i].inlined);
    }
    free(origins);
}
