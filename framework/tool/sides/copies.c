/* Copies and builds sides. No list of a build's inputs is ever whole, so none is used again. */
#include "tool/sides/copies.h"

#include "base/memory.h"
#include "tool/sides/log.h"
#include "tool/sides/tree.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

char *tr_last_path(const struct builder *builder)
{
    return tr_cache_path(&builder->cache, "last", builder->repository.root);
}

void tr_keep_as_last(const struct builder *builder, const struct built_side *side)
{
    TR_AUTOFREE char *last = tr_last_path(builder);
    TR_AUTOFREE char *former = tr_path(builder->cache.scratch, "last");

    if (side->copy->pristine) {
        rename(last, former);
        rename(side->copy->pristine, last);
    }
}

static bool fill(struct builder *builder, const struct built_side *side, const char *folder,
                 struct error *error)
{
    struct copy *copy = side->copy;
    TR_AUTOFREE char *taken = tr_format("%s/%zu", builder->cache.scratch, builder->folders++);
    TR_AUTOFREE char *tree = tr_path(folder, "tree"), *last = tr_last_path(builder);
    bool ok = tr_make_folder(folder, error) &&
              tr_snapshot_take(side->repository, copy->commit, side->is_last ? last : NULL,
                               side->suite, taken, &copy->snapshot, error) &&
              (rename(taken, tree) == 0 ||
               TR_FAIL(error, "can't move %s to %s: %s", taken, tree, strerror(errno)));

    if (ok && !side->is_commit && !side->is_last && !builder->rebuild && tr_copy_tree(tree, taken))
        copy->pristine = tr_copy(taken);
    return ok;
}

bool tr_copy_open(struct builder *builder, struct built_side *side, const char *name,
                  struct error *error)
{
    for (side->copy = builder->copies; side->copy; side->copy = side->copy->next)
        if (side->is_commit && tr_same(side->copy->commit, side->commit) &&
            side->copy->setting == side->setting)
            return true;

    struct copy *copy = side->copy = tr_alloc(1, sizeof *copy);
    TR_AUTOFREE char *folder = tr_exists(builder->cache.work, name)
                                   ? tr_format("%s/%03zx", builder->cache.work, builder->folders)
                                   : tr_path(builder->cache.work, name);

    *copy = (struct copy){builder->copies, side->is_commit ? tr_copy(side->commit) : NULL,
                          .building = {&copy->site, .recipe = &side->setting->recipe}};
    builder->copies = copy;

    bool ok = fill(builder, side, folder, error);

    copy->setting = ok ? side->setting : NULL;
    tr_site_open(&copy->site, &side->setting->recipe, folder, side->repository->prefix);
    return ok;
}

bool tr_copy_start(const struct builder *builder, const struct built_side *side,
                   struct error *error)
{
    struct building *building = &side->copy->building;
    const struct strings *variables = &side->setting->variation->variables;

    if (building->state != BUILD_NONE)
        return true;
    builder->progress("building %s", side->label);
    tr_strings_add_all(&building->settings, TR_WORDS_OF(*variables));

    struct strings undoing = tr_set_variables(variables);
    bool ok = tr_build_start(building, &side->setting->compilers, builder->objects, error);

    tr_restore_variables(&undoing);
    return ok;
}

void tr_copy_await(const struct builder *builder, const struct built_side *side)
{
    for (size_t turn = 1; tr_build_go_on(&side->copy->building); turn++) {
        for (struct copy *other = builder->copies; other; other = other->next)
            if (other != side->copy)
                tr_build_go_on(&other->building);
        if (turn % 32)
            continue;

        TR_AUTOFREE char *reached = side->copy->building.state == BUILD_CONFIGURING
                                        ? tr_copy("configuring")
                                        : tr_log_progress(side->copy->site.log);
        TR_AUTOFREE char *status = tr_format("still building %s%s%s", side->label,
                                             reached ? ": " : "", reached ? reached : "");

        builder->waiting(status);
    }
    builder->waiting(NULL);
}

void tr_copies_drop(struct builder *builder, bool removing)
{
    for (struct copy *copy; (copy = builder->copies); free(copy)) {
        builder->copies = copy->next;
        tr_building_free(&copy->building);
        if (removing)
            tr_remove_tree(copy->site.folder);
        tr_site_free(&copy->site);
        tr_snapshot_free(&copy->snapshot);
        free(copy->pristine);
        free(copy->commit);
    }
}
