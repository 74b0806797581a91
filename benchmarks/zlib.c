/* zlib over files and levels, with a stream kept in a fixture. The build defines CORPUS. */
#define ZLIB_CONST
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

BENCHMARK(deflate, .args = TARE_PRODUCT(TARE_FILES("file", CORPUS), TARE_INTS("level", 1, 9)),
          .setup = open_stream, .teardown = close_stream, .tags = "full")
{
    z_stream *stream = tare_data(state);
    size_t size;
    const Bytef *text = tare_arg_file(state, 0, &size);
    size_t room = deflateBound(stream, size);
    Bytef *packed = tare_buffer(state, room);

    tare_set_bytes(state, size);
    TARE_LOOP(state) {
        deflateReset(stream);
        stream->next_in = text;
        stream->avail_in = (uInt)size;
        stream->next_out = packed;
        stream->avail_out = (uInt)room;
        if (deflate(stream, Z_FINISH) != Z_STREAM_END) {
            tare_fail(state, "zlib can't compress %s", tare_arg_text(state, 0));
            return;
        }
    }
    tare_set_counter(state, "ratio", (double)size / (double)stream->total_out, "x", TARE_HIGHER);
    tare_output(state, packed, stream->total_out);
}
