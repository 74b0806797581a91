/* Writes and reads documents without files, for unit tests and fuzz targets. */
#ifndef TR_IN_MEMORY_H
#define TR_IN_MEMORY_H

#include "base/memory.h"
#include "os/input.h"
#include "results/write.h"
#include "tool/read/document.h"
#include "tool/report/formats.h"

/* The caller frees the text. */
static inline char *written(tr_writer *writer, const void *data)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);

    if (!stream)
        tr_out_of_memory();
    writer(stream, data);
    fclose(stream);
    return text;
}

static inline char *written_json(const struct document *document)
{
    return document->is_comparison ? written(tr_write_comparison, &document->comparison)
                                   : written(tr_write_results, &document->results);
}

static inline bool parsed(const void *bytes, size_t size, struct document *document,
                          struct error *error)
{
    struct text text = {tr_copy_bytes(bytes, size), size, size + 1};

    tr_decode_text(&text);

    bool ok = tr_parse_document("input", &text, document, error);

    tr_text_free(&text);
    return ok;
}

#endif
