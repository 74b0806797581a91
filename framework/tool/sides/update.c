/* A build system notices an edit only to what it was told of. So it is trusted with a file only if
 * a compiler read that, and the configuring step did not. Any other file that the build read may
 * have become a flag or a generated source, and a command of the user's may depend on anything. */
#include "tool/sides/update.h"

#include "base/memory.h"
#include "tool/sides/call.h"
#include "tool/sides/tree.h"
#include "tool/sides/watch.h"

#include <stdio.h>

bool tr_sources_record(const struct site *site, const struct snapshot *snapshot,
                       struct error *error)
{
    char *list = tr_path(site->folder, "sources");
    bool ok = tr_write_words(list, &snapshot->digests, error);

    free(list);
    return ok;
}

struct edits {
    struct strings paths;   /* from the tree */
    struct strings digests; /* as they were when built */
    struct index index;
};

static struct edits find_edits(const struct site *site, const struct snapshot *snapshot)
{
    char *list = tr_path(site->folder, "sources");
    struct strings before = {0};
    struct edits edits = {0};

    tr_read_words(list, &before);
    for (size_t i = 0; i < snapshot->paths.count; i++) {
        const char *digest = i < before.count ? before.items[i] : "";

        if (tr_same(digest, snapshot->digests.items[i]))
            continue;
        tr_index_add(&edits.index, snapshot->paths.items[i], edits.paths.count);
        tr_strings_add(&edits.paths, snapshot->paths.items[i]);
        tr_strings_add(&edits.digests, digest);
    }
    tr_strings_free(&before);
    free(list);
    return edits;
}

static void free_edits(struct edits *edits)
{
    tr_strings_free(&edits->paths);
    tr_strings_free(&edits->digests);
    tr_index_free(&edits->index);
}

/* Marks the edits that a compiler read, and adds its outputs: an empty one if it is not known. */
static void find_compiled(const struct site *site, const struct edits *edits, bool *compiled,
                          struct strings *outputs)
{
    char *tree = tr_path(site->folder, "tree");
    struct calls calls = tr_calls_read(site->folder);
    struct index positions = {0};

    for (size_t at = 0; at < calls.count; at++) {
        const struct strings *record = &calls.items[at];

        for (size_t i = CALL_READS; i < record->count; i++) {
            const char *path = record->items[i];

            /* Each path is resolved once. One past the last edit stands for none. */
            if (tr_index_find(&positions, path) == TR_ABSENT) {
                char *real = realpath(path, NULL);
                const char *below = real ? tr_below(tree, real) : NULL;
                size_t found = below ? tr_index_find(&edits->index, below) : TR_ABSENT;

                tr_index_add(&positions, path, found == TR_ABSENT ? edits->paths.count : found);
                free(real);
            }

            size_t edit = tr_index_find(&positions, path);

            if (edit < edits->paths.count) {
                compiled[edit] = true;
                tr_strings_add_once(outputs, record->items[CALL_OUTPUT]);
            }
        }
    }
    tr_index_free(&positions);
    tr_calls_free(&calls);
    free(tree);
}

/* A copy that shares the blocks of a file is made without reading it. */
static bool was_copied(const struct site *site, const struct snapshot *snapshot,
                       const struct strings *all, const char *path, off_t size)
{
    bool copied = false;

    for (size_t i = 0; size && !copied && i < all->count; i++) {
        const char *source = tr_below("tree", all->items[i]);
        char *other = tr_path(site->folder, all->items[i]);
        struct stat status;

        if (!(source && tr_snapshot_has(snapshot, source)) && lstat(other, &status) == 0 &&
            S_ISREG(status.st_mode) && status.st_size == size)
            copied = tr_hash_file(TR_HASH_START, other) == tr_hash_file(TR_HASH_START, path);
        free(other);
    }
    return copied;
}

/* A plain file that the build has neither changed nor copied. */
static bool is_untouched(const struct site *site, const struct snapshot *snapshot,
                         const struct strings *all, const char *name, const char *digest)
{
    char *path = tr_format("%s/tree/%s", site->folder, name), *present = tr_file_digest(path);
    struct stat status;
    bool untouched = tr_same(present, digest) && lstat(path, &status) == 0 &&
                     S_ISREG(status.st_mode) &&
                     !was_copied(site, snapshot, all, path, status.st_size);

    free(present);
    free(path);
    return untouched;
}

enum work tr_update_plan(const struct site *site, const struct snapshot *snapshot)
{
    struct edits edits = find_edits(site, snapshot);
    bool *compiled = tr_alloc(edits.paths.count + 1, sizeof *compiled);
    struct index configured = {0}, built = {0};
    struct strings outputs = {0}, all = {0};
    enum work work = edits.paths.count ? WORK_COPY : WORK_NONE;

    if (work) {
        tr_watched(site->folder, TR_CONFIGURING, &configured);
        tr_watched(site->folder, TR_BUILDING, &built);
        find_compiled(site, &edits, compiled, &outputs);
        tr_list_tree(site->folder, "", &all);
    }
    for (size_t i = 0; work != WORK_ALL && i < edits.paths.count; i++) {
        const char *path = edits.paths.items[i];

        if (tr_index_find(&configured, path) != TR_ABSENT ||
            !is_untouched(site, snapshot, &all, path, edits.digests.items[i]))
            work = WORK_ALL;
        else if (compiled[i])
            work = site->system == SYSTEM_COMMAND || tr_strings_has(&outputs, "") ? WORK_ALL
                                                                                  : WORK_COMPILE;
        else
            work = tr_index_find(&built, path) == TR_ABSENT ? work : WORK_ALL;
    }
    tr_strings_free(&all);
    tr_strings_free(&outputs);
    tr_index_free(&built);
    tr_index_free(&configured);
    free(compiled);
    free_edits(&edits);
    return work;
}

bool tr_update_apply(const struct site *site, const struct snapshot *snapshot, const char *taken,
                     struct error *error)
{
    struct edits edits = find_edits(site, snapshot);
    bool *compiled = tr_alloc(edits.paths.count + 1, sizeof *compiled), ok = true;
    struct strings outputs = {0};

    find_compiled(site, &edits, compiled, &outputs);
    for (size_t i = 0; i < outputs.count; i++)
        if (tr_below(site->folder, outputs.items[i]))
            remove(outputs.items[i]);
    for (size_t i = 0; ok && i < edits.paths.count; i++) {
        char *from = tr_path(taken, edits.paths.items[i]);
        char *to = tr_format("%s/tree/%s", site->folder, edits.paths.items[i]);

        remove(to);
        ok = tr_copy_file(from, to, error);
        free(to);
        free(from);
    }
    tr_strings_free(&outputs);
    free(compiled);
    free_edits(&edits);
    return ok;
}
