/* A trial is a paired comparison with a fixed number of pairs, each on a layout of its own. */
#include "tool/history/trial.h"

#include "base/memory.h"
#include "os/interrupt.h"

#include <math.h>

enum { TRIAL_PAIRS = 16 };

/* Ranks give a steadier width at this rate than far out in their tails. */
static const double trial_alpha = 0.05;

void tr_trial_add(struct trial *trial, const struct trial_row *row)
{
    *TR_PUSH(trial->rows, trial->count) =
        (struct trial_row){tr_copy(row->name), tr_copy(row->metric), row->threshold, row->effect};
}

const struct trial_row *tr_trial_find(const struct trial *trial, const char *name,
                                      const char *metric)
{
    for (size_t i = 0; i < trial->count; i++)
        if (tr_same(trial->rows[i].name, name) && tr_same(trial->rows[i].metric, metric))
            return &trial->rows[i];
    return NULL;
}

void tr_trial_free(struct trial *trial)
{
    for (size_t i = 0; i < trial->count; i++) {
        free(trial->rows[i].name);
        free(trial->rows[i].metric);
    }
    free(trial->rows);
    free(trial->failure);
    *trial = (struct trial){0};
}

void tr_choose_only(struct run_options *options, const struct strings *names)
{
    tr_strings_free(&options->filters);
    tr_strings_free(&options->tags);
    tr_strings_add_all(&options->filters, TR_WORDS_OF(*names));
}

struct effect tr_effect_of_row(const struct change *row, double alpha)
{
    struct interval ratio = row->ratio;

    /* A change from 0, or one that is plain from very few processes, has a verdict all the same. */
    if (tr_has_moved(row) && isnan(ratio.estimate))
        ratio.estimate = row->new_value > row->old_value ? INFINITY : 0;
    if (tr_has_moved(row) && isnan(ratio.low))
        ratio.low = ratio.high = ratio.estimate;
    return tr_effect_of(ratio, row->pairs, alpha);
}

static char *why_lacking(const struct change *row)
{
    return tr_format("%s: %s", row->name,
                     row->note                         ? row->note
                     : row->verdict == VERDICT_REMOVED ? "the newer commit lacks this case"
                                                       : "the older commit lacks this case");
}

static void take_rows(const struct comparison *comparison, struct trial *trial)
{
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *row = &comparison->changes[i];

        if (!row->advisory && tr_was_compared(row))
            tr_trial_add(trial, &(struct trial_row){row->name, row->metric, row->threshold,
                                                    tr_effect_of_row(row, trial_alpha)});
        else if (!row->advisory && !trial->failure &&
                 (row->note || row->verdict == VERDICT_REMOVED || !comparison->missing.count))
            trial->failure = why_lacking(row);
    }
    if (!trial->failure && comparison->missing.count)
        trial->failure = tr_strings_join(&comparison->missing, "\n");
}

static enum fault compare(const struct trial_setting *setting, struct sides *sides,
                          struct trial *trial, struct error *error)
{
    size_t count = tr_side_program_count(&sides->new_side);
    TR_AUTOFREE struct side_program(*pairs)[2] = tr_alloc(count, sizeof *pairs);
    struct paired paired = {.rules = setting->rules};
    TR_AUTO(comparison) comparison = {0};

    for (size_t i = 0; i < count; i++) {
        pairs[i][0] = tr_side_program(&sides->old_side, i);
        pairs[i][1] = tr_side_program(&sides->new_side, i);
    }

    enum fault fault =
        tr_paired_open(&paired, pairs, count, setting->arguments, setting->options, error);

    if (!fault) {
        paired.alpha = trial_alpha;
        tr_fit_layouts(&sides->old_side, &sides->new_side, paired.planned);
        tr_paired_run(&paired);
        tr_paired_judge(&paired, &comparison);
        take_rows(&comparison, trial);
    }
    tr_paired_free(&paired);
    return fault;
}

bool tr_trial_run(const struct trial_setting *setting, const char *before, const char *after,
                  const struct strings *names, struct trial *trial)
{
    struct builder *builder = setting->builder;
    struct run_options *options = setting->options;
    uint64_t layouts = builder->layouts.most, processes = options->processes;
    struct sides sides = {0};
    struct error error;

    if (names->count)
        tr_choose_only(options, names);
    if (!processes && options->time == 0)
        options->processes = TRIAL_PAIRS;
    if (options->processes && options->processes < layouts)
        builder->layouts.most = options->processes;
    if (tr_build_sides(builder, before, after, &sides, &error) ||
        compare(setting, &sides, trial, &error))
        trial->failure = tr_copy(error.text);
    tr_sides_free(&sides);
    builder->layouts.most = layouts;
    options->processes = processes;
    return !tr_interrupted();
}
