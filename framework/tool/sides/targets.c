/* Turns --target and --bench into the goals of a build. */
#include "tool/sides/targets.h"

#include "base/memory.h"
#include "os/child.h"
#include "results/json.h"
#include "tool/sides/cmake.h"
#include "tool/sides/tree.h"

#include <jansson.h>

/* A name for each file, which is a path from the build folder, or empty. */
struct targets {
    struct strings names, files;
};

static void read_meson(const char *folder, struct targets *targets)
{
    TR_AUTOFREE char *path = tr_path(folder, "meson-info/intro-targets.json");
    json_auto_t *all = json_load_file(path, 0, NULL);
    json_t *target;
    size_t at;

    json_array_foreach(all, at, target) {
        const char *name = tr_json_text(target, "name");
        const char *file =
            json_string_value(json_array_get(json_object_get(target, "filename"), 0));
        const char *below = file ? tr_below(folder, file) : NULL;

        if (name && below) {
            tr_strings_add(&targets->names, name);
            tr_strings_add(&targets->files, below);
        }
    }
}

static struct targets read_targets(const struct site *site)
{
    struct targets targets = {0};

    if (site->system == SYSTEM_MESON)
        read_meson(site->output, &targets);
    else
        tr_cmake_targets(site->output, &targets.names, &targets.files);
    return targets;
}

static void free_targets(struct targets *targets)
{
    tr_strings_free(&targets->names);
    tr_strings_free(&targets->files);
}

static bool ninja_knows(const struct site *site, const char *goal)
{
    struct command query = {TR_WORDS("ninja", "-t", "query", goal), .folder = site->output};

    return site->system == SYSTEM_MESON && *goal != '-' && tr_child_run(&query, NULL);
}

/* meson's ninja knows a target by its file, unless it makes none. */
static void add_goal(const struct site *site, const struct targets *targets, size_t at,
                     struct strings *goals)
{
    const char *file = targets->files.items[at];

    tr_strings_add_once(goals, ninja_knows(site, file) ? file : targets->names.items[at]);
}

static bool add_target(const struct site *site, const struct targets *targets, const char *name,
                       struct strings *goals)
{
    for (size_t i = 0; i < targets->names.count; i++)
        if (tr_same(targets->names.items[i], name))
            add_goal(site, targets, i, goals);
    if (tr_strings_has(&targets->names, name))
        return true;

    bool known = tr_same(name, "all") || ninja_knows(site, name);

    tr_strings_add_once(goals, known ? name : NULL);
    return known;
}

/* By its path, or else by its name alone. */
static void add_bench(const struct site *site, const struct targets *targets, const char *bench,
                      struct strings *goals)
{
    bool exact = tr_strings_has(&targets->files, bench);

    for (size_t i = 0; i < targets->files.count; i++) {
        const char *file = targets->files.items[i];

        if (exact ? tr_same(file, bench)
                  : *file && tr_same(tr_base_name(file), tr_base_name(bench)))
            add_goal(site, targets, i, goals);
    }
}

void tr_find_goals(const struct site *site, const struct recipe *recipe, struct strings *goals)
{
    /* From meson 0.63 on, this takes in the benchmarks that are not built by default. */
    static const char benchmarks[] = "meson-benchmark-prereq";
    struct targets targets = read_targets(site);
    bool everything = !recipe->benches.count;

    for (size_t i = 0; i < recipe->targets.count; i++)
        add_target(site, &targets, recipe->targets.items[i], goals);
    for (size_t i = 0; i < recipe->benches.count; i++) {
        const char *bench = recipe->benches.items[i];

        if (ninja_knows(site, bench)) {
            tr_strings_add_once(goals, bench);
        } else {
            add_bench(site, &targets, bench, goals);
            everything = true;
        }
    }
    if (everything && !recipe->targets.count)
        tr_strings_add_all(goals,
                           TR_WORDS("all", ninja_knows(site, benchmarks) ? benchmarks : NULL));
    free_targets(&targets);
}

static bool fail_unknown(const char *name, const struct targets *targets, struct error *error)
{
    enum { MOST_NAMED = 12 };
    TR_AUTO(strings) names = {0};

    tr_strings_add(&names, "all");
    tr_strings_merge(&names, &targets->names);

    TR_AUTOFREE char *some = tr_name_some(&names, MOST_NAMED),
                     *has = tr_format("the build has %s", some);

    return tr_fail_unknown(error, "target", name, TR_WORDS_OF(names), has);
}

bool tr_check_targets(const struct site *site, const struct recipe *recipe, struct error *error)
{
    struct targets targets = recipe->targets.count ? read_targets(site) : (struct targets){0};
    TR_AUTO(strings) goals = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < recipe->targets.count; i++)
        ok = add_target(site, &targets, recipe->targets.items[i], &goals) ||
             fail_unknown(recipe->targets.items[i], &targets, error);
    free_targets(&targets);
    return ok;
}
