/* Says why the rows of a paired comparison moved. It changes no verdict. */
#ifndef TR_PROFILE_EXPLAIN_H
#define TR_PROFILE_EXPLAIN_H

#include "tool/compare/paired.h"

/* Profiles the `most` worst cases that moved. `comparison` is what tr_paired_judge made. */
void tr_explain(struct paired *paired, size_t most, struct comparison *comparison);

#endif
