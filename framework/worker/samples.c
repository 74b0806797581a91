/* Finds the file that each address is in, which only this process knows. */
#include "worker/samples.h"

#include "base/memory.h"
#include "os/code.h"

#include <inttypes.h>

static int by_weight_and_address(const void *first, const void *second)
{
    const struct sample *a = first, *b = second;

    if (a->weight != b->weight)
        return a->weight < b->weight ? -1 : 1;
    return (a->address > b->address) - (a->address < b->address);
}

void tr_samples_put(struct channel *channel, const struct sample_batch *batch)
{
    size_t count;
    TR_AUTOFREE struct mapping *mappings = tr_code_mappings(&count);
    const struct sample *end = batch->samples + batch->count;

    qsort(batch->samples, batch->count, sizeof *batch->samples, by_weight_and_address);
    for (const struct sample *first = batch->samples, *next = first; first < end; first = next) {
        const struct mapping *mapping = tr_mapping_of(mappings, count, first->address);
        TR_AUTO(text) list = {0};

        for (; next < end && next->weight == first->weight &&
               tr_mapping_of(mappings, count, next->address) == mapping;
             next++)
            tr_text_add_item(&list, ",", "%" PRIxPTR, next->address - mapping->bias);
        tr_put(channel, "samples");
        tr_put_text(channel, "path", mapping->path);
        tr_put_count(channel, "weight", first->weight);
        tr_put_text(channel, "at", list.data);
    }
}
