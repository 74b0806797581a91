/* LZ4 over a folder of files, with throughput and ratio. The build defines CORPUS. */
#include "corpus.h"

#include <lz4.h>
#include <string.h>
#include <tare.h>

BENCHMARK(lz4_compress, .args = TARE_FILES("file", CORPUS), .tags = "quick,full")
{
    size_t size, turn = 0;
    const char *texts = texts_like_file(state, &size);
    int room = LZ4_compressBound((int)size);
    char *packed = tare_buffer(state, room);

    tare_set_bytes(state, size);
    TARE_LOOP(state) {
        LZ4_compress_default(texts + turn++ % TEXTS * size, packed, (int)size, room);
    }

    int length = LZ4_compress_default(texts, packed, (int)size, room);

    if (length <= 0) {
        tare_fail(state, "LZ4 can't compress %s", tare_arg_text(state, 0));
        return;
    }
    tare_set_counter(state, "ratio", (double)size / length, "x", TARE_HIGHER);
    tare_output(state, packed, length);
}

BENCHMARK(lz4_decompress, .args = TARE_FILES("file", CORPUS), .tags = "full")
{
    size_t size, turn = 0;
    const char *texts = texts_like_file(state, &size);
    size_t room = LZ4_compressBound((int)size);
    char *packed = tare_buffer(state, TEXTS * room), *unpacked = tare_buffer(state, size);
    int lengths[TEXTS];

    for (size_t i = 0; i < TEXTS; i++)
        lengths[i] =
            LZ4_compress_default(texts + i * size, packed + i * room, (int)size, (int)room);
    tare_set_bytes(state, size);
    TARE_LOOP(state) {
        turn = (turn + 1) % TEXTS;
        LZ4_decompress_safe(packed + turn * room, unpacked, lengths[turn], (int)size);
    }
    if (memcmp(unpacked, texts + turn * size, size) != 0)
        tare_fail(state, "%s didn't survive the round trip", tare_arg_text(state, 0));
}
