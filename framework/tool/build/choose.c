/* Chooses the new side's executables, and matches the old side's to them. */
#include "tool/build/choose.h"

#include "base/memory.h"
#include "tool/build/products.h"
#include "tool/build/tree.h"

static enum fault no_program(const struct recipe *recipe, const struct built_side *side,
                             const char *bench, struct error *error)
{
    struct strings all = {0};

    tr_find_benchmarks(&side->site, NULL, &all);

    char *names = tr_strings_join(&all, ", ");

    if (bench)
        tr_error_set(error,
                     "%s: the build made no executable '%s'\n"
                     "  --bench takes a path from the %s folder%s%s",
                     side->label, bench, recipe->command ? "current" : "build",
                     all.count ? ", such as: " : "", names);
    else
        tr_error_set(error,
                     "%s: the build made no executable that uses tare\n"
                     "  if an option turns benchmarks on, pass it: --configure=-Dbenchmarks=true\n"
                     "  or name the executable with --bench PATH",
                     side->label);
    if (side->is_commit && !side->snapshot.mentions_tare)
        tr_error_set(error,
                     "%s\n  if it is older than the benchmarks, give it today's with --suite PATH",
                     error->text);
    free(names);
    tr_strings_free(&all);
    return WORK_FAULT;
}

static enum fault too_many(const struct built_side *side, const struct strings *found,
                           struct error *error)
{
    char *choices = tr_strings_join(found, "\n    --bench ");

    tr_error_set(error,
                 "%s has %zu benchmark executables\n  name each that you want:\n    --bench %s",
                 side->label, found->count, choices);
    free(choices);
    return USAGE_FAULT;
}

static bool is_chosen(const struct built_side *side, const char *path)
{
    char *whole = tr_path(side->site.output, path);
    bool chosen = false;

    for (size_t i = 0; !chosen && i < side->program_count; i++) {
        char *other = tr_path(side->site.output, side->programs[i].path);

        chosen = tr_same_file(whole, other) && tr_same(tr_base_name(whole), tr_base_name(other));
        free(other);
    }
    free(whole);
    return chosen;
}

static enum fault choose(const struct recipe *recipe, struct built_side *side, const char *bench,
                         struct error *error)
{
    struct strings found = {0};
    enum fault fault = NO_FAULT;

    tr_find_benchmarks(&side->site, bench, &found);
    if (found.count > 1)
        fault = too_many(side, &found, error);
    else if (!found.count)
        fault = no_program(recipe, side, bench, error);
    else if (!is_chosen(side, found.items[0]))
        TR_PUSH(side->programs, side->program_count)->path = tr_copy(found.items[0]);
    tr_strings_free(&found);
    return fault;
}

/* The file's name, or its path if another has that name too. */
static const char *name_of(const struct built_side *side, const char *path)
{
    size_t namesakes = 0;

    for (size_t i = 0; i < side->program_count; i++)
        namesakes += tr_same(tr_base_name(side->programs[i].path), tr_base_name(path));
    return namesakes > 1 ? path : tr_base_name(path);
}

enum fault tr_choose_new(const struct recipe *recipe, struct built_side *side, struct error *error)
{
    enum fault fault = recipe->benches.count ? NO_FAULT : choose(recipe, side, NULL, error);

    for (size_t i = 0; !fault && i < recipe->benches.count; i++)
        fault = choose(recipe, side, recipe->benches.items[i], error);
    for (size_t i = 0; i < side->program_count; i++)
        side->programs[i].name = tr_copy(name_of(side, side->programs[i].path));
    return fault;
}

static enum fault match(const struct recipe *recipe, const struct built_side *side,
                        const struct built_side *new_side, const char *path, char **matched,
                        struct error *error)
{
    struct strings all = {0}, found = {0};
    enum fault fault = NO_FAULT;

    tr_find_benchmarks(&side->site, path, &all);
    /* The one executable may have been renamed. */
    if (!all.count && !recipe->benches.count)
        tr_find_benchmarks(&side->site, NULL, &all);
    /* A namesake that the new side still has is another program, and not this one moved. */
    for (size_t i = 0; i < all.count; i++) {
        char *twin = tr_path(new_side->site.output, all.items[i]);

        if (tr_same(all.items[i], path) || !tr_is_benchmark(twin))
            tr_strings_add(&found, all.items[i]);
        free(twin);
    }
    if (found.count > 1)
        fault = too_many(side, &found, error);
    else if (found.count)
        *matched = tr_copy(found.items[0]);
    tr_strings_free(&found);
    tr_strings_free(&all);
    return fault;
}

enum fault tr_choose_old(const struct recipe *recipe, struct built_side *side, bool built,
                         const struct built_side *new_side, struct error *error)
{
    enum fault fault = NO_FAULT;

    for (size_t i = 0; !fault && i < new_side->program_count; i++) {
        struct built_program *program = TR_PUSH(side->programs, side->program_count);

        program->name = tr_copy(new_side->programs[i].name);
        if (built)
            fault =
                match(recipe, side, new_side, new_side->programs[i].path, &program->path, error);
    }
    return fault;
}
