/* Reads results and comparisons from files. */
#ifndef TR_READ_DOCUMENT_H
#define TR_READ_DOCUMENT_H

#include "base/error.h"
#include "tool/compare/comparison.h"

/* Reads tare's results or Google Benchmark's. An error gives the file, the place and the cause. */
bool tr_read_results(const char *path, struct results *results, struct error *error);

/* A file of either kind. The other kind is zeroed. */
struct document {
    bool is_comparison;
    struct results results;
    struct comparison comparison;
};

/* After a failure of any reader there is nothing to free. In the second, `text` is the file's. */
bool tr_read_document(const char *path, struct document *document, struct error *error);
bool tr_parse_document(const char *path, const struct text *text, struct document *document,
                       struct error *error);
void tr_document_free(struct document *document);

#endif
