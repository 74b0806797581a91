/* A CPU learns the branches that one small file takes, so the compressors go through many like it.
 */
#ifndef CORPUS_H
#define CORPUS_H

#include <tare.h>

enum { TEXTS = 128 };

/* Gives TEXTS texts of one size in a row: the case's file, and copies in which each number has
 * another last digit. */
static char *texts_like_file(tare_state *state, size_t *size)
{
    const char *file = tare_arg_file(state, 0, size);
    char *texts = tare_buffer(state, TEXTS * *size);

    for (size_t i = 0; i < TEXTS * *size; i++) {
        const char *at = &file[i % *size];
        bool varies = i >= *size && *at >= '0' && *at <= '9' && (at[1] < '0' || at[1] > '9');

        texts[i] = varies ? (char)('0' + tare_random(state) % 10) : *at;
    }
    return texts;
}

#endif
