/* Runs addr2line. */
#include "profile/sources.h"

#include "base/memory.h"
#include "base/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* "FILE:LINE", perhaps with " (discriminator 2)". What is unknown is "?" or 0. */
static void read_place(const char *text, struct place *place)
{
    const char *colon = strrchr(text, ':');

    place->line = colon && *text != '?' ? strtoul(colon + 1, NULL, 10) : 0;
    free(place->file);
    place->file = place->line ? tr_copy_bytes(text, (size_t)(colon - text)) : NULL;
}

static bool is_projects(const char *place)
{
    for (const char *const *folder =
             TR_WORDS("/usr/include/", "/include/c++/", "/lib/gcc/", "/lib/clang/", "include/tare");
         *folder; folder++)
        if (strstr(place, *folder))
            return false;
    return true;
}

/* An address is followed by a function and a place for each frame. Returns where the next is. */
static size_t read_origin(const struct strings *lines, size_t at, struct origin *origin)
{
    bool found = false;

    for (size_t first = ++at; at + 1 < lines->count && !tr_starts_with(lines->items[at], "0x");
         at += 2) {
        bool is_inlined = at + 2 < lines->count && !tr_starts_with(lines->items[at + 2], "0x");

        if (!origin)
            continue;
        if (at == first)
            read_place(lines->items[at + 1], &origin->inner);
        if (!found && is_inlined && is_projects(lines->items[at + 1])) {
            origin->inlined = tr_plain_name(lines->items[at]);
            read_place(lines->items[at + 1], &origin->own);
            found = true;
        }
        read_place(lines->items[at + 1], &origin->outer);
    }
    return at;
}

static struct label key_of(uint64_t address)
{
    struct label key;

    snprintf(key.text, sizeof key.text, "%" PRIx64, address);
    return key;
}

/* The first time that addr2line meets a static C++ function that is inlined, it gives the name of
 * the symbol around it, so each address is asked twice. For a stripped file it would unpack the
 * whole of a distribution's debug information. */
void tr_find_origins(struct binary *binary, const uint64_t *addresses, size_t count)
{
    TR_AUTO(strings) words = {0}, lines = {0};
    size_t first = binary->origin_count;

    tr_strings_add_all(&words, TR_WORDS("addr2line", "--addresses", "--functions", "--inlines",
                                        "--demangle", "-e", binary->path));
    for (size_t i = 0; i < count; i++) {
        struct label key = key_of(addresses[i]);

        if (tr_index_add(&binary->addresses, key.text, binary->origin_count) != TR_ABSENT)
            continue;
        *TR_PUSH(binary->origins, binary->origin_count) = tr_alloc(1, sizeof(struct origin));
        tr_strings_add_all(&words, TR_WORDS(key.text, key.text));
    }
    if (binary->origin_count > first && !binary->stripped)
        tr_run_binutils(binary->owner, TR_WORDS_OF(words), &lines);
    for (size_t i = first, at = 0; i < binary->origin_count; i++)
        at = read_origin(&lines, read_origin(&lines, at, NULL), binary->origins[i]);
}

const struct origin *tr_origin_at(const struct binary *binary, uint64_t address)
{
    static const struct origin unknown = {0};
    size_t at = tr_index_find(&binary->addresses, key_of(address).text);

    return at == TR_ABSENT ? &unknown : binary->origins[at];
}

void tr_forget_origins(struct binary *binary)
{
    for (size_t i = 0; i < binary->origin_count; i++) {
        free(binary->origins[i]->inner.file);
        free(binary->origins[i]->outer.file);
        free(binary->origins[i]->own.file);
        free(binary->origins[i]->inlined);
        free(binary->origins[i]);
    }
    free(binary->origins);
    tr_index_free(&binary->addresses);
}
