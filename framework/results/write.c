/* The parts that results and comparisons write alike. docs/results.md has the formats. */
#include "results/write.h"

#include "base/memory.h"
#include "tool/read/document.h"

void tr_emit_open_file(struct emitter *out, const char *format)
{
    tr_emit_open(out, NULL, '{');
    tr_emit_text(out, "format", format);
    tr_emit_count(out, "version", TR_FORMAT_VERSION);
}

void tr_emit_open_line(struct emitter *out, const char *key, char bracket)
{
    tr_emit_line(out);
    tr_emit_open(out, key, bracket);
}

void tr_emit_shards(struct emitter *out, const struct shard *shard, context *const *contexts,
                    size_t count)
{
    if (shard->count) {
        tr_emit_open_line(out, "shard", '{');
        tr_emit_count(out, "index", shard->index);
        tr_emit_count(out, "count", shard->count);
        tr_emit_text(out, "suite", shard->suite);
        tr_emit_close(out, '}');
    }
    if (!count)
        return;
    tr_emit_open_line(out, "shard_contexts", '[');
    for (size_t i = 0; i < count; i++) {
        tr_emit_line(out);
        tr_emit_context(out, NULL, contexts[i]);
    }
    tr_emit_close(out, ']');
}
