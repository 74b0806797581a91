/* Reads files, and turns their bytes into UTF-8. */
#include "os/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_all(int fd, size_t limit, struct text *out)
{
    char chunk[65536];
    struct stat info;

    if (fstat(fd, &info) == 0 && S_ISREG(info.st_mode) && (uint64_t)info.st_size > limit) {
        errno = EFBIG;
        return false;
    }
    for (;;) {
        ssize_t got = read(fd, chunk, sizeof chunk);

        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return false;
        if (out->length + (size_t)got > limit) {
            errno = EFBIG;
            return false;
        }
        tr_text_add_bytes(out, chunk, (size_t)got);
        if (got == 0)
            return true;
    }
}

bool tr_read_bytes(const char *path, size_t limit, struct text *out, struct error *error)
{
    int fd = tr_same(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);

    *out = (struct text){0};

    bool ok = fd >= 0 && read_all(fd, limit, out);
    int cause = errno;

    if (fd >= 0)
        close(fd);
    if (ok)
        return true;
    tr_text_free(out);
    if (cause == EFBIG)
        return TR_FAIL(error, "%s: larger than the limit of %zu MiB", path, limit >> 20);
    return TR_FAIL(error, "%s: %s", path, strerror(cause));
}

/* iconv would do, but it is a further library on macOS and absent from static builds. */
static void decode_utf16(struct text *text, size_t high)
{
    const unsigned char *bytes = (const unsigned char *)text->data;
    struct text out = {0};

    tr_text_add(&out, "");
    for (size_t at = 2; at + 1 < text->length; at += 2) {
        uint32_t code = (uint32_t)bytes[at + high] << 8 | bytes[at + !high];

        if (code >> 10 == 0x36 && at + 3 < text->length && bytes[at + 2 + high] >> 2 == 0x37) {
            at += 2;
            code =
                0x10000 + ((code & 0x3ff) << 10 | (bytes[at + high] & 3U) << 8 | bytes[at + !high]);
        }
        tr_text_add_utf8(&out, code);
    }
    tr_text_free(text);
    *text = out;
}

void tr_decode_text(struct text *text)
{
    if (tr_starts_with(text->data, "\xff\xfe")) {
        decode_utf16(text, 1);
    } else if (tr_starts_with(text->data, "\xfe\xff")) {
        decode_utf16(text, 0);
    } else if (tr_starts_with(text->data, "\xef\xbb\xbf")) {
        text->length -= 3;
        memmove(text->data, text->data + 3, text->length + 1);
    }
}

bool tr_read_text(const char *path, size_t limit, struct text *out, struct error *error)
{
    if (!tr_read_bytes(path, limit, out, error))
        return false;
    tr_decode_text(out);
    return true;
}
