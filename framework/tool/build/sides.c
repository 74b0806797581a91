/* The steps from a revision to executables: copy, build or find in the cache, choose, and link. */
#include "tool/build/sides.h"

#include "base/index.h"
#include "base/memory.h"
#include "base/random.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "tool/build/choose.h"
#include "tool/build/fairness.h"
#include "tool/build/inputs.h"
#include "tool/build/key.h"
#include "tool/build/missing.h"
#include "tool/build/products.h"
#include "tool/build/tree.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool resolve(const struct builder *builder, struct built_side *side, const char *revision,
                    struct error *error)
{
    side->repository = &builder->repository;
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
    if (!builder->cache)
        return false;
    tr_compilers_find(&builder->compilers);
    builder->setting = tr_setting_digest(&builder->recipe, &builder->compilers);
    return true;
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

static uint64_t key_of(struct builder *builder, const struct built_side *side, const char *tree)
{
    const char *prefix = builder->repository.prefix;
    uint64_t parts[] = {builder->setting,
                        tr_sources_digest(&builder->recipe, &side->snapshot, tree),
                        builder->rebuild ? tr_random(&builder->random) : 0};

    return tr_hash(tr_hash(TR_HASH_START, parts, sizeof parts), prefix, strlen(prefix) + 1);
}

/* What a build reads outside its copy is known only afterwards. If that has changed, its present
 * state leads to another key, since some other run may still be using the stale build. */
static bool open_entry(const char *cache, uint64_t key, struct cache_entry *entry,
                       struct error *error)
{
    if (!tr_cache_entry_open(cache, key, entry, error))
        return false;
    if (!entry->finished)
        return true;

    struct inputs inputs = tr_inputs_check(entry->path);
    bool usable = !inputs.changed && !entry->once;

    tr_strings_free(&inputs.paths);
    if (usable)
        return true;
    tr_cache_entry_close(entry);
    return open_entry(cache, tr_hash(key, &inputs.digest, sizeof inputs.digest), entry, error);
}

static bool open_site(struct builder *builder, struct built_side *side, const char *scratch,
                      const char *name, struct error *error)
{
    char *taken = tr_format("%s/%s-tree", scratch, name), *tree = NULL;
    bool ok = tr_snapshot_take(&builder->repository, side->is_commit ? side->commit : NULL, taken,
                               &side->snapshot, error) &&
              open_entry(builder->cache, key_of(builder, side, taken), &side->entry, error);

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

static enum fault no_project(const struct built_side *side, struct error *error)
{
    char *missing = tr_missing_folder(side);

    if (missing)
        tr_error_set(error, "%s\n  run tare diff in a folder that both sides have", missing);
    else
        tr_error_set(error,
                     "%s has no meson.build or CMakeLists.txt, here or in a folder above\n"
                     "  say how to build it: --build 'make bench' --bench bench",
                     side->label);
    free(missing);
    return USAGE_FAULT;
}

/* A build whose inputs are in doubt serves this run alone. */
static bool finish(const struct builder *builder, struct built_side *side, double started,
                   struct error *error)
{
    bool sure;

    if (!tr_inputs_record(&side->site, started, &sure, error))
        return false;
    side->entry.once = !sure;
    if (!sure && !builder->rebuild && !tr_interrupted())
        builder->progress("the build of %s is not kept, as what it read is not certain",
                          side->label);
    return builder->rebuild || tr_cache_entry_finish(&side->entry, error);
}

/* The new side is built first, with `new_side` NULL. The old may be from before there were
 * benchmarks, and then there is no fault if it can't be `built`. */
static enum fault build(struct builder *builder, struct built_side *side,
                        const struct built_side *new_side, bool *built, struct error *error)
{
    *built = false;
    if (!side->site.system || !tr_exists(side->site.project, ""))
        return new_side && !side->snapshot.mentions_tare ? NO_FAULT : no_project(side, error);
    if (new_side && new_side->site.system != side->site.system)
        builder->progress("the two sides use different build systems, whose flags may differ");
    builder->progress(side->entry.finished ? "%s is already built" : "building %s", side->label);

    double started = tr_changed_at(side->entry.path);

    if (!side->entry.finished &&
        !tr_build(&side->site, &builder->recipe, &builder->compilers, error)) {
        bool too_early =
            new_side && new_side->snapshot.mentions_tare && !side->snapshot.mentions_tare;

        return too_early && !tr_interrupted() && !side->snapshot.absent.count
                   ? NO_FAULT
                   : build_failed(builder, side, error);
    }
    if (!side->entry.finished && !finish(builder, side, started, error))
        return blame(side, error, "");

    char *missing = tr_missing_folder(side);

    if (missing)
        builder->progress("%s\n  the cases of %s run in the project's folder", missing,
                          side->label);
    free(missing);
    *built = true;
    return NO_FAULT;
}

static enum fault build_new(struct builder *builder, struct sides *sides, struct error *error)
{
    struct built_side *side = &sides->new_side;
    bool built;

    if (!open_site(builder, side, sides->scratch.path, "new", error))
        return blame(side, error, "");

    enum fault fault = build(builder, side, NULL, &built, error);

    return fault ? fault : tr_choose_new(&builder->recipe, side, error);
}

static enum fault build_both(struct builder *builder, struct sides *sides, struct error *error)
{
    struct built_side *old_side = &sides->old_side, *new_side = &sides->new_side;
    const char *scratch = sides->scratch.path;
    enum fault fault = build_new(builder, sides, error);
    bool built;

    if (fault)
        return fault;
    if (!open_site(builder, old_side, scratch, "old", error))
        return blame(old_side, error, "");
    if (!tr_check_data(old_side, new_side, builder->progress, error))
        return WORK_FAULT;
    if ((fault = build(builder, old_side, new_side, &built, error)) ||
        (fault = tr_choose_old(&builder->recipe, old_side, built, new_side, error)))
        return fault;
    return tr_check_inputs(new_side, builder->progress, error) &&
                   tr_check_inputs(old_side, builder->progress, error)
               ? NO_FAULT
               : WORK_FAULT;
}

static enum fault link_program(struct builder *builder, const struct built_side *side, size_t at,
                               size_t layouts, const char *folder, struct error *error)
{
    struct built_program *program = &side->programs[at];

    if (!program->path)
        return NO_FAULT;

    char *path = tr_path(side->site.output, program->path);
    char *records = tr_path(side->entry.path, "links");
    enum fault fault = NO_FAULT;

    tr_find_libraries(&side->site, &side->snapshot, path, &program->libraries);
    if (layouts == 1)
        tr_strings_add(&program->layouts.executables, path);
    else if (!tr_link_layouts(records, path, folder, layouts, &builder->random, &program->layouts,
                              error))
        fault =
            blame(side, error,
                  "\n  --layouts 1 compares the executables as built, where the luck of one link "
                  "can pass for a change");
    free(records);
    free(path);
    return fault;
}

static enum fault link_both(struct builder *builder, struct sides *sides, struct error *error)
{
    const struct built_side *old_side = &sides->old_side, *new_side = &sides->new_side;
    enum fault fault = NO_FAULT;
    bool by_file = false;

    for (size_t i = 0; !fault && i < new_side->program_count; i++) {
        /* With no old program nothing will be measured: the new side's cases are only listed. */
        size_t layouts = old_side->programs[i].path ? (size_t)builder->layouts : 1;
        char *old_folder = tr_format("%s/old/%zu", sides->scratch.path, i);
        char *new_folder = tr_format("%s/new/%zu", sides->scratch.path, i);

        if (layouts > 1)
            builder->progress("linking %s in %zu layouts a side", new_side->programs[i].path,
                              layouts);
        fault = link_program(builder, new_side, i, layouts, new_folder, error);
        fault = fault ? fault : link_program(builder, old_side, i, layouts, old_folder, error);
        by_file = by_file || old_side->programs[i].layouts.by_file ||
                  new_side->programs[i].layouts.by_file;
        free(old_folder);
        free(new_folder);
    }
    if (!fault && by_file)
        builder->progress("layouts move only whole object files: moving each function takes nm, "
                          "and GNU ld or lld");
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

    enum fault fault = build_both(builder, sides, error);

    return fault ? fault : link_both(builder, sides, error);
}

enum fault tr_build_one(struct builder *builder, const char *revision, struct sides *sides,
                        struct error *error)
{
    if (!resolve(builder, &sides->new_side, revision, error) ||
        !(builder->cache || open_cache(builder, error)) ||
        !tr_cache_entry_open(builder->cache, tr_random(&builder->random), &sides->scratch, error))
        return USAGE_FAULT;

    enum fault fault = build_new(builder, sides, error);

    for (size_t i = 0; !fault && i < sides->new_side.program_count; i++) {
        char *folder = tr_format("%s/new/%zu", sides->scratch.path, i);

        fault = link_program(builder, &sides->new_side, i, (size_t)builder->layouts, folder, error);
        free(folder);
    }
    return fault;
}

struct side_program tr_side_program(const struct built_side *side, size_t program)
{
    return (struct side_program){.label = side->label,
                                 .explain = tr_explain_missing,
                                 .owner = side,
                                 .executables = &side->programs[program].layouts.executables,
                                 .folder = tr_exists(side->site.here, "") ? side->site.here
                                                                          : side->site.project,
                                 .commit = side->commit,
                                 .dirty = side->dirty,
                                 .name = side->programs[program].name,
                                 .libraries = TR_WORDS_OF(side->programs[program].libraries)};
}

static void free_side(struct built_side *side)
{
    for (size_t i = 0; i < side->program_count; i++) {
        free(side->programs[i].name);
        free(side->programs[i].path);
        tr_strings_free(&side->programs[i].layouts.executables);
        tr_strings_free(&side->programs[i].libraries);
    }
    free(side->programs);
    tr_snapshot_free(&side->snapshot);
    tr_site_free(&side->site);
    tr_cache_entry_close(&side->entry);
    free(side->commit);
}

void tr_sides_free(struct sides *sides)
{
    free_side(&sides->old_side);
    free_side(&sides->new_side);
    tr_cache_entry_close(&sides->scratch);
}

void tr_builder_free(struct builder *builder)
{
    if (builder->cache)
        tr_cache_trim(builder->cache);
    tr_strings_free(&builder->recipe.benches);
    tr_strings_free(&builder->recipe.configure);
    tr_repository_free(&builder->repository);
    tr_compilers_free(&builder->compilers);
    free(builder->cache);
}
