/* Each line as a shard. A merge that is accepted keeps every case, and can be read. */
#include "../in_memory.h"
#include "fuzz.h"

#include "tool/read/merge.h"

#include <string.h>

enum { MOST_SHARDS = 4 };

static size_t cases_in(const struct document *document)
{
    return document->results.case_count + document->comparison.change_count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static char *const paths[MOST_SHARDS] = {"a", "b", "c", "d"};
    struct document shards[MOST_SHARDS], merged, again;
    struct error error;
    size_t count = 0, cases = 0;

    for (size_t at = 0, length; at < size && count < MOST_SHARDS; at += length + 1) {
        const uint8_t *end = memchr(data + at, '\n', size - at);

        length = end ? (size_t)(end - data) - at : size - at;
        if (parsed(data + at, length, &shards[count], &error))
            cases += cases_in(&shards[count++]);
    }
    if (tr_merge(shards, paths, count, &merged, &error)) {
        char *text = written_json(&merged);

        REQUIRE(parsed(text, strlen(text), &again, &error));
        REQUIRE(cases_in(&again) == cases);
        tr_document_free(&again);
        tr_document_free(&merged);
        free(text);
    }
    while (count)
        tr_document_free(&shards[--count]);
    return 0;
}
