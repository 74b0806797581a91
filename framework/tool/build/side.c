/* Takes each side of `tare diff` from a revision to executables. */
#include "tool/build/side.h"

#include "base/index.h"
#include "base/memory.h"
#include "base/random.h"
#include "main/status.h"
#include "os/files.h"
#include "os/interrupt.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* After an interrupt every step fails, and its message would only mislead. */
static int stop(const struct diff_side *side, const struct error *error, const char *cure)
{
    if (tr_interrupted())
        return EXIT_INTERRUPTED;
    return tr_report_error(EXIT_UNPROVEN, "%s: %s%s", side->label, error->text, cure);
}

/* By contents and not by commit, so that a build of the working tree serves once it is committed.
 */
static uint64_t key_of(struct diff *diff, const struct diff_side *side)
{
    const char *prefix = diff->repository.prefix;
    uint64_t parts[] = {side->snapshot.digest, diff->compilers.digest,
                        diff->rebuild ? tr_random(&diff->random) : 0};
    uint64_t key = tr_hash(TR_HASH_START, parts, sizeof parts);

    key = tr_hash(key, TARE_VERSION, sizeof TARE_VERSION);
    return tr_recipe_digest(&diff->recipe, tr_hash(key, prefix, strlen(prefix) + 1));
}

static bool open_site(struct diff *diff, struct diff_side *side, struct error *error)
{
    char *taken = tr_format("%s/%s-tree", diff->scratch.path, side->name), *tree = NULL;
    bool ok = tr_snapshot_take(&diff->repository, side->commit, taken, &side->snapshot, error) &&
              tr_cache_entry_open(diff->cache, key_of(diff, side), &side->entry, error);

    if (ok && !side->entry.finished) {
        tree = tr_path(side->entry.path, "tree");
        ok = rename(taken, tree) == 0 ||
             TR_FAIL(error, "can't move %s into the cache: %s", taken, strerror(errno));
    }
    if (ok)
        tr_site_open(&side->site, &diff->recipe, side->entry.path, diff->repository.prefix);
    free(tree);
    free(taken);
    return ok;
}

static int build_failed(const struct diff *diff, const struct diff_side *side,
                        const struct error *error)
{
    char *log = tr_path(diff->cache, "failed-build.log");
    char *absent = tr_strings_join(&side->snapshot.absent, ", ");
    struct text cure = {0};

    tr_text_add(&cure, "");
    if (!tr_interrupted() && rename(side->site.log, log) == 0)
        tr_text_addf(&cure, "\n  the whole log is %s", log);
    if (absent[0])
        tr_text_addf(&cure,
                     "\n  these submodules are not checked out: %s\n"
                     "  get them with: git submodule update --init --recursive",
                     absent);
    else if (side->commit)
        tr_text_add(&cure, "\n  name a commit that builds, or change the build with --configure or "
                           "--build");
    else
        tr_text_add(&cure,
                    "\n  the build has a copy of the working tree, without what git ignores");

    int code = stop(side, error, cure.data);

    tr_text_free(&cure);
    free(absent);
    free(log);
    return code;
}

static int no_program(const struct diff *diff, const struct diff_side *side)
{
    struct strings all = {0};

    tr_find_benchmarks(&side->site, NULL, &all);

    char *names = tr_strings_join(&all, ", ");

    if (diff->recipe.bench)
        tr_say(
            "%s: the build made no executable '%s'\n  --bench takes a path from the %s folder%s%s",
            side->label, diff->recipe.bench, diff->recipe.command ? "current" : "build",
            all.count ? ", such as: " : "", names);
    else
        tr_say("%s: the build made no executable that uses tare\n"
               "  if an option turns benchmarks on, pass it: --configure=-Dbenchmarks=true\n"
               "  or name the executable with --bench PATH",
               side->label);
    free(names);
    tr_strings_free(&all);
    return EXIT_UNPROVEN;
}

static int choose_program(const struct diff *diff, struct diff_side *side,
                          const struct diff_side *new_side)
{
    struct strings found = {0};
    int code = EXIT_PASSED;

    tr_find_benchmarks(&side->site, new_side ? new_side->program : diff->recipe.bench, &found);
    /* The one executable may have been renamed. */
    if (!found.count && new_side && !diff->recipe.bench)
        tr_find_benchmarks(&side->site, NULL, &found);
    if (found.count > 1) {
        char *choices = tr_strings_join(&found, "\n    --bench ");

        code = tr_report_error(EXIT_USAGE,
                               "%s has %zu benchmark executables\n"
                               "  run tare diff for each that you want, with:\n    --bench %s",
                               side->label, found.count, choices);
        free(choices);
    } else if (found.count) {
        side->program = tr_copy(found.items[0]);
    } else if (!new_side) {
        code = no_program(diff, side);
    }
    tr_strings_free(&found);
    return code;
}

int tr_side_build(struct diff *diff, struct diff_side *side, const struct diff_side *new_side)
{
    struct error error;

    if (!open_site(diff, side, &error))
        return stop(side, &error, "");
    if (!side->site.system || !tr_exists(side->site.project, "")) {
        if (new_side && !side->snapshot.mentions_tare)
            return EXIT_PASSED;
        return tr_report_error(
            EXIT_USAGE,
            "%s has no meson.build or CMakeLists.txt, here or in a folder above\n"
            "  say how to build it: --build 'make bench' --bench bench",
            side->label);
    }
    if (new_side && new_side->site.system != side->site.system)
        tr_say("the two sides use different build systems, whose flags may differ");
    if (side->entry.finished) {
        tr_say("%s is already built", side->label);
        return choose_program(diff, side, new_side);
    }
    tr_say("building %s", side->label);
    if (!tr_build(&side->site, &diff->recipe, &diff->compilers, &error)) {
        /* `make bench` is bound to fail at a commit from before there were benchmarks. */
        bool too_early =
            new_side && new_side->snapshot.mentions_tare && !side->snapshot.mentions_tare;

        return too_early && !tr_interrupted() && !side->snapshot.absent.count
                   ? EXIT_PASSED
                   : build_failed(diff, side, &error);
    }
    if (!diff->rebuild && !tr_cache_entry_finish(&side->entry, &error))
        return stop(side, &error, "");
    return choose_program(diff, side, new_side);
}

int tr_side_link(struct diff *diff, struct diff_side *side)
{
    if (!side->program)
        return EXIT_PASSED;

    char *program = tr_path(side->site.output, side->program);
    char *records = tr_path(side->entry.path, "links");
    char *folder = tr_path(diff->scratch.path, side->name);
    struct error error;
    int code = EXIT_PASSED;

    if (diff->layouts == 1)
        tr_strings_add(&side->layouts.executables, program);
    else if (!tr_link_layouts(records, program, folder, diff->layouts, &diff->random,
                              &side->layouts, &error))
        code = stop(side, &error,
                    "\n  --layouts 1 compares the executables as built, where the luck of one link "
                    "can pass for a change");
    free(folder);
    free(records);
    free(program);
    return code;
}

void tr_diff_side_free(struct diff_side *side)
{
    tr_strings_free(&side->layouts.executables);
    tr_strings_free(&side->snapshot.absent);
    tr_site_free(&side->site);
    tr_cache_entry_close(&side->entry);
    free(side->program);
    free(side->commit);
}
