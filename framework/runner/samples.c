/* Collects a worker's samples. */
#include "runner/samples.h"

#include "base/index.h"
#include "base/memory.h"

enum { MOST_FILES = 4096 };

size_t tr_samples_file(struct samples *samples, const char *path)
{
    for (size_t i = 0; path && i < samples->files.count; i++)
        if (tr_same(samples->files.items[i], path))
            return i;
    if (!path || samples->files.count == MOST_FILES)
        return TR_ABSENT;
    tr_strings_add(&samples->files, path);
    return samples->files.count - 1;
}

static bool hear_hits(struct samples *samples, const struct message *message)
{
    struct hit hit = {.file = tr_samples_file(samples, tr_got_text(message, "path")),
                      .weight = (double)tr_got_count(message, "weight")};

    for (const char *at = tr_got_text(message, "at"); at && *at;) {
        char *end;

        hit.address = strtoull(at, &end, 16);
        if (end == at)
            return false;
        *TR_PUSH(samples->hits, samples->count) = hit;
        at = end + (*end == ',');
    }
    return true;
}

bool tr_samples_hear(struct samples *samples, const struct message *message, bool keep)
{
    if (tr_same(message->verb, "sampler")) {
        tr_replace(&samples->sampler, tr_got_text(message, "kind"));
        tr_replace(&samples->reason, tr_got_text(message, "reason"));
    }
    return !keep || !tr_same(message->verb, "samples") || hear_hits(samples, message);
}

void tr_samples_free(struct samples *samples)
{
    free(samples->sampler);
    free(samples->reason);
    tr_strings_free(&samples->files);
    free(samples->hits);
    *samples = (struct samples){0};
}
