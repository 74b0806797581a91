/* The journal is a JSON array of trials, in a file named by all that bears on them. */
#include "tool/history/journal.h"

#include "base/memory.h"
#include "os/output.h"
#include "tool/sides/tree.h"

#include <inttypes.h>
#include <sys/utsname.h>
#include <unistd.h>

/* The facts name its compilers and their flags, and the suite is what came from the working tree.
 */
static uint64_t fold_side(uint64_t hash, const struct built_side *side)
{
    TR_AUTOFREE char *tree = tr_path(side->copy->site.folder, "tree");
    TR_AUTO(strings) paths = {0};

    for (size_t i = 0; i < side->program_count; i++) {
        TR_AUTOFREE char *facts = json_dumps(side->programs[i].facts, JSON_SORT_KEYS);

        hash = tr_hash_text(hash, facts);
    }
    for (size_t i = 0; i < side->suite->count; i++)
        tr_list_tree(tree, side->suite->items[i], &paths);
    for (size_t i = 0; i < paths.count; i++) {
        TR_AUTOFREE char *path = tr_path(tree, paths.items[i]);

        hash = tr_snapshot_has(&side->copy->snapshot, paths.items[i]) ? tr_hash_file(hash, path)
                                                                      : hash;
    }
    return tr_hash_text(hash, side->commit);
}

void tr_journal_open(struct journal *journal, const struct builder *builder,
                     const struct sides *ends, const struct strings *flags)
{
    struct utsname system;
    uint64_t key = tr_hash_text(TR_HASH_START, uname(&system) == 0 ? system.nodename : NULL);

    key = tr_hash_text(tr_hash_text(key, builder->repository.prefix), builder->options->events);
    for (size_t i = 0; i < flags->count; i++)
        key = tr_hash_text(key, flags->items[i]);
    for (size_t i = 0; i < builder->options->plugins.count; i++)
        key = tr_hash_file(key, builder->options->plugins.items[i]);
    journal->path = tr_format("%s/bisect-%016" PRIx64 ".json", builder->cache.top,
                              fold_side(fold_side(key, &ends->old_side), &ends->new_side));
    journal->trials = json_load_file(journal->path, 0, NULL);
    if (!json_is_array(journal->trials)) {
        json_decref(journal->trials);
        journal->trials = json_array();
    }
}

static bool read_rows(json_t *rows, struct trial *trial)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        struct trial_row row;

        if (json_unpack(json_array_get(rows, i), "[ssFFFF]", &row.name, &row.metric, &row.threshold,
                        &row.effect.size, &row.effect.weight, &row.effect.freedom) != 0) {
            tr_trial_free(trial);
            return false;
        }
        tr_trial_add(trial, &row);
    }
    return true;
}

bool tr_journal_recall(struct journal *journal, const char *before, const char *after,
                       struct trial *trial)
{
    json_t *next = json_array_get(journal->trials, journal->used);

    if (!tr_same(tr_json_text(next, "old"), before) || !tr_same(tr_json_text(next, "new"), after) ||
        !read_rows(json_object_get(next, "rows"), trial))
        return false;
    trial->failure = tr_copy(tr_json_text(next, "failure"));
    journal->used++;
    return true;
}

static void write_trials(FILE *stream, const void *trials)
{
    json_dumpf(trials, stream, JSON_COMPACT);
}

void tr_journal_add(struct journal *journal, const char *before, const char *after,
                    const struct trial *trial)
{
    if (!journal->path)
        return;
    while (json_array_size(journal->trials) > journal->used)
        json_array_remove(journal->trials, json_array_size(journal->trials) - 1);

    json_t *entry = tr_json_put(journal->trials, NULL, json_object());
    json_t *rows = tr_json_put(entry, "rows", json_array());

    tr_json_put_text(entry, "old", before);
    tr_json_put_text(entry, "new", after);
    tr_json_put_text(entry, "failure", trial->failure);
    for (size_t i = 0; i < trial->count; i++) {
        const struct trial_row *row = &trial->rows[i];
        json_t *packed = json_pack("[ssffff]", row->name, row->metric, row->threshold,
                                   row->effect.size, row->effect.weight, row->effect.freedom);

        /* A name that isn't UTF-8 can't be kept, and its trial is then measured again. */
        tr_json_put(rows, NULL, packed ? packed : json_null());
    }
    journal->used++;
    tr_output_draft(journal->path, write_trials, journal->trials);
}

void tr_journal_close(struct journal *journal, bool finished)
{
    if (journal->path && finished)
        unlink(journal->path);
    json_decref(journal->trials);
    free(journal->path);
    *journal = (struct journal){0};
}
