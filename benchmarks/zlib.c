/* zlib over files and levels, with a stream kept in a fixture. The build defines CORPUS. */
#define ZLIB_CONST
#include "corpus.h"

#include <stdlib.h>
#include <tare.h>
#include <zlib.h>

static void *open_stream(tare_state *state)
{
    z_stream *stream = calloc(1, sizeof *stream);

    if (!stream || deflateInit(stream, (int)tare_arg(state, 1)) != Z_OK)
        tare_fail(state, "zlib can't start a stream");
    return stream;
}

static void close_stream(void *stream)
{
    deflateEnd(stream);
    free(stream);
}

static bool pack(z_stream *stream, const char *text, size_t size, Bytef *packed, size_t room)
{
    deflateReset(stream);
    stream->next_in = (const Bytef *)text;
    stream->avail_in = (uInt)size;
    stream->next_out = packed;
    stream->avail_out = (uInt)room;
    return deflate(stream, Z_FINISH) == Z_STREAM_END;
}

BENCHMARK(deflate, .args = TARE_PRODUCT(TARE_FILES("file", CORPUS), TARE_INTS("level", 1, 9)),
          .setup = open_stream, .teardown = close_stream, .tags = "full")
{
    z_stream *stream = tare_data(state);
    size_t size, turn = 0;
    const char *texts = texts_like_file(state, &size);
    size_t room = deflateBound(stream, size);
    Bytef *packed = tare_buffer(state, room);

    tare_set_bytes(state, size);
    TARE_LOOP(state) {
        pack(stream, texts + turn++ % TEXTS * size, size, packed, room);
    }
    if (!pack(stream, texts, size, packed, room)) {
        tare_fail(state, "zlib can't compress %s", tare_arg_text(state, 0));
        return;
    }
    tare_set_counter(state, "ratio", (double)size / (double)stream->total_out, "x", TARE_HIGHER);
    tare_output(state, packed, stream->total_out);
}
