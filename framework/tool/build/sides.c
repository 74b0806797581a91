/* The steps from a revision to executables: copy, build or find in the cache, choose, and link. */
#include "tool/build/sides.h"

#include "base/index.h"
#include "base/memory.h"
#include "base/random.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "tool/build/tree.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool resolve(const struct builder *builder, struct built_side *side, const char *revision,
                    struct error *error)
{
    side->label = revision ? revision : "the working tree";
    side->is_commit = revision;
    side->commit = revision ? tr_git_resolve(&builder->repository, revision, error)
                            : tr_git_head(builder->repository.root, &side->dirty);
    return !revision || side->commit;
}

static bool open_cache(struct builder *builder, struct error *error)
{
    /* Fresh layouts each time, so that a second run is a second opinion. */
    builder->random = tr_random_stream((uint64_t)(tr_seconds() * 1e9), (uint64_t)getpid());
    builder->cache = tr_cache_open(builder->cache_flag, error);
    if (builder->cache)
        tr_compilers_find(&builder->compilers);
    return builder->cache;
}

/* A speed-up on main since the branch left it would read as the branch's regression. */
static void note_divergence(const struct builder *builder, const struct built_side *old_side)
{
    char *base =
        tr_git(builder->repository.root, TR_WORDS("git", "merge-base", old_side->commit, "HEAD"));

    if (base && !tr_same(base, old_side->commit))
        builder->progress("%s has commits that the working tree lacks\n"
                          "  for your own changes alone: tare diff %.12s",
                          old_side->label, base);
    free(base);
}

/* By contents, so that a build of the working tree serves once it is committed. */
static uint64_t key_of(struct builder *builder, const struct built_side *side)
{
    const char *prefix = builder->repository.prefix;
    uint64_t parts[] = {side->snapshot.digest, builder->compilers.digest,
                        builder->rebuild ? tr_random(&builder->random) : 0};
    uint64_t key = tr_hash(TR_HASH_START, parts, sizeof parts);

    key = tr_hash(key, TARE_VERSION, sizeof TARE_VERSION);
    return tr_recipe_digest(&builder->recipe, tr_hash(key, prefix, strlen(prefix) + 1));
}

static bool open_site(struct builder *builder, struct built_side *side, const char *scratch,
                      struct error *error)
{
    char *taken = tr_format("%s-tree", scratch), *tree = NULL;
    bool ok = tr_snapshot_take(&builder->repository, side->is_commit ? side->commit : NULL, taken,
                               &side->snapshot, error) &&
              tr_cache_entry_open(builder->cache, key_of(builder, side), &side->entry, error);

    if (ok && !side->entry.finished) {
        tree = tr_path(side->entry.path, "tree");
        ok = rename(taken, tree) == 0 ||
             TR_FAIL(error, "can't move %s into the cache: %s", taken, strerror(errno));
    }
    if (ok)
        tr_site_open(&side->site, &builder->recipe, side->entry.path, builder->repository.prefix);
    free(tree);
    free(taken);
    return ok;
}

static enum fault blame(const struct built_side *side, struct error *error, const char *cure)
{
    return TR_FAULT(WORK_FAULT, error, "%s: %s%s", side->label, error->text, cure);
}

static enum fault build_failed(const struct builder *builder, const struct built_side *side,
                               struct error *error)
{
    char *log = tr_path(builder->cache, "failed-build.log");
    char *absent = tr_strings_join(&side->snapshot.absent, ", ");

    if (!tr_interrupted() && rename(side->site.log, log) == 0)
        tr_error_set(error, "%s\n  the whole log is %s", error->text, log);
    if (*absent)
        tr_error_set(error, "%s\n  these submodules are not checked out: %s", error->text, absent);
    free(absent);
    free(log);
    return blame(
        side, error,
        side->snapshot.absent.count ? "\n  get them with: git submodule update --init --recursive"
        : side->is_commit
            ? "\n  name a commit that builds, or change the build with --configure or --build"
            : "\n  the build has a copy of the working tree, without what git ignores");
}

static enum fault no_program(const struct recipe *recipe, const struct built_side *side,
                             struct error *error)
{
    struct strings all = {0};

    tr_find_benchmarks(&side->site, NULL, &all);

    char *names = tr_strings_join(&all, ", ");

    if (recipe->bench)
        tr_error_set(
            error,
            "the build made no executable '%s'\n  --bench takes a path from the %s folder%s%s",
            recipe->bench, recipe->command ? "current" : "build", all.count ? ", such as: " : "",
            names);
    else
        tr_error_set(error,
                     "the build made no executable that uses tare\n"
                     "  if an option turns benchmarks on, pass it: --configure=-Dbenchmarks=true\n"
                     "  or name the executable with --bench PATH");
    free(names);
    tr_strings_free(&all);
    return blame(side, error, "");
}

static enum fault choose_program(const struct recipe *recipe, struct built_side *side,
                                 const struct built_side *new_side, struct error *error)
{
    struct strings found = {0};
    enum fault fault = NO_FAULT;

    tr_find_benchmarks(&side->site, new_side ? new_side->program : recipe->bench, &found);
    /* The one executable may have been renamed. */
    if (!found.count && new_side && !recipe->bench)
        tr_find_benchmarks(&side->site, NULL, &found);
    if (found.count > 1) {
        char *choices = tr_strings_join(&found, "\n    --bench ");

        fault = TR_FAULT(USAGE_FAULT, error,
                         "%s has %zu benchmark executables\n"
                         "  run tare diff for each that you want, with:\n    --bench %s",
                         side->label, found.count, choices);
        free(choices);
    } else if (found.count) {
        side->program = tr_copy(found.items[0]);
    } else if (!new_side) {
        fault = no_program(recipe, side, error);
    }
    tr_strings_free(&found);
    return fault;
}

/* The new side is built first, with `new_side` NULL, and the old follows its choice of executable.
 */
static enum fault build(struct builder *builder, struct built_side *side,
                        const struct built_side *new_side, const char *scratch, struct error *error)
{
    if (!open_site(builder, side, scratch, error))
        return blame(side, error, "");
    if (!side->site.system || !tr_exists(side->site.project, "")) {
        if (new_side && !side->snapshot.mentions_tare)
            return NO_FAULT;
        return TR_FAULT(USAGE_FAULT, error,
                        "%s has no meson.build or CMakeLists.txt, here or in a folder above\n"
                        "  say how to build it: --build 'make bench' --bench bench",
                        side->label);
    }
    if (new_side && new_side->site.system != side->site.system)
        builder->progress("the two sides use different build systems, whose flags may differ");
    builder->progress(side->entry.finished ? "%s is already built" : "building %s", side->label);
    if (!side->entry.finished &&
        !tr_build(&side->site, &builder->recipe, &builder->compilers, error)) {
        /* `make bench` is bound to fail at a commit from before there were benchmarks. */
        bool too_early =
            new_side && new_side->snapshot.mentions_tare && !side->snapshot.mentions_tare;

        return too_early && !tr_interrupted() && !side->snapshot.absent.count
                   ? NO_FAULT
                   : build_failed(builder, side, error);
    }
    if (!side->entry.finished && !builder->rebuild && !tr_cache_entry_finish(&side->entry, error))
        return blame(side, error, "");
    return choose_program(&builder->recipe, side, new_side, error);
}

static enum fault link_side(struct builder *builder, struct built_side *side, size_t layouts,
                            const char *scratch, struct error *error)
{
    if (!side->program)
        return NO_FAULT;

    char *program = tr_path(side->site.output, side->program);
    char *records = tr_path(side->entry.path, "links");
    enum fault fault = NO_FAULT;

    if (layouts == 1)
        tr_strings_add(&side->layouts.executables, program);
    else if (!tr_link_layouts(records, program, scratch, layouts, &builder->random, &side->layouts,
                              error))
        fault =
            blame(side, error,
                  "\n  --layouts 1 compares the executables as built, where the luck of one link "
                  "can pass for a change");
    free(records);
    free(program);
    return fault;
}

enum fault tr_build_sides(struct builder *builder, const char *old_revision,
                          const char *new_revision, struct sides *sides, struct error *error)
{
    struct built_side *old_side = &sides->old_side, *new_side = &sides->new_side;

    if (!resolve(builder, old_side, old_revision, error) ||
        !resolve(builder, new_side, new_revision, error) ||
        !(builder->cache || open_cache(builder, error)) ||
        !tr_cache_entry_open(builder->cache, tr_random(&builder->random), &sides->scratch, error))
        return USAGE_FAULT;
    if (!new_revision)
        note_divergence(builder, old_side);

    char *old_scratch = tr_path(sides->scratch.path, "old"),
         *new_scratch = tr_path(sides->scratch.path, "new");
    enum fault fault = build(builder, new_side, NULL, new_scratch, error);

    fault = fault ? fault : build(builder, old_side, new_side, old_scratch, error);

    /* With no old program nothing will be measured: the new side's cases are only listed. */
    size_t layouts = old_side->program ? (size_t)builder->layouts : 1;

    if (!fault && layouts > 1)
        builder->progress("linking %s in %zu layouts a side", new_side->program, layouts);
    fault = fault ? fault : link_side(builder, new_side, layouts, new_scratch, error);
    fault = fault ? fault : link_side(builder, old_side, layouts, old_scratch, error);
    if (!fault && (old_side->layouts.by_file || new_side->layouts.by_file))
        builder->progress("layouts move only whole object files: moving each function takes nm, "
                          "and GNU ld or lld");
    free(old_scratch);
    free(new_scratch);
    return fault;
}

struct side_program tr_side_program(const struct built_side *side)
{
    return (struct side_program){side->label, .executables = &side->layouts.executables,
                                 .folder = tr_exists(side->site.here, "") ? side->site.here
                                                                          : side->site.project,
                                 side->commit, side->dirty};
}

void tr_sides_free(struct sides *sides)
{
    for (size_t i = 0; i < 2; i++) {
        struct built_side *side = i ? &sides->new_side : &sides->old_side;

        tr_strings_free(&side->layouts.executables);
        tr_strings_free(&side->snapshot.absent);
        tr_site_free(&side->site);
        tr_cache_entry_close(&side->entry);
        free(side->program);
        free(side->commit);
    }
    tr_cache_entry_close(&sides->scratch);
}

void tr_builder_free(struct builder *builder)
{
    if (builder->cache)
        tr_cache_trim(builder->cache);
    tr_strings_free(&builder->recipe.configure);
    tr_repository_free(&builder->repository);
    tr_compilers_free(&builder->compilers);
    free(builder->cache);
}
