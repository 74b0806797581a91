/* Maps a build's paths in __FILE__ and in debug information. */
#include "tool/sides/paths.h"

#include "base/memory.h"
#include "tool/sides/tree.h"

#include <string.h>

/* The way up from a folder to the site, such as "../../". */
static struct text way_up(const struct paths *paths, const char *folder)
{
    struct text way = {0};

    tr_text_add(&way, "");
    for (const char *at = tr_below(paths->site, folder); at && *at; at = strchr(at + 1, '/'))
        tr_text_add(&way, "../");
    return way;
}

static bool has_absolute_source(const struct paths *paths)
{
    for (size_t i = 0; i < paths->sources->count; i++)
        if (paths->sources->items[i][0] == '/')
            return true;
    return false;
}

static bool runs_in_tree(const struct paths *paths)
{
    const char *below = tr_below(paths->site, paths->folder);

    return below && (tr_same(below, "tree") || tr_below("tree", below));
}

/* A compiler would split a map at an equals sign in the path. */
static bool can_map(const struct paths *paths)
{
    return !strchr(paths->site, '=');
}

void tr_map_paths(const struct paths *paths, struct strings *flags)
{
    TR_AUTO(text) top = way_up(paths, paths->cases), padded = way_up(paths, paths->cases);
    TR_AUTO(text) up = way_up(paths, paths->folder);

    /* Projects skip the start of an absolute __FILE__ by its length, so that is kept. */
    while (padded.length <= strlen(paths->site))
        tr_text_add(&padded, "/");
    if (can_map(paths)) {
        tr_strings_addf(flags, "-fdebug-prefix-map=%s/=/", paths->site);
        tr_strings_addf(flags, "-fmacro-prefix-map=%s/=%s", paths->site, padded.data);
    }
    if (can_map(paths) && up.length && !runs_in_tree(paths)) {
        const char *start = has_absolute_source(paths) ? padded.data : top.data;

        tr_strings_addf(flags, "-fdebug-prefix-map=%stree/=" TR_SOURCE_ROOT "/", up.data);
        tr_strings_addf(flags, "-fmacro-prefix-map=%stree/=%stree/", up.data, start);
    }
    /* ccache leaves the maps out of its keys. */
    tr_strings_addf(flags, "-DTARE_TOP_=%zu%04zu", top.length, padded.length);
}

bool tr_may_be_relative(const struct paths *paths)
{
    return can_map(paths) && (!runs_in_tree(paths) || !has_absolute_source(paths) ||
                              tr_same(paths->folder, paths->cases));
}
