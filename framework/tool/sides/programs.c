/* Describes and links the executables of two sides. */
#include "tool/sides/programs.h"

#include "base/memory.h"
#include "base/random.h"
#include "os/files.h"
#include "results/json.h"
#include "results/results.h"
#include "tool/sides/commands.h"
#include "tool/sides/fairness.h"
#include "tool/sides/products.h"
#include "tool/sides/provenance.h"

#include <math.h>

/* Links may take so many seconds, however short the measuring is. */
static const double linking_seconds = 20;
enum { FEWEST_LAYOUTS = 6 };

static json_t *facts_of(const struct built_side *side, const char *program)
{
    const struct setting *setting = side->setting;
    json_t *facts = json_object();

    tr_context_put(facts, "build_type", tr_build_type(&side->copy->site, &setting->recipe));
    tr_put_provenance(side->copy->site.folder, program, facts);
    tr_context_put(facts, "build_env", tr_strings_join(&setting->variation->variables, ", "));
    tr_context_put(facts, "configure", tr_strings_join(&setting->recipe.configure, ", "));
    tr_json_put_text(facts, "preset", setting->recipe.preset);
    tr_context_put(facts, "targets", tr_strings_join(&setting->recipe.targets, ", "));
    tr_context_put(facts, "suite", tr_strings_join(side->suite, ", "));
    return facts;
}

/* Returns whether the side has any program. */
static bool describe(struct built_side *side)
{
    bool any = false;

    for (size_t i = 0; i < side->program_count; i++) {
        struct built_program *program = &side->programs[i];

        if (!program->path)
            continue;
        program->built = tr_path(side->copy->site.output, program->path);
        program->facts = facts_of(side, program->built);
        tr_find_libraries(&side->copy->site, &side->copy->snapshot, program->built,
                          &program->libraries);
        any = true;
    }
    return any;
}

static bool open_layouts(struct built_side *const *sides, size_t at, const char *folder,
                         uint64_t seed, struct error *error)
{
    struct layouts *layouts = sides[1]->programs[at].layouts = tr_alloc(1, sizeof *layouts);
    bool ok = true;

    for (size_t i = 2; ok && i-- > 0;) {
        const struct built_side *side = sides[i];

        if (at >= side->program_count || !side->programs[at].path)
            continue;

        TR_AUTOFREE char *own = tr_format("%s/%zu-%s", folder, at, i ? "new" : "old");

        side->programs[at].layouts = layouts;
        side->programs[at].relinks = &layouts->sides[i];
        layouts->labels[i] = side->label;
        ok = tr_layouts_add(layouts, i, side->copy->site.folder, side->programs[at].built, own,
                            TR_WORDS_OF(side->setting->variation->variables), error);
    }
    return (ok && tr_layouts_open(layouts, seed, error)) ||
           TR_FAIL(
               error,
               "%s\n  --layouts 1 compares the executables as built, where the luck of one link "
               "can pass for a change",
               error->text);
}

static void keep_first(struct strings *paths, size_t count)
{
    while (paths->count > count)
        tr_replace(&paths->items[--paths->count], NULL);
}

static void keep_layouts(struct built_side *side, size_t count)
{
    keep_first(&side->commands.lists, count);
    for (size_t at = 0; at < side->program_count; at++) {
        keep_first(&side->programs[at].executables, count);
        if (side->programs[at].layouts)
            side->programs[at].layouts->count = count;
    }
}

/* The first link may have optimised for all the others, so a slow one is timed again. If that
 * fails, so will the pair that needs it. */
void tr_fit_layouts(struct built_side *old_side, struct built_side *new_side, double measuring)
{
    double allowed = fmax(linking_seconds, measuring), seconds = 0;
    size_t most = 0;

    for (size_t i = 0; i < new_side->program_count; i++) {
        struct layouts *layouts = new_side->programs[i].layouts;

        if (!layouts || layouts->given || layouts->count <= FEWEST_LAYOUTS)
            return;
        most = layouts->count;
        if (layouts->seconds * (double)(most * new_side->program_count) > allowed)
            tr_layout_link(layouts, 1, &(struct error){{0}});
        seconds += layouts->seconds;
    }
    if (seconds * (double)most <= allowed)
        return;

    size_t count = (size_t)fmax(allowed / seconds, FEWEST_LAYOUTS);

    keep_layouts(old_side, count);
    keep_layouts(new_side, count);
    new_side->tell("a layout takes %.1f s to link, so there are %zu and not %zu, and intervals are "
                   "wider\n  --layouts N chooses their number",
                   seconds, count, most);
}

static void name_executables(struct built_side *side, size_t which, size_t count)
{
    for (size_t at = 0; at < side->program_count; at++) {
        struct built_program *program = &side->programs[at];
        struct layouts *layouts = program->layouts;

        for (size_t i = 0; program->path && i < count; i++) {
            TR_AUTOFREE char *path =
                layouts ? tr_relink_output(&layouts->sides[which],
                                           layouts->sides[which].links.count - 1, i)
                        : tr_copy(program->built);

            tr_strings_add(&program->executables, path);
        }
    }
}

bool tr_programs_ready(struct builder *builder, struct built_side *old_side,
                       struct built_side *new_side, const char *folder, struct error *error)
{
    old_side->benchmark_count = old_side->program_count;
    new_side->benchmark_count = new_side->program_count;
    if (builder->harness.count && !tr_find_files_run(builder, old_side, new_side, folder, error))
        return false;

    /* With no old program nothing will be measured: the new side's cases are only listed. */
    size_t count = describe(old_side) || !old_side->copy ? (size_t)builder->layouts.most : 1;
    bool placed = true;

    describe(new_side);
    for (size_t at = 0; count != 1 && at < new_side->program_count; at++) {
        builder->progress("linking %s in other layouts", new_side->programs[at].name);
        if (!open_layouts((struct built_side *[]){old_side, new_side}, at, folder,
                          tr_random(&builder->random), error))
            return false;
        new_side->programs[at].layouts->count = count;
        new_side->programs[at].layouts->given = builder->layouts.given;
        placed &= tr_layouts_place_functions(new_side->programs[at].layouts);
    }
    if (!placed)
        builder->progress("layouts only shift the code as a whole: moving each function takes nm, "
                          "and GNU ld or lld");
    name_executables(old_side, 0, count);
    name_executables(new_side, 1, count);
    if (old_side->copy)
        tr_check_variations(old_side, new_side, builder->progress);
    for (size_t i = !old_side->copy; builder->harness.count && i < 2; i++) {
        TR_AUTOFREE char *own = tr_format("%s/commands-%s", folder, i ? "new" : "old");
        bool ok = tr_commands_ready(i ? new_side : old_side, own, count, error);

        if (!ok)
            return false;
    }
    return true;
}

void tr_built_program_free(struct built_program *program)
{
    free(program->name);
    free(program->path);
    free(program->built);
    json_decref(program->facts);
    tr_strings_free(&program->executables);
    tr_strings_free(&program->libraries);
}
