/* Chooses the new side's executables, and matches the old side's to them. */
#include "tool/sides/choose.h"

#include "base/memory.h"
#include "os/files.h"
#include "tool/sides/gbench.h"
#include "tool/sides/products.h"

static enum fault no_program(const struct recipe *recipe, const struct built_side *side,
                             const char *bench, struct error *error)
{
    TR_AUTO(strings) all = {0};

    tr_find_benchmarks(&side->copy->site, NULL, &all);

    TR_AUTOFREE char *names = tr_strings_join(&all, ", ");
    TR_AUTO(strings) switches = {0};

    tr_build_switches(&side->copy->site, &switches);
    if (bench)
        tr_error_set(error,
                     "%s: the build made no executable '%s'\n"
                     "  --bench takes a path from the %s folder%s%s",
                     side->label, bench, recipe->command ? "current" : "build",
                     all.count ? ", such as: " : "", names);
    else
        tr_error_set(error,
                     "%s: the build made no executable that uses tare or Google Benchmark\n"
                     "  if the build makes one, name it with --bench PATH%s",
                     side->label, recipe->command ? "" : ", or its target with --target NAME");
    for (size_t i = 0; i < switches.count; i++)
        tr_error_set(error, "%s\n  this option of the project's is off: --configure=%s",
                     error->text, switches.items[i]);
    if (!bench && !switches.count && !recipe->command)
        tr_error_set(error, "%s\n  if an option turns benchmarks on, pass it with --configure",
                     error->text);
    if (side->is_commit && !side->copy->snapshot.mentions_suite)
        tr_error_set(error,
                     "%s\n  if it is older than the benchmarks, give it today's with --suite PATH",
                     error->text);
    return WORK_FAULT;
}

static enum fault too_many(const struct built_side *side, const char *bench,
                           const struct strings *found, struct error *error)
{
    TR_AUTOFREE char *choices = tr_strings_join(found, "\n    --bench ");

    tr_error_set(error, "%s has %zu executables named '%s'\n  give the path:\n    --bench %s",
                 side->label, found->count, tr_base_name(bench), choices);
    return USAGE_FAULT;
}

static bool is_chosen(const struct built_side *side, const char *path)
{
    TR_AUTOFREE char *whole = tr_path(side->copy->site.output, path);
    bool chosen = false;

    for (size_t i = 0; !chosen && i < side->program_count; i++) {
        if (!side->programs[i].path)
            continue;

        TR_AUTOFREE char *other = tr_path(side->copy->site.output, side->programs[i].path);

        chosen = tr_same_file(whole, other) && tr_same(tr_base_name(whole), tr_base_name(other));
    }
    return chosen;
}

static enum fault choose(const struct recipe *recipe, struct built_side *side, const char *bench,
                         struct error *error)
{
    TR_AUTO(strings) found = {0};
    enum fault fault = NO_FAULT;

    tr_find_benchmarks(&side->copy->site, bench, &found);
    if (bench && found.count > 1)
        fault = too_many(side, bench, &found, error);
    else if (!found.count)
        fault = no_program(recipe, side, bench, error);
    for (size_t i = 0; !fault && i < found.count; i++)
        if (!is_chosen(side, found.items[i]))
            TR_PUSH(side->programs, side->program_count)->path = tr_copy(found.items[i]);
    return fault;
}

/* As the new side has it, if it does. */
static const char *path_at(const struct built_side *new_side, const struct built_side *old_side,
                           size_t at)
{
    return new_side->programs[at].path ? new_side->programs[at].path : old_side->programs[at].path;
}

/* The file's name, or its path if another has that name too. A lone side is given twice. */
static void give_names(struct built_side *new_side, struct built_side *old_side)
{
    for (size_t at = 0; at < new_side->program_count; at++) {
        const char *path = path_at(new_side, old_side, at), *name = tr_base_name(path);
        size_t namesakes = 0;

        for (size_t i = 0; i < new_side->program_count; i++)
            namesakes += tr_same(tr_base_name(path_at(new_side, old_side, i)), name);
        tr_replace(&new_side->programs[at].name, namesakes > 1 ? path : name);
        tr_replace(&old_side->programs[at].name, namesakes > 1 ? path : name);
    }
}

/* Their cases would otherwise be missing from a verdict that seems to cover all. Gives what there
 * is to say of them, for the caller to free; or NULL. */
static char *real_library_words(const struct built_side *side)
{
    TR_AUTO(strings) found = {0};

    tr_find_google_benchmarks(&side->copy->site, &found);

    TR_AUTOFREE char *names = tr_name_some(&found, TR_A_FEW);
    char *words = tr_format(
        "can't be measured, as linked with the real Google Benchmark: %s\n  %s", names,
        tr_same(getenv(TR_GBENCH_VARIABLE), "0")
            ? "that is what " TR_GBENCH_VARIABLE "=0 does"
            : "tare can change that only if the build calls $CXX, or the "
              "compiler by its name alone\n  to leave it out, name the others with --bench");

    if (!found.count)
        tr_replace(&words, NULL);
    return words;
}

enum fault tr_choose_new(const struct recipe *recipe, struct built_side *side, struct error *error)
{
    enum fault fault = recipe->benches.count ? NO_FAULT : choose(recipe, side, NULL, error);
    bool names_real = false;

    for (size_t i = 0; !fault && i < recipe->benches.count; i++)
        fault = choose(recipe, side, recipe->benches.items[i], error);
    for (size_t i = 0; recipe->benches.count && i < side->program_count; i++) {
        TR_AUTOFREE char *path = tr_path(side->copy->site.output, side->programs[i].path);

        names_real = names_real || tr_is_google_benchmark(path);
    }

    TR_AUTOFREE char *words =
        !recipe->benches.count || names_real ? real_library_words(side) : NULL;

    if (words && (fault || names_real || !tr_same(getenv(TR_GBENCH_VARIABLE), "0")))
        fault = TR_FAULT(WORK_FAULT, error, "%s: %s", side->label, words);
    else if (words)
        side->tell("%s", words);
    give_names(side, side);
    return fault;
}

static enum fault match_named(const struct built_side *side, const struct built_side *new_side,
                              const char *path, char **matched, struct error *error)
{
    TR_AUTO(strings) all = {0}, found = {0};
    enum fault fault = NO_FAULT;

    tr_find_benchmarks(&side->copy->site, path, &all);
    /* A namesake that the new side still has is another program, and not this one moved. */
    for (size_t i = 0; i < all.count; i++) {
        TR_AUTOFREE char *twin = tr_path(new_side->copy->site.output, all.items[i]);

        if (tr_same(all.items[i], path) || !tr_is_benchmark(twin))
            tr_strings_add(&found, all.items[i]);
    }
    if (found.count > 1)
        fault = too_many(side, path, &found, error);
    else if (found.count)
        *matched = tr_copy(found.items[0]);
    return fault;
}

enum kinship { SAME_PATH, SAME_NAME, ONLY_ONE_LEFT };

static bool are_kin(enum kinship kinship, const char *a, const char *b)
{
    return kinship == SAME_PATH   ? tr_same(a, b)
           : kinship == SAME_NAME ? tr_same(tr_base_name(a), tr_base_name(b))
                                  : true;
}

/* Matches the new side's program `at` with one of `all` the old side's, unless either has a rival.
 */
static void match_kin(struct built_side *side, const struct built_side *new_side, size_t at,
                      enum kinship kinship, const struct strings *all)
{
    const char *path = new_side->programs[at].path, *found = NULL;
    size_t old_kin = 0, new_kin = 0;

    for (size_t i = 0; i < all->count; i++) {
        if (are_kin(kinship, all->items[i], path) && !is_chosen(side, all->items[i])) {
            found = all->items[i];
            old_kin++;
        }
    }
    for (size_t i = 0; i < side->program_count; i++)
        new_kin += !side->programs[i].path && are_kin(kinship, new_side->programs[i].path, path);
    if (old_kin != 1 || new_kin != 1)
        return;
    side->programs[at].path = tr_copy(found);
    if (kinship == ONLY_ONE_LEFT)
        side->tell("taking %s of %s for %s, renamed", found, side->label, path);
}

/* Those that only the old side has come last, so that their cases show as removed. */
static void match_all(struct built_side *side, struct built_side *new_side)
{
    TR_AUTO(strings) all = {0};

    tr_find_benchmarks(&side->copy->site, NULL, &all);
    for (enum kinship kinship = SAME_PATH; kinship <= ONLY_ONE_LEFT; kinship++)
        for (size_t i = 0; i < side->program_count; i++)
            if (!side->programs[i].path)
                match_kin(side, new_side, i, kinship, &all);
    for (size_t i = 0; i < all.count; i++) {
        if (is_chosen(side, all.items[i]))
            continue;
        TR_PUSH(side->programs, side->program_count)->path = tr_copy(all.items[i]);
        TR_PUSH(new_side->programs, new_side->program_count)->path = NULL;
    }
}

enum fault tr_choose_old(const struct recipe *recipe, struct built_side *side, bool built,
                         struct built_side *new_side, struct error *error)
{
    enum fault fault = NO_FAULT;

    for (size_t i = 0; i < new_side->program_count; i++) {
        struct built_program *program = TR_PUSH(side->programs, side->program_count);

        if (!fault && built && recipe->benches.count)
            fault = match_named(side, new_side, new_side->programs[i].path, &program->path, error);
    }
    if (built && !recipe->benches.count)
        match_all(side, new_side);
    give_names(new_side, side);
    return fault;
}
