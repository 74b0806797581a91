/* A commit's entry is found by its contents, and never changes. The working tree's is found by the
 * repository's path, and is brought up to date. A build holds absolute paths, so neither is ever
 * copied or moved: what builds share is objects. */
#include "tool/sides/place.h"

#include "base/memory.h"
#include "tool/sides/inputs.h"
#include "tool/sides/key.h"
#include "tool/sides/own_git.h"
#include "tool/sides/tree.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* What a finished build assumed, as the words of its file `state`. */
enum { STATE_SHAPE, STATE_HISTORY, STATE_COUNT };

/* What a build reads outside its copy, and whether it asks git, is known only afterwards. `present`
 * takes in how those things are now. */
static enum work work_left(const struct built_side *side, uint64_t *present)
{
    const char *folder = side->entry.path;
    char *path = tr_path(folder, "state");
    char *history =
        tr_own_git_was_read(&side->snapshot, folder) ? tr_own_git_state(&side->snapshot) : NULL;
    struct inputs inputs = tr_inputs_check(folder);
    struct strings state = {0};

    tr_read_words(path, &state);

    bool holds = !inputs.changed && !side->entry.once && state.count == STATE_COUNT &&
                 tr_same(state.items[STATE_SHAPE], side->shape) &&
                 (!history || tr_same(state.items[STATE_HISTORY], history));

    *present = tr_hash_text(tr_hash(*present, &inputs.digest, sizeof inputs.digest),
                            history ? history : "");
    tr_strings_free(&state);
    tr_strings_free(&inputs.paths);
    free(history);
    free(path);
    return !holds            ? WORK_ALL
           : side->is_commit ? WORK_NONE
                             : tr_update_plan(&side->site, &side->snapshot);
}

/* An entry that is out of date may still be in use by another run, and a commit's may serve again.
 * Then the search goes on under another key. */
static bool open_entry(const char *cache, uint64_t key, struct built_side *side,
                       struct error *error)
{
    uint64_t present = key;

    if (!tr_cache_entry_open(cache, key, &side->entry, error))
        return false;
    tr_site_open(&side->site, &side->setting->recipe, side->entry.path, side->repository->prefix);
    side->work = side->entry.finished ? work_left(side, &present) : WORK_ALL;
    if (!side->entry.finished || side->work == WORK_NONE)
        return true;
    if (!side->is_commit && tr_cache_entry_reopen(&side->entry)) {
        /* The lock may have been let go for a moment, so the entry is judged again. */
        side->work = side->work == WORK_ALL ? WORK_ALL : work_left(side, &present);
        side->work = side->work == WORK_NONE ? WORK_COPY : side->work;
        return true;
    }
    tr_site_free(&side->site);
    tr_cache_entry_close(&side->entry);
    return open_entry(cache, side->is_commit ? present : tr_hash_text(key, "next"), side, error);
}

bool tr_place_open(const char *cache, struct built_side *side, const char *taken, uint64_t afresh,
                   struct error *error)
{
    const struct repository *repository = side->repository;
    const struct recipe *recipe = &side->setting->recipe;
    uint64_t shape = tr_shape_digest(recipe, &side->snapshot, taken);
    uint64_t parts[] = {side->setting->digest, afresh, side->is_commit ? shape : 0,
                        side->is_commit ? side->snapshot.digest : 0};
    uint64_t key = tr_hash_text(tr_hash(TR_HASH_START, parts, sizeof parts), repository->prefix);

    side->shape = tr_format("%" PRIx64, shape);
    if (!open_entry(cache, side->is_commit ? key : tr_hash_text(key, repository->root), side,
                    error))
        return false;
    if (side->work != WORK_ALL)
        return !side->work || tr_update_apply(&side->site, &side->snapshot, taken, error);

    char *tree = tr_path(side->entry.path, "tree");

    tr_cache_entry_empty(&side->entry);

    bool ok = rename(taken, tree) == 0 ||
              TR_FAIL(error, "can't move %s into the cache: %s", taken, strerror(errno));

    tr_site_free(&side->site);
    tr_site_open(&side->site, recipe, side->entry.path, repository->prefix);
    free(tree);
    return ok;
}

static bool record_state(const struct built_side *side, const char *history, struct error *error)
{
    char *path = tr_path(side->entry.path, "state");
    struct strings state = {0};

    tr_strings_add_all(&state, TR_WORDS(side->shape, history));

    bool ok = tr_write_words(path, &state, error) &&
              tr_sources_record(&side->site, &side->snapshot, error);

    tr_strings_free(&state);
    free(path);
    return ok;
}

/* A build whose inputs are in doubt serves this run alone. */
static bool run(const char *cache, struct built_side *side, bool afresh, struct error *error)
{
    char *store = afresh ? NULL : tr_cache_objects(cache);
    char *tools = tr_format("%" PRIx64, side->setting->tools);
    struct strings watched = {0};
    struct building job = {&side->setting->compilers,
                           {store, tools, side->shape},
                           &watched,
                           side->work == WORK_COMPILE};
    double started = tr_changed_at(side->entry.path);
    bool sure = false;

    tr_strings_add_all(&watched, TR_WORDS_OF(side->snapshot.paths));
    tr_own_git_files(&side->snapshot, &watched);

    bool ok = (!store || tr_make_folder(store, error)) &&
              tr_own_git_write(&side->snapshot, side->entry.path, error) &&
              tr_build(&side->site, &side->setting->recipe, &job, error) &&
              tr_inputs_record(&side->site, started, &sure, error);

    side->entry.once = ok && !sure;
    tr_strings_free(&watched);
    free(tools);
    free(store);
    return ok;
}

bool tr_place_build(const char *cache, struct built_side *side, bool afresh, struct error *error)
{
    if (side->work == WORK_NONE)
        return true;

    char *history = tr_own_git_state(&side->snapshot);
    bool ok = (side->work == WORK_COPY || run(cache, side, afresh, error)) &&
              record_state(side, history, error) &&
              (afresh || tr_cache_entry_finish(&side->entry, error));

    free(history);
    return ok;
}
