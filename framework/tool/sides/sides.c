/* The steps from a revision to executables: copy, build, choose, and link. */
#include "tool/sides/sides.h"

#include "base/memory.h"
#include "base/random.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "tool/sides/choose.h"
#include "tool/sides/commands.h"
#include "tool/sides/copies.h"
#include "tool/sides/fairness.h"
#include "tool/sides/gbench.h"
#include "tool/sides/log.h"
#include "tool/sides/missing.h"
#include "tool/sides/paths.h"
#include "tool/sides/presets.h"
#include "tool/sides/programs.h"
#include "tool/sides/suite.h"
#include "tool/sides/targets.h"
#include "tool/sides/tree.h"

#include <unistd.h>

enum { OLD, NEW };

static bool open_cache(struct builder *builder, struct error *error)
{
    if (builder->cache.scratch)
        return true;
    /* Fresh layouts each time, so that a second run is a second opinion. */
    builder->random = tr_random_stream((uint64_t)(tr_seconds() * 1e9), (uint64_t)getpid());
    if (!tr_suite_resolve(&builder->repository, &builder->suite_flags, &builder->suite, error) ||
        !tr_cache_open(&builder->cache, builder->cache_flag, error))
        return false;
    if (builder->recipe.preset)
        tr_preset_share(&builder->repository, builder->recipe.preset, &builder->suite);

    TR_AUTOFREE char *ccache = tr_find_program("ccache");

    if (!builder->rebuild && !getenv("CCACHE_DISABLE")) {
        builder->objects = tr_path(builder->cache.top, "ccache");
        if (!ccache)
            builder->progress("ccache is not installed, so every build compiles everything");
    }
    return true;
}

static bool find_last(const struct builder *builder, struct built_side *side, struct error *error)
{
    TR_AUTOFREE char *last = tr_last_path(builder);
    bool found = tr_exists(last, "");

    side->commit = found && tr_exists(last, ".git") ? tr_git_head(last, &side->dirty) : NULL;
    return found || TR_FAIL(error, "--last: no tare diff has measured this working tree yet\n"
                                   "  start with one, such as: tare diff HEAD");
}

static bool resolve(struct builder *builder, struct built_side *side, size_t which,
                    const char *revision, struct error *error)
{
    bool is_last = tr_same(revision, TR_LAST);
    const char *name = is_last ? "the last attempt" : revision ? revision : "the working tree";
    TR_AUTOFREE char *own = tr_variation_text(&builder->variations[which]);
    TR_AUTOFREE char *other = tr_variation_text(&builder->variations[!which]);

    *side = (struct built_side){&builder->repository,
                                &builder->suite,
                                &builder->settings[own || other ? which : NEW],
                                builder->progress,
                                own ? tr_format("%s (%s)", name, own) : tr_copy(name),
                                .is_commit = revision && !is_last,
                                .is_last = is_last};
    tr_setting_open(side->setting, &builder->recipe, &builder->variations[which]);
    if (is_last)
        return find_last(builder, side, error);
    side->commit = revision ? tr_git_resolve(&builder->repository, revision, error)
                            : tr_git_head(builder->repository.root, &side->dirty);
    return !revision || side->commit;
}

/* A speed-up on main since the branch left it would read as the branch's regression. */
static void note_divergence(const struct builder *builder, const struct built_side *old_side)
{
    TR_AUTOFREE char *base =
        tr_git(builder->repository.root, TR_WORDS("git", "merge-base", old_side->commit, "HEAD"));

    if (base && !tr_same(base, old_side->commit))
        builder->progress("%s has commits that the working tree lacks\n"
                          "  for your own changes alone: tare diff %.12s",
                          old_side->label, base);
}

static enum fault blame(const struct built_side *side, struct error *error, const char *cure)
{
    return TR_FAULT(WORK_FAULT, error, "%s: %s%s", side->label, error->text, cure);
}

static enum fault build_failed(const struct builder *builder, const struct built_side *side,
                               struct error *error)
{
    TR_AUTOFREE char *log = tr_path(builder->cache.top, "failed-build.log");
    TR_AUTOFREE char *absent = tr_strings_join(&side->copy->snapshot.absent, ", ");

    tr_error_set(error, "%s failed",
                 side->copy->site.system == SYSTEM_MESON   ? "the meson build"
                 : side->copy->site.system == SYSTEM_CMAKE ? "the CMake build"
                                                           : "the --build command");
    tr_quote_log(error, side->copy->site.log);
    if (!tr_interrupted() && tr_copy_file(side->copy->site.log, log, NULL))
        tr_error_set(error, "%s\n  the whole log is %s", error->text, log);
    if (tr_gbench_was_used(side->copy->site.folder))
        tr_error_set(error,
                     "%s\n  it had tare's own <benchmark/benchmark.h>: the manual's "
                     "from-google-benchmark.md says what differs\n  " TR_GBENCH_VARIABLE
                     "=0 leaves the Google Benchmark suite out",
                     error->text);
    if (*absent)
        tr_error_set(error, "%s\n  these submodules are not checked out: %s", error->text, absent);
    return blame(
        side, error,
        side->copy->snapshot.absent.count
            ? "\n  get them with: git submodule update --init --recursive"
        : side->is_commit && !side->copy->snapshot.mentions_suite
            ? "\n  if it is older than the benchmarks, give it today's with --suite PATH"
        : side->is_commit
            ? "\n  name a commit that builds, or change the build with --configure or --build"
            : "\n  the build has a copy of the working tree, without what git ignores");
}

static bool has_project(const struct builder *builder, const char *prefix)
{
    TR_AUTOFREE char *project = tr_find_project(builder->repository.root, prefix, false);

    return project;
}

static const char *suite_with_project(const struct builder *builder)
{
    for (size_t i = 0; i < builder->suite.count; i++)
        if (has_project(builder, builder->suite.items[i]))
            return builder->suite.items[i];
    return NULL;
}

/* If the working tree has the project, it is only this commit that can't be built. */
static enum fault no_project(const struct builder *builder, const struct built_side *side,
                             bool is_new, struct error *error)
{
    const char *elsewhere = suite_with_project(builder);
    TR_AUTOFREE char *missing = tr_missing_folder(side);
    bool too_early = side->is_commit && (side->copy->site.system == SYSTEM_COMMAND ||
                                         has_project(builder, builder->repository.prefix));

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
        tr_error_set(
            error, "%s has no meson.build or CMakeLists.txt, here or in a folder above\n  %s",
            side->label,
            too_early ? "take the build files from the working tree with --suite PATH"
            : builder->harness.count
                ? "say how to build it, as with --build make; or --build true if it needs nothing"
                : "say how to build it: --build 'make bench' --bench bench");
    return too_early && is_new && !builder->recipe.preset ? WORK_FAULT : USAGE_FAULT;
}

static enum fault no_preset(const struct built_side *side, struct error *error)
{
    return TR_FAULT(USAGE_FAULT, error, "%s: %s\n  %s", side->label, error->text,
                    side->is_commit
                        ? "to give a commit today's files: --suite CMakePresets.json"
                        : "if a preset needs a file that git ignores, pass that to --suite");
}

/* `new_side` is NULL for the new side itself. The old may be from before there were benchmarks, and
 * then it is no fault if it can't be built. */
static bool is_too_early(const struct built_side *side, const struct built_side *new_side)
{
    return new_side && new_side->copy->snapshot.mentions_suite && !tr_interrupted() &&
           !side->copy->snapshot.mentions_suite && !side->copy->snapshot.absent.count;
}

static enum fault start(struct builder *builder, const struct built_side *side,
                        const struct built_side *new_side, struct error *error)
{
    const struct site *site = &side->copy->site;
    const char *preset = side->copy->building.state ? NULL : builder->recipe.preset;

    if (!site->system || !tr_exists(site->project, ""))
        return new_side && !side->copy->snapshot.mentions_suite
                   ? NO_FAULT
                   : no_project(builder, side, !new_side, error);
    if (new_side && new_side->copy->site.system != site->system)
        builder->progress("the two sides use different build systems, whose flags may differ");
    if (preset && !tr_preset_check(site, preset, &side->setting->variation->variables, error))
        return is_too_early(side, new_side) ? NO_FAULT : no_preset(side, error);
    return tr_copy_start(builder, side, error) ? NO_FAULT : blame(side, error, "");
}

static enum fault finish(struct builder *builder, const struct built_side *side,
                         const struct built_side *new_side, struct error *error)
{
    tr_copy_await(builder, side);
    if (side->copy->building.state != BUILD_DONE)
        return side->copy->building.state == BUILD_NONE || is_too_early(side, new_side)
                   ? NO_FAULT
                   : build_failed(builder, side, error);
    /* The old side may be from before a target. */
    if (!tr_check_targets(&side->copy->site, &builder->recipe, error)) {
        if (!new_side)
            return TR_FAULT(USAGE_FAULT, error, "%s: %s", side->label, error->text);
        builder->progress("%s: %s\n  the cases of that target count as added", side->label,
                          error->text);
    }

    TR_AUTOFREE char *missing = tr_missing_folder(side);

    if (missing)
        builder->progress("%s\n  the cases of %s run in the project's folder", missing,
                          side->label);
    return NO_FAULT;
}

/* Without an old side, that is NULL. */
static enum fault build(struct builder *builder, struct built_side *old_side,
                        struct built_side *new_side, struct error *error)
{
    bool has_benchmarks = !builder->harness.count || builder->recipe.benches.count;
    enum fault fault = NO_FAULT;

    if (!tr_copy_open(builder, new_side, "new", error))
        return blame(new_side, error, "");
    if (old_side && !tr_copy_open(builder, old_side, "old", error))
        return blame(old_side, error, "");
    if (old_side && !tr_check_data(old_side, new_side, builder->progress, error))
        return WORK_FAULT;
    if ((fault = start(builder, new_side, NULL, error)) ||
        (old_side && (fault = start(builder, old_side, new_side, error))) ||
        (fault = finish(builder, new_side, NULL, error)) ||
        (has_benchmarks && (fault = tr_choose_new(&builder->recipe, new_side, error))) ||
        !old_side || (fault = finish(builder, old_side, new_side, error)) || !has_benchmarks)
        return fault;
    return tr_choose_old(&builder->recipe, old_side, old_side->copy->building.state == BUILD_DONE,
                         new_side, error);
}

static enum fault try_sides(struct builder *builder, const char *const *revisions, bool both,
                            struct sides *sides, struct error *error)
{
    struct built_side *old_side = both ? &sides->old_side : NULL, *new_side = &sides->new_side;

    if (!open_cache(builder, error) ||
        (both && !resolve(builder, old_side, OLD, revisions[OLD], error)) ||
        !resolve(builder, new_side, NEW, revisions[NEW], error))
        return USAGE_FAULT;
    if (both && old_side->is_commit && !revisions[NEW])
        note_divergence(builder, old_side);
    return build(builder, old_side, new_side, error);
}

static void start_over(struct builder *builder, struct sides *sides)
{
    tr_sides_free(sides);
    *sides = (struct sides){0};
    tr_copies_drop(builder, true);
}

/* An earlier build may still be running, if its other side failed. */
static enum fault link_sides(struct builder *builder, struct sides *sides, struct error *error)
{
    for (struct copy *copy = builder->copies; copy; copy = copy->next)
        while (tr_build_go_on(&copy->building))
            continue;
    sides->folder = tr_format("%s/%zu", builder->cache.scratch, builder->folders++);
    return tr_programs_ready(builder, &sides->old_side, &sides->new_side, sides->folder, error)
               ? NO_FAULT
               : WORK_FAULT;
}

/* A first build may fill a folder of downloads outside its copy, which the second only reads. */
enum fault tr_build_sides(struct builder *builder, const char *old_revision,
                          const char *new_revision, struct sides *sides, struct error *error)
{
    for (bool first = true;; first = false) {
        enum fault fault =
            try_sides(builder, (const char *[]){old_revision, new_revision}, true, sides, error);

        if (fault)
            return fault;
        if (tr_check_inputs(&sides->new_side, error) && tr_check_inputs(&sides->old_side, error))
            return link_sides(builder, sides, error);
        if (!first)
            return WORK_FAULT;
        builder->progress("a file outside the copies changed meanwhile, so both are built again");
        start_over(builder, sides);
    }
}

enum fault tr_build_one(struct builder *builder, const char *revision, struct sides *sides,
                        struct error *error)
{
    tr_copies_drop(builder, true);

    enum fault fault = try_sides(builder, (const char *[]){NULL, revision}, false, sides, error);

    return fault ? fault : link_sides(builder, sides, error);
}

size_t tr_side_program_count(const struct built_side *side)
{
    return side->benchmark_count + (side->commands.harness.count > 0);
}

struct side_program tr_side_program(const struct built_side *side, size_t at)
{
    struct side_program program = {.label = side->label,
                                   .explain = tr_explain_missing,
                                   .owner = side,
                                   .sources = TR_SOURCE_ROOT,
                                   .copy = side->copy->site.folder,
                                   .folder = tr_site_cases(&side->copy->site),
                                   .commit = side->commit,
                                   .dirty = side->dirty};

    if (at == side->benchmark_count) {
        tr_describe_commands(side, &program);
        return program;
    }

    const struct built_program *own = &side->programs[at];

    program.name = own->name;
    program.executables = &own->executables;
    program.built = own->built;
    program.libraries = TR_WORDS_OF(own->libraries);
    program.facts = own->facts;
    if (own->path && own->layouts)
        program.linker = (struct linker){tr_layout_link, own->layouts, own->layouts->sides[0].seed,
                                         &own->layouts->seconds, own->built};
    if (side->benchmark_count > 1 && !side->setting->recipe.benches.count)
        program.if_empty = side->tell;
    return program;
}

static void free_side(struct built_side *side)
{
    tr_built_commands_free(&side->commands);
    for (size_t i = 0; i < side->program_count; i++)
        tr_built_program_free(&side->programs[i]);
    free(side->programs);
    free(side->commit);
    free(side->label);
}

void tr_sides_free(struct sides *sides)
{
    for (size_t i = 0; i < sides->new_side.program_count; i++)
        tr_layouts_free(sides->new_side.programs[i].layouts);
    free_side(&sides->old_side);
    free_side(&sides->new_side);
    if (sides->folder)
        tr_remove_tree(sides->folder);
    free(sides->folder);
}

void tr_builder_free(struct builder *builder)
{
    tr_copies_drop(builder, false);
    tr_cache_close(&builder->cache, !builder->rebuild && !tr_interrupted());
    tr_strings_free(&builder->recipe.benches);
    tr_strings_free(&builder->recipe.targets);
    tr_strings_free(&builder->recipe.configure);
    tr_repository_free(&builder->repository);
    tr_strings_free(&builder->suite_flags);
    tr_strings_free(&builder->harness);
    tr_strings_free(&builder->suite);
    for (size_t i = OLD; i <= NEW; i++) {
        tr_setting_free(&builder->settings[i]);
        tr_variation_free(&builder->variations[i]);
    }
    free(builder->objects);
}
