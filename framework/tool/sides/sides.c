/* The steps from a revision to executables: copy, build or find in the cache, choose, and link. */
#include "tool/sides/sides.h"

#include "base/memory.h"
#include "base/random.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "tool/sides/choose.h"
#include "tool/sides/fairness.h"
#include "tool/sides/gbench.h"
#include "tool/sides/missing.h"
#include "tool/sides/paths.h"
#include "tool/sides/place.h"
#include "tool/sides/presets.h"
#include "tool/sides/programs.h"
#include "tool/sides/suite.h"
#include "tool/sides/targets.h"
#include "tool/sides/tree.h"

#include <stdio.h>
#include <unistd.h>

enum { OLD, NEW };

static bool resolve(struct builder *builder, struct built_side *side, size_t which,
                    const char *revision, struct error *error)
{
    const char *name = revision ? revision : "the working tree";
    char *own = tr_variation_text(&builder->variations[which]);
    char *other = tr_variation_text(&builder->variations[!which]);
    struct strings undoing = tr_set_variables(&builder->variations[which].variables);

    side->repository = &builder->repository;
    side->suite = &builder->suite;
    side->tell = builder->progress;
    side->setting = &builder->settings[own || other ? which : NEW];
    tr_setting_open(side->setting, &builder->recipe, &builder->variations[which]);
    tr_restore_variables(&undoing);
    side->label = own ? tr_format("%s (%s)", name, own) : tr_copy(name);
    side->is_commit = revision;
    side->commit = revision ? tr_git_resolve(&builder->repository, revision, error)
                            : tr_git_head(builder->repository.root, &side->dirty);
    free(other);
    free(own);
    return !revision || side->commit;
}

static bool open_scratch(struct builder *builder, struct sides *sides, struct error *error)
{
    if (builder->cache) {
        /* A long history would otherwise fill the disk before it ended. */
        tr_cache_trim(builder->cache);
    } else {
        /* Fresh layouts each time, so that a second run is a second opinion. */
        builder->random = tr_random_stream((uint64_t)(tr_seconds() * 1e9), (uint64_t)getpid());
        if (tr_suite_resolve(&builder->repository, &builder->suite_flags, &builder->suite, error))
            builder->cache = tr_cache_open(builder->cache_flag, error);
        if (builder->recipe.preset)
            tr_preset_share(&builder->repository, builder->recipe.preset, &builder->suite);
    }
    return builder->cache &&
           tr_cache_entry_open(builder->cache, tr_random(&builder->random), &sides->scratch, error);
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

static bool open_site(struct builder *builder, struct built_side *side, const char *scratch,
                      const char *name, struct error *error)
{
    char *taken = tr_format("%s/%s-tree", scratch, name);
    bool ok = tr_snapshot_take(&builder->repository, side->is_commit ? side->commit : NULL,
                               side->suite, taken, &side->snapshot, error);
    struct strings undoing = tr_set_variables(&side->setting->variation->variables);

    ok = ok && tr_place_open(builder->cache, side, taken,
                             builder->rebuild ? tr_random(&builder->random) : 0, error);
    tr_restore_variables(&undoing);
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
    if (tr_gbench_was_used(side->site.folder))
        tr_error_set(error,
                     "%s\n  it had tare's own <benchmark/benchmark.h>: the manual's "
                     "from-google-benchmark.md says what differs",
                     error->text);
    if (*absent)
        tr_error_set(error, "%s\n  these submodules are not checked out: %s", error->text, absent);
    free(absent);
    free(log);
    return blame(
        side, error,
        side->snapshot.absent.count ? "\n  get them with: git submodule update --init --recursive"
        : side->is_commit && !side->snapshot.mentions_suite
            ? "\n  if it is older than the benchmarks, give it today's with --suite PATH"
        : side->is_commit
            ? "\n  name a commit that builds, or change the build with --configure or --build"
            : "\n  the build has a copy of the working tree, without what git ignores");
}

static const char *suite_with_project(const struct builder *builder)
{
    for (size_t i = 0; i < builder->suite.count; i++)
        if (tr_has_project(builder->repository.root, builder->suite.items[i]))
            return builder->suite.items[i];
    return NULL;
}

/* If the working tree has the project, it is only this commit that can't be built. */
static enum fault no_project(const struct builder *builder, const struct built_side *side,
                             bool is_new, struct error *error)
{
    const char *elsewhere = suite_with_project(builder);
    char *missing = tr_missing_folder(side);
    bool too_early =
        side->is_commit && (side->site.system == SYSTEM_COMMAND ||
                            tr_has_project(side->repository->root, side->repository->prefix));

    if (builder->recipe.preset)
        tr_error_set(error,
                     "%s has no CMakeLists.txt, here or in a folder above\n  --preset is for CMake",
                     side->label);
    else if (missing)
        tr_error_set(error, "%s\n  run tare in a folder that both sides have%s", missing,
                     side->is_commit ? ", or take it from the working tree with --suite ." : "");
    else if (elsewhere && !too_early)
        tr_error_set(error,
                     "%s has no meson.build or CMakeLists.txt, here or in a folder above\n"
                     "  to use the one for %s, run tare in that folder, with --suite .",
                     side->label, elsewhere);
    else
        tr_error_set(error,
                     "%s has no meson.build or CMakeLists.txt, here or in a folder above\n  %s",
                     side->label,
                     too_early ? "take the build files from the working tree with --suite PATH"
                               : "say how to build it: --build 'make bench' --bench bench");
    free(missing);
    return too_early && is_new && !builder->recipe.preset ? WORK_FAULT : USAGE_FAULT;
}

static enum fault no_preset(const struct built_side *side, struct error *error)
{
    return TR_FAULT(USAGE_FAULT, error, "%s: %s\n  %s", side->label, error->text,
                    side->is_commit
                        ? "to give a commit today's files: --suite CMakePresets.json"
                        : "if a preset needs a file that git ignores, pass that to --suite");
}

/* The new side is built first, with `new_side` NULL. The old may be from before there were
 * benchmarks, and then there is no fault if it can't be `built`. */
static enum fault build(struct builder *builder, struct built_side *side,
                        const struct built_side *new_side, bool *built, struct error *error)
{
    *built = false;
    if (!side->site.system || !tr_exists(side->site.project, ""))
        return new_side && !side->snapshot.mentions_suite
                   ? NO_FAULT
                   : no_project(builder, side, !new_side, error);
    if (new_side && new_side->site.system != side->site.system)
        builder->progress("the two sides use different build systems, whose flags may differ");
    builder->progress(side->work < WORK_COMPILE ? "%s is already built" : "building %s",
                      side->label);

    struct strings undoing = tr_set_variables(&side->setting->variation->variables);
    const char *preset = side->work == WORK_ALL ? builder->recipe.preset : NULL;
    bool usable = !preset || tr_preset_check(&side->site, preset, error);
    bool ok = usable && tr_place_build(builder->cache, side, builder->rebuild, error);

    tr_restore_variables(&undoing);
    side->failed = !ok;
    if (!ok) {
        bool too_early =
            new_side && new_side->snapshot.mentions_suite && !side->snapshot.mentions_suite;

        return too_early && !tr_interrupted() && !side->snapshot.absent.count ? NO_FAULT
               : usable ? build_failed(builder, side, error)
                        : no_preset(side, error);
    }
    /* The old side may be from before a target. */
    if (!tr_check_targets(&side->site, &builder->recipe, error)) {
        if (!new_side)
            return TR_FAULT(USAGE_FAULT, error, "%s: %s", side->label, error->text);
        builder->progress("%s: %s\n  the cases of that target count as added", side->label,
                          error->text);
    }
    if (side->entry.once && !builder->rebuild && !tr_interrupted())
        builder->progress("the build of %s is not kept, as what it read is not certain",
                          side->label);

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
    return tr_program_ready(side, &side->programs[at], layouts, folder, tr_random(&builder->random),
                            error)
               ? NO_FAULT
               : blame(side, error,
                       "\n  --layouts 1 compares the executables as built, where the luck of one "
                       "link can pass for a change");
}

static bool has_program(const struct built_side *side)
{
    for (size_t i = 0; i < side->program_count; i++)
        if (side->programs[i].path)
            return true;
    return false;
}

static void say_linking(const struct built_side *side, size_t layouts)
{
    struct text names = {0};

    for (size_t i = 0; i < side->program_count; i++)
        tr_text_add_item(&names, ", ", "%s", side->programs[i].name);
    side->tell("linking %s in up to %zu layouts a side", names.data, layouts);
    tr_text_free(&names);
}

/* Links are most of the wait after an edit, so then a build that is as it was keeps its layouts. A
 * run with no edit draws all anew, and is a second opinion. */
static enum fault link_both(struct builder *builder, struct sides *sides, struct error *error)
{
    struct built_side *old_side = &sides->old_side, *new_side = &sides->new_side;
    char *old_folder = tr_path(sides->scratch.path, "old");
    char *new_folder = tr_path(sides->scratch.path, "new");
    enum fault fault = NO_FAULT;
    /* With no old program nothing will be measured: the new side's cases are only listed. */
    size_t layouts = has_program(old_side) ? (size_t)builder->layouts : 1;
    bool by_file = false;

    if (!new_side->is_commit && builder->layouts > 1 &&
        !tr_same(old_side->entry.path, new_side->entry.path)) {
        tr_keep_layouts(builder->cache, new_side, new_side->work != WORK_NONE);
        tr_keep_layouts(builder->cache, old_side, new_side->work != WORK_NONE);
    }
    if (layouts > 1)
        say_linking(new_side, layouts);
    for (size_t i = 0; !fault && i < new_side->program_count; i++) {
        fault = link_program(builder, new_side, i, layouts, new_folder, error);
        fault = fault ? fault : link_program(builder, old_side, i, layouts, old_folder, error);
        by_file = by_file || old_side->programs[i].layouts.by_file ||
                  new_side->programs[i].layouts.by_file;
    }
    free(old_folder);
    free(new_folder);
    if (!fault && by_file)
        builder->progress("layouts move only whole object files: moving each function takes nm, "
                          "and GNU ld or lld");
    if (!fault)
        tr_check_variations(old_side, new_side, builder->progress);
    return fault;
}

static enum fault try_both(struct builder *builder, const char *const *revisions,
                           struct sides *sides, struct error *error)
{
    struct built_side *old_side = &sides->old_side, *new_side = &sides->new_side;

    if (!resolve(builder, old_side, OLD, revisions[OLD], error) ||
        !resolve(builder, new_side, NEW, revisions[NEW], error) ||
        !open_scratch(builder, sides, error))
        return USAGE_FAULT;
    if (revisions[OLD] && !revisions[NEW])
        note_divergence(builder, old_side);

    enum fault fault = build_both(builder, sides, error);

    return fault ? fault : link_both(builder, sides, error);
}

static enum fault try_one(struct builder *builder, const char *const *revisions,
                          struct sides *sides, struct error *error)
{
    if (!resolve(builder, &sides->new_side, NEW, revisions[NEW], error) ||
        !open_scratch(builder, sides, error))
        return USAGE_FAULT;

    enum fault fault = build_new(builder, sides, error);
    char *folder = tr_path(sides->scratch.path, "new");

    for (size_t i = 0; !fault && i < sides->new_side.program_count; i++)
        fault = link_program(builder, &sides->new_side, i, (size_t)builder->layouts, folder, error);
    free(folder);
    return fault;
}

static bool failed_on_layer(const struct built_side *side)
{
    return side->failed && side->snapshot.mentions_tare && tr_gbench_was_used(side->site.folder);
}

/* The variable is part of the settings' keys, so those are worked out again. */
static void choose_real_library(struct builder *builder, bool real)
{
    real ? setenv(TR_GBENCH_VARIABLE, "0", 1) : unsetenv(TR_GBENCH_VARIABLE);
    for (size_t i = OLD; i <= NEW; i++) {
        tr_setting_free(&builder->settings[i]);
        builder->settings[i] = (struct setting){0};
    }
}

/* A project's own tare benchmarks are compared even if its Google Benchmark suite can't be built on
 * tare. If the real library doesn't help, the first error stands. */
static enum fault build_sides(struct builder *builder, const char *const *revisions, bool both,
                              struct sides *sides, struct error *error)
{
    enum fault fault = (both ? try_both : try_one)(builder, revisions, sides, error);
    struct error again;

    if (!fault || tr_interrupted() || getenv(TR_GBENCH_VARIABLE) ||
        !(failed_on_layer(&sides->old_side) || failed_on_layer(&sides->new_side)))
        return fault;
    builder->progress("the build failed; trying it with the real Google Benchmark");
    tr_sides_free(sides);
    *sides = (struct sides){0};
    choose_real_library(builder, true);
    if ((both ? try_both : try_one)(builder, revisions, sides, &again) != NO_FAULT) {
        choose_real_library(builder, false);
        return fault;
    }
    builder->progress("the Google Benchmark suite is left out, as it doesn't build on tare\n"
                      "  " TR_GBENCH_VARIABLE "=0 leaves it out at once\n  %s",
                      error->text);
    return NO_FAULT;
}

enum fault tr_build_sides(struct builder *builder, const char *old_revision,
                          const char *new_revision, struct sides *sides, struct error *error)
{
    return build_sides(builder, (const char *[]){old_revision, new_revision}, true, sides, error);
}

enum fault tr_build_one(struct builder *builder, const char *revision, struct sides *sides,
                        struct error *error)
{
    return build_sides(builder, (const char *[]){NULL, revision}, false, sides, error);
}

struct side_program tr_side_program(const struct built_side *side, size_t program)
{
    const struct built_program *own = &side->programs[program];
    struct linking *linking = own->layouts.linking;
    bool unasked = side->program_count > 1 && !side->setting->recipe.benches.count;

    return (struct side_program){.label = side->label,
                                 .explain = tr_explain_missing,
                                 .owner = side,
                                 .executables = &own->layouts.executables,
                                 .linker = {linking ? tr_layout_link : NULL, linking},
                                 .built = own->built,
                                 .sources = TR_SOURCE_ROOT,
                                 .folder = tr_site_cases(&side->site),
                                 .commit = side->commit,
                                 .dirty = side->dirty,
                                 .facts = own->facts,
                                 .name = own->name,
                                 .if_empty = unasked ? side->tell : NULL,
                                 .libraries = TR_WORDS_OF(own->libraries)};
}

static void free_side(struct built_side *side)
{
    for (size_t i = 0; i < side->program_count; i++)
        tr_built_program_free(&side->programs[i]);
    free(side->programs);
    tr_snapshot_free(&side->snapshot);
    tr_site_free(&side->site);
    if (side->kept.path && !tr_interrupted())
        tr_cache_entry_finish(&side->kept, &(struct error){{0}});
    tr_cache_entry_close(&side->kept);
    tr_cache_entry_close(&side->entry);
    free(side->commit);
    free(side->shape);
    free(side->label);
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
    tr_strings_free(&builder->recipe.targets);
    tr_strings_free(&builder->recipe.configure);
    tr_repository_free(&builder->repository);
    tr_strings_free(&builder->suite_flags);
    tr_strings_free(&builder->suite);
    for (size_t i = OLD; i <= NEW; i++) {
        tr_setting_free(&builder->settings[i]);
        tr_variation_free(&builder->variations[i]);
    }
    free(builder->cache);
}
