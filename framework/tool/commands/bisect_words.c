/* Puts a search's progress and its findings in words. */
#include "tool/commands/bisect_words.h"

#include "base/memory.h"
#include "main/units.h"
#include "os/output.h"
#include "tool/compare/judge.h"
#include "tool/history/commits.h"

#include <string.h>

enum { MOST_LISTED = 20 };

static struct label show(struct effect effect)
{
    struct shown_ratio ratio = tr_show_ratio(tr_effect_ratio(effect, TR_SUITE_ALPHA));
    struct label label;

    if (tr_effect_involves_zero(effect))
        snprintf(label.text, sizeof label.text, effect.size > 0 ? "up from 0" : "down to 0");
    else if (effect.weight == 0)
        snprintf(label.text, sizeof label.text, "no interval");
    else if (tr_effect_is_exact(effect))
        label = ratio.estimate;
    else
        snprintf(label.text, sizeof label.text, "%.20s %.40s", ratio.estimate.text,
                 ratio.bounds.text);
    return label;
}

static char *name_of(const struct trial_row *row)
{
    return tr_same(row->metric, "wall.time") ? tr_copy(row->name)
                                             : tr_format("%s (%s)", row->name, row->metric);
}

static char *list_rows(const struct trial *trial, size_t first)
{
    TR_AUTO(strings) rows = {0};

    for (size_t i = first; i < trial->count; i++) {
        TR_AUTOFREE char *name = name_of(&trial->rows[i]);

        tr_strings_addf(&rows, "%s %s", name, show(trial->rows[i].effect).text);
    }
    return tr_name_some(&rows, TR_A_FEW);
}

void tr_say_pick(const struct pick *pick, char *const *revisions)
{
    const struct trial *changed = &pick->changed;
    TR_AUTOFREE char *others =
        changed->count ? list_rows(changed, 1) : list_rows(&pick->doubtful, 0);
    TR_AUTOFREE char *name = changed->count ? name_of(changed->rows) : NULL;

    if (pick->failure)
        tr_say("%s%s", pick->compared ? "left out: " : "", pick->failure);
    if (name)
        tr_say("following %s, which moved %s from %s to %s", name, show(changed->rows->effect).text,
               revisions[0], revisions[1]);
    if (name && *others)
        tr_say("also changed: %s\n  to follow one of those, name it with --filter", others);
    if (!name && *others)
        tr_say("no change from %s to %s could be confirmed; still in doubt: %s\n"
               "  measure for longer, as with --processes 64",
               revisions[0], revisions[1], others);
    if (!name && !*others && pick->compared)
        tr_say("no case changed by more than its threshold from %s to %s\n"
               "  to look for a smaller change, lower --threshold",
               revisions[0], revisions[1]);
}

void tr_say_step(const struct repository *repository, const struct search_step *step)
{
    TR_AUTOFREE char *title = tr_commit_title(repository, step->commit);

    if (step->likeness == LIKE_NEITHER) {
        const char *cause = step->failure;

        if (tr_starts_with(cause, step->commit))
            cause += strlen(step->commit) + strspn(cause + strlen(step->commit), ": ");
        tr_say("passing over %s: %.*s", title, (int)strcspn(cause, "\n"), cause);
    } else {
        tr_say("%s is like %s: %s against %.12s; %zu left", title,
               step->likeness == LIKE_OLD ? "the old" : "the new", show(step->effect).text,
               step->reference, step->left);
    }
}

static void add_title(struct text *text, const struct repository *repository, const char *before,
                      const char *commit)
{
    TR_AUTOFREE char *title = tr_commit_title(repository, commit);

    tr_text_addf(text, "%s%s", before, title);
}

void tr_say_parts(const struct repository *repository, const struct suspects *suspects)
{
    struct effect rest = tr_unexplained(suspects->whole, suspects->items, suspects->count);
    TR_AUTO(text) text = {0};

    if (suspects->whole.weight == 0) {
        tr_say("the change did not hold when it was measured again, so no commit is to blame");
    } else if (!suspects->count) {
        tr_say("no one commit shows the change of %s: it may be spread over many\n"
               "  `tare run` and `tare report` show its course",
               show(suspects->whole).text);
    } else if (suspects->count > 1 || rest.weight > 0) {
        for (size_t i = 0; i < suspects->count; i++) {
            const struct suspect *part = &suspects->items[i];

            tr_text_addf(&text, "\n  %s", show(part->effect).text);
            add_title(&text, repository, " in ", part->changed);
            if (part->candidates.count)
                tr_text_addf(&text, ", or in %zu before it", part->candidates.count);
        }
        if (rest.weight > 0 && !tr_effect_involves_zero(suspects->whole))
            tr_text_addf(&text, "\n  %s in the other commits together", show(rest).text);
        tr_say("the change of %s is spread over several commits:%s", show(suspects->whole).text,
               text.data);
    }
}

static void add_candidates(struct text *text, const struct repository *repository,
                           const struct suspect *suspect)
{
    size_t count = suspect->candidates.count;

    tr_text_addf(text,
                 "the change is hidden among %zu commits, which can't be told apart as some don't "
                 "build or can't be measured:",
                 count + 1);
    for (size_t i = 0; i < count && i < MOST_LISTED; i++)
        add_title(text, repository, "\n    ", suspect->candidates.items[i]);
    if (count > MOST_LISTED)
        tr_text_addf(text, "\n    and %zu more, up to", count - MOST_LISTED);
    add_title(text, repository, "\n    ", suspect->changed);
}

void tr_say_suspect(const struct repository *repository, const struct trial_row *row,
                    const struct suspect *suspect, bool borne_out)
{
    TR_AUTOFREE char *name = name_of(row);
    TR_AUTO(text) text = {0};

    if (!borne_out)
        add_title(&text, repository, "the last comparison did not confirm ", suspect->changed);
    else if (suspect->candidates.count)
        add_candidates(&text, repository, suspect);
    else
        add_title(&text, repository, "the first changed commit is ", suspect->changed);
    tr_text_addf(&text, "\n  %s%s moved %s", borne_out ? "" : "in the search, ", name,
                 show(suspect->effect).text);
    add_title(&text, repository, " from the last good commit, ", suspect->good);
    if (borne_out && suspect->merge)
        add_title(&text, repository, "\n  it came with the merge ", suspect->merge);
    if (borne_out && suspect->by_merging)
        tr_text_add(&text, "\n  the merge itself made it: no branch that it joins has it alone");
    if (!borne_out)
        tr_text_add(&text, "\n  search again, on a quieter machine or with --processes 64");
    tr_say("%s", text.data);
}
