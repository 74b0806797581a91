/* Builds two commits and compares them briefly, for a search. */
#ifndef TR_HISTORY_TRIAL_H
#define TR_HISTORY_TRIAL_H

#include "tool/history/past.h"
#include "tool/sides/sides.h"

struct trial_setting {
    struct builder *builder;
    struct rules *rules;
    struct run_options *options;
    const struct strings *arguments;
};

/* Fills `trial`, with a failure if a commit can't be built or run. False if it was interrupted. */
bool tr_trial_run(const struct trial_setting *setting, const char *before, const char *after,
                  const struct strings *names, struct trial *trial);

/* Makes `options` choose just these cases. */
void tr_choose_only(struct run_options *options, const struct strings *names);

/* `alpha` is at least the chance that the row's interval misses. */
struct effect tr_effect_of_row(const struct change *row, double alpha);

#endif
