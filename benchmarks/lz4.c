/* LZ4 over a folder of files, with throughput and ratio. The build defines CORPUS. */
#include <lz4.h>
#include <string.h>
#include <tare.h>

BENCHMARK(lz4_compress, .args = TARE_FILES("file", CORPUS), .tags = "quick,full")
{
    size_t size;
    const char *text = tare_arg_file(state, 0, &size);
    int room = LZ4_compressBound((int)size), length = 0;
    char *packed = tare_buffer(state, room);

    tare_set_bytes(state, size);
    TARE_LOOP(state) {
        length = LZ4_compress_default(text, packed, (int)size, room);
    }
    if (length <= 0) {
        tare_fail(state, "LZ4 can't compress %s", tare_arg_text(state, 0));
        return;
    }
    tare_set_counter(state, "ratio", (double)size / length, "x", TARE_HIGHER);
    tare_output(state, packed, length);
}

BENCHMARK(lz4_decompress, .args = TARE_FILES("file", CORPUS), .tags = "full")
{
    size_t size;
    const char *text = tare_arg_file(state, 0, &size);
    int room = LZ4_compressBound((int)size);
    char *packed = tare_buffer(state, room), *unpacked = tare_buffer(state, size);
    int length = LZ4_compress_default(text, packed, (int)size, room);

    tare_set_bytes(state, size);
    TARE_LOOP(state) {
        LZ4_decompress_safe(packed, unpacked, length, (int)size);
    }
    if (memcmp(unpacked, text, size) != 0)
        tare_fail(state, "%s didn't survive the round trip", tare_arg_text(state, 0));
}
