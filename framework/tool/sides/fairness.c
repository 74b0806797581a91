/* Finds what would make a comparison of two builds mean something else than it seems to. */
#include "tool/sides/fairness.h"

#include "base/memory.h"
#include "tool/sides/link.h"
#include "tool/sides/tree.h"

static const char *failure_of(const struct built_side *side)
{
    return side->copy->snapshot.lfs_failure ? side->copy->snapshot.lfs_failure : "";
}

static bool check_pointers(const struct built_side *side, const struct built_side *other,
                           struct error *error)
{
    const struct strings *ours = &side->copy->snapshot.pointers,
                         *theirs = &other->copy->snapshot.pointers;
    TR_AUTO(index) pointers = {0};
    bool ok = true;

    for (size_t i = 0; i < theirs->count; i++)
        tr_index_add(&pointers, theirs->items[i], i);
    for (size_t i = 0; ok && i < ours->count; i++)
        if (tr_snapshot_has(&other->copy->snapshot, ours->items[i]) &&
            tr_index_find(&pointers, ours->items[i]) == TR_ABSENT)
            ok = TR_FAIL(error,
                         "%s has only the Git LFS pointer of %s, where %s has data%s\n"
                         "  fetch it with: git lfs fetch --exclude= origin %s",
                         side->label, ours->items[i], other->label, failure_of(side),
                         side->commit ? side->commit : "HEAD");
    return ok;
}

bool tr_check_data(const struct built_side *old_side, const struct built_side *new_side,
                   tr_teller *tell, struct error *error)
{
    const struct strings *pointers = &new_side->copy->snapshot.pointers;

    if (!check_pointers(old_side, new_side, error) || !check_pointers(new_side, old_side, error))
        return false;
    if (pointers->count)
        tell("neither side has the data of %s%s, only Git LFS pointers%s\n"
             "  if the cases need it: git lfs pull",
             pointers->items[0], pointers->count > 1 ? " and other files" : "",
             failure_of(new_side));
    return true;
}

/* An absolute path in a build's flags leads both sides to the user's own files. */
static bool note_stray(const struct built_side *side, const char *input)
{
    const char *path = tr_below(side->repository->root, input);
    TR_AUTOFREE char *own = path && tr_snapshot_has(&side->copy->snapshot, path)
                                ? tr_format("%s/tree/%s", side->copy->site.folder, path)
                                : NULL;
    bool stray = own && tr_hash_file(TR_HASH_START, own) != tr_hash_file(TR_HASH_START, input);

    if (stray)
        side->tell("%s was built with the working tree's %s, which differs from its own\n"
                   "  the build reaches it by an absolute path; a relative one stays in the copy",
                   side->label, path);
    return stray;
}

/* What its compilers and its links were seen to read, with repeats. */
static void list_inputs(const char *folder, struct strings *paths)
{
    TR_AUTO(records) calls = tr_records_read(folder, "calls");
    TR_AUTO(links) links = tr_links_read(folder, NULL);

    for (const struct strings *call = calls.items; call < calls.items + calls.count; call++)
        tr_strings_add_all(paths, TR_WORDS_OF(*call) + CALL_READS);
    for (const struct link *link = links.items; link < links.items + links.count; link++) {
        for (size_t i = 1; i < link->words.count; i++) {
            TR_AUTOFREE char *input = tr_link_input(link, i);

            tr_strings_add_all(paths, TR_WORDS(input));
        }
    }
}

bool tr_check_inputs(const struct built_side *side, struct error *error)
{
    const struct copy *copy = side->copy;
    TR_AUTO(strings) paths = {0};
    TR_AUTO(index) seen = {0};
    bool ok = true, noted = false;

    list_inputs(copy->site.folder, &paths);
    for (size_t i = 0; ok && i < paths.count; i++) {
        TR_AUTOFREE char *real = tr_index_add(&seen, paths.items[i], i) == TR_ABSENT
                                     ? realpath(paths.items[i], NULL)
                                     : NULL;

        if (real && tr_is_regular(real) && !tr_below(copy->site.folder, real)) {
            ok = tr_changed_at(real) < copy->building.started ||
                 TR_FAIL(error,
                         "%s was built with %s, which has changed since\n"
                         "  if the build writes that file, keep it in the copy by a relative path",
                         side->label, real);
            noted = noted || note_stray(side, real);
        }
    }
    return ok;
}

static bool same_fact(const struct built_program *a, const struct built_program *b, const char *key)
{
    return json_equal(json_object_get(a->facts, key), json_object_get(b->facts, key));
}

/* A makefile may ignore a variable, and CMake's own -O3 comes after that of CFLAGS. */
void tr_check_variations(const struct built_side *old_side, const struct built_side *new_side,
                         tr_teller *tell)
{
    bool alike = old_side->setting != new_side->setting, compared = false;

    for (size_t i = 0; alike && i < new_side->program_count; i++) {
        const struct built_program *a = &old_side->programs[i], *b = &new_side->programs[i];

        if (!a->path || !b->path)
            continue;
        compared = true;
        alike = same_fact(a, b, "compiler") && same_fact(a, b, "flags") &&
                same_fact(a, b, "link_flags");
    }
    if (alike && compared)
        tell("both sides were built with the same compilers and flags\n"
             "  unless the difference lies in a generated file, the build ignores or overrides it");
}
