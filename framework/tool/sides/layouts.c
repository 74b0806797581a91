/* Runs the links of both sides' layouts, as many at once as there are CPUs. */
#include "tool/sides/layouts.h"

#include "base/memory.h"
#include "os/child.h"
#include "os/clock.h"
#include "os/files.h"

#include <math.h>
#include <stdio.h>

enum { MOST_AT_ONCE = 4 }; /* layouts */

bool tr_layouts_add(struct layouts *layouts, size_t side, const char *build, const char *program,
                    const char *folder, const char *const *settings, struct error *error)
{
    struct relinks *relinks = &layouts->sides[side];
    bool ok = true;

    *relinks = (struct relinks){
        .folder = tr_copy(folder), .log = tr_path(folder, "link.log"), .settings = settings};
    relinks->links = tr_links_read(build, program);
    relinks->items = tr_alloc(relinks->links.count + 1, sizeof *relinks->items);
    for (size_t at = 0; ok && at < relinks->links.count; at++)
        ok = tr_relink_open(relinks, at, error);
    return relinks->links.count
               ? ok
               : TR_FAIL(error,
                         "%s: no compiler was seen to link %s, so it can't be linked again\n"
                         "  have the build link it with $CC or $CXX, or with cc, gcc or clang from "
                         "PATH",
                         layouts->labels[side], tr_base_name(program));
}

/* While `trying`, a link that fails is repeated in the next way. */
static bool link_step(struct layouts *layouts, size_t at, size_t first, size_t count, bool trying,
                      struct error *error)
{
    pid_t children[2 * MOST_AT_ONCE] = {0};
    bool done[2 * MOST_AT_ONCE], ok = true;

    for (size_t i = 0; i < 2 * count; i++)
        done[i] = at >= layouts->sides[i % 2].links.count;
    for (bool going = true; going && ok;) {
        going = false;
        for (size_t i = 0; i < 2 * count; i++) {
            if (done[i])
                continue;
            if (trying)
                remove(layouts->sides[i % 2].log);
            children[i] = tr_relink_start(&layouts->sides[i % 2], at, first + i / 2);
        }
        for (size_t i = 0; i < 2 * count; i++) {
            struct relinks *side = &layouts->sides[i % 2];

            if (done[i] || (done[i] = tr_relink_finish(side, at, first + i / 2, children[i])))
                continue;
            going = true;
            if (trying && side->items[at].way < WAY_PADDING)
                side->items[at].way++;
            else
                ok = TR_FAIL_WITH_LOG(error, side->log, "%s: the link of %s can't be repeated",
                                      layouts->labels[i % 2], side->links.items[at].name);
        }
    }
    return ok;
}

static bool link_layouts(struct layouts *layouts, size_t count, bool trying, struct error *error)
{
    double start = tr_seconds();

    for (size_t at = 0; at < layouts->sides[0].links.count || at < layouts->sides[1].links.count;
         at++)
        if (!link_step(layouts, at, layouts->linked, count, trying, error))
            return false;
    layouts->linked += count;
    layouts->seconds = (tr_seconds() - start) / (double)count;
    return true;
}

/* Nothing is measured during a link, so the next few are linked too, on the other CPUs. */
bool tr_layout_link(void *given, size_t layout, struct error *error)
{
    struct layouts *layouts = given;
    double at_once = fmin(ceil((double)tr_child_slots() / 2), MOST_AT_ONCE);

    while (layouts->linked <= layout)
        if (!link_layouts(layouts,
                          (size_t)fmin(at_once, (double)(layouts->count - layouts->linked)), false,
                          error))
            return false;
    return true;
}

static void list_symbols(const char *path, struct text *listing)
{
    tr_child_run(&(struct command){.words = TR_WORDS("nm", "-P", path)}, listing);
}

/* What the build has stripped is linked once more, to learn its symbols. */
static void read_symbols(struct relinks *side, size_t at, struct text *listing)
{
    struct relink *relink = &side->items[at];
    enum way way = relink->way;

    list_symbols(side->links.items[at].output, listing);
    if (listing->length)
        return;
    relink->way = WAY_PADDING;
    tr_relink_finish(side, at, 0, tr_relink_start(side, at, 0));

    TR_AUTOFREE char *output = tr_relink_output(side, at, 0);

    list_symbols(output, listing);
    relink->way = listing->length ? way : WAY_PADDING;
}

/* Gives one link's symbols to itself and to its counterpart. */
static void share_symbols(struct layouts *layouts, size_t side, size_t at)
{
    const struct link *link = &layouts->sides[side].links.items[at];
    TR_AUTO(text) listing = {0};

    read_symbols(&layouts->sides[side], at, &listing);
    for (struct relinks *to = layouts->sides; to < layouts->sides + 2; to++)
        for (size_t i = 0; i < to->links.count; i++)
            if (link->shared ? tr_same(to->links.items[i].name, link->name)
                             : i + 1 == to->links.count)
                tr_symbols_parse(listing.data, side, &to->items[i].symbols);
}

bool tr_layouts_open(struct layouts *layouts, uint64_t seed, struct error *error)
{
    for (size_t side = 0; side < 2; side++) {
        layouts->sides[side].seed = seed;
        for (size_t at = 0; at < layouts->sides[side].links.count; at++)
            share_symbols(layouts, side, at);
    }
    return link_layouts(layouts, 1, true, error);
}

bool tr_layouts_place_functions(const struct layouts *layouts)
{
    for (const struct relinks *side = layouts->sides; side < layouts->sides + 2; side++)
        for (size_t at = 0; at < side->links.count; at++)
            if (side->items[at].way == WAY_PADDING)
                return false;
    return true;
}

void tr_layouts_free(struct layouts *layouts)
{
    for (size_t side = 0; layouts && side < 2; side++)
        tr_relinks_free(&layouts->sides[side]);
    free(layouts);
}
