/* Finds what would make a comparison of two builds mean something else than it seems to. */
#include "tool/sides/fairness.h"

#include "base/memory.h"
#include "tool/sides/inputs.h"
#include "tool/sides/tree.h"

static const char *failure_of(const struct built_side *side)
{
    return side->snapshot.lfs_failure ? side->snapshot.lfs_failure : "";
}

static bool check_pointers(const struct built_side *side, const struct built_side *other,
                           struct error *error)
{
    const struct strings *ours = &side->snapshot.pointers, *theirs = &other->snapshot.pointers;
    struct index pointers = {0};
    bool ok = true;

    for (size_t i = 0; i < theirs->count; i++)
        tr_index_add(&pointers, theirs->items[i], i);
    for (size_t i = 0; ok && i < ours->count; i++)
        if (tr_snapshot_has(&other->snapshot, ours->items[i]) &&
            tr_index_find(&pointers, ours->items[i]) == TR_ABSENT)
            ok = TR_FAIL(error,
                         "%s has only the Git LFS pointer of %s, where %s has data%s\n"
                         "  fetch it with: git lfs fetch --exclude= origin %s",
                         side->label, ours->items[i], other->label, failure_of(side),
                         side->commit ? side->commit : "HEAD");
    tr_index_free(&pointers);
    return ok;
}

bool tr_check_data(const struct built_side *old_side, const struct built_side *new_side,
                   tr_teller *tell, struct error *error)
{
    const struct strings *pointers = &new_side->snapshot.pointers;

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
static bool note_stray(const struct built_side *side, const char *input, tr_teller *tell)
{
    char *real = realpath(input, NULL);
    const char *path = real ? tr_below(side->repository->root, real) : NULL;
    char *own = path && tr_snapshot_has(&side->snapshot, path)
                    ? tr_format("%s/tree/%s", side->entry.path, path)
                    : NULL;
    bool stray = own && tr_hash_file(TR_HASH_START, own) != tr_hash_file(TR_HASH_START, real);

    if (stray)
        tell("%s was built with the working tree's %s, which differs from its own\n"
             "  the build reaches it by an absolute path; a relative one stays in the copy",
             side->label, path);
    free(own);
    free(real);
    return stray;
}

bool tr_check_inputs(const struct built_side *side, tr_teller *tell, struct error *error)
{
    struct inputs inputs = tr_inputs_check(side->entry.path);
    bool noted = false;
    bool ok = !inputs.changed ||
              TR_FAIL(error,
                      "%s was built with %s, which has changed since\n"
                      "  run tare diff again; or, if the build writes that file, keep it in the "
                      "copy by a relative path",
                      side->label, inputs.changed);

    for (size_t i = 0; ok && !noted && i < inputs.paths.count; i++)
        noted = note_stray(side, inputs.paths.items[i], tell);
    tr_strings_free(&inputs.paths);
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
