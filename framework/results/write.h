/* Parts of the file formats, which the HTML page's data shares. */
#ifndef TR_WRITE_H
#define TR_WRITE_H

#include "results/comparison.h"
#include "results/emit.h"

/* Each adds members to the open object. A heading is all but the cases, or all but the numbers. */
void tr_emit_results_heading(struct emitter *out, const struct results *results);
void tr_emit_case_heading(struct emitter *out, const struct result *result);
void tr_emit_fits(struct emitter *out, const struct results *results);
void tr_emit_comparison_heading(struct emitter *out, const struct comparison *comparison);

void tr_emit_change(struct emitter *out, const char *key, const struct change *change);

#endif
