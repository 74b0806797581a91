/* What a row says beside its verdict, to help a reader weigh it. */
#ifndef TR_COMPARE_REMARKS_H
#define TR_COMPARE_REMARKS_H

#include "tool/compare/estimate.h"

/* For a row that has been judged from these two metrics. */
void tr_add_remarks(struct change *change, const struct case_sides *sides,
                    const struct metric *before, const struct metric *after,
                    const struct estimate *estimate);

#endif
