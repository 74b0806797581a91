/* Parts of the file formats, which the HTML page's data shares. */
#ifndef TR_RESULTS_WRITE_H
#define TR_RESULTS_WRITE_H

#include "results/emit.h"
#include "tool/compare/comparison.h"

/* Each adds members to the open object. A heading is all but the cases, or all but the numbers. */
void tr_emit_results_heading(struct emitter *out, const struct results *results);
void tr_emit_case_heading(struct emitter *out, const struct result *result);
void tr_emit_fits(struct emitter *out, const struct results *results);
void tr_emit_comparison_heading(struct emitter *out, const struct comparison *comparison);

void tr_emit_change(struct emitter *out, const char *key, const struct change *change);

/* What both formats share: the opening, a member that starts a line, and the shards. */
void tr_emit_open_file(struct emitter *out, const char *format);
void tr_emit_open_line(struct emitter *out, const char *key, char bracket);
void tr_emit_shards(struct emitter *out, const struct shard *shard, context *const *contexts,
                    size_t count);

#endif
