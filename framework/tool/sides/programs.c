/* Describes and links one executable of a side. */
#include "tool/sides/programs.h"

#include "base/memory.h"
#include "os/stamp.h"
#include "tool/sides/products.h"
#include "tool/sides/provenance.h"
#include "tool/sides/tree.h"

#include <inttypes.h>
#include <string.h>

static void put_list(json_t *facts, const char *key, const struct strings *words)
{
    char *text = tr_strings_join(words, ", ");

    if (words->count)
        tr_put_fact(facts, key, text);
    free(text);
}

static json_t *facts_of(const struct built_side *side, const char *program)
{
    const struct setting *setting = side->setting;
    char *type = tr_build_type(&side->site, &setting->recipe);
    json_t *facts = json_object();

    if (type)
        tr_put_fact(facts, "build_type", type);
    free(type);
    tr_put_provenance(side->entry.path, program, facts);
    put_list(facts, "build_env", &setting->variation->variables);
    put_list(facts, "configure", &setting->recipe.configure);
    if (setting->recipe.preset)
        tr_put_fact(facts, "preset", setting->recipe.preset);
    put_list(facts, "targets", &setting->recipe.targets);
    put_list(facts, "suite", side->suite);
    return facts;
}

static uint64_t hash_of(const char *text)
{
    return tr_hash(TR_HASH_START, text, strlen(text));
}

/* Each run of a build writes its list of inputs anew, which tells one build from the next. */
static char *kept_folder(const struct built_side *side)
{
    char *list = tr_path(side->entry.path, "inputs");
    char *folder = tr_format("%s/%016" PRIx64, side->kept.path, tr_stamp(list).digest);

    free(list);
    return folder;
}

void tr_keep_layouts(const char *cache, struct built_side *side, bool reusing)
{
    if (!side->entry.finished || side->entry.once ||
        !tr_cache_entry_try(cache, hash_of(side->entry.path), &side->kept))
        return;

    char *folder = kept_folder(side);

    if (!reusing || !tr_exists(folder, ""))
        tr_cache_entry_empty(&side->kept);
    free(folder);
}

bool tr_program_ready(const struct built_side *side, struct built_program *program, size_t layouts,
                      const char *folder, uint64_t seed, struct error *error)
{
    if (!program->path)
        return true;

    char *records = tr_path(side->entry.path, "links");
    char *kept = side->kept.path ? kept_folder(side) : NULL;
    char *own = tr_format("%s/%016" PRIx64, kept ? kept : folder, hash_of(program->path));
    struct layout_order order = {records, NULL, own,
                                 layouts, seed, TR_WORDS_OF(side->setting->variation->variables)};
    bool ok = true;

    order.program = program->built = tr_path(side->site.output, program->path);
    program->facts = facts_of(side, program->built);
    tr_find_libraries(&side->site, &side->snapshot, program->built, &program->libraries);
    if (layouts == 1)
        tr_strings_add(&program->layouts.executables, program->built);
    else
        ok = tr_layouts_open(&order, &program->layouts, error);
    free(own);
    free(kept);
    free(records);
    return ok;
}

void tr_built_program_free(struct built_program *program)
{
    free(program->name);
    free(program->path);
    free(program->built);
    json_decref(program->facts);
    tr_layouts_free(&program->layouts);
    tr_strings_free(&program->libraries);
}
