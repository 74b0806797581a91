/* Reads files, and turns their bytes into UTF-8. */
#include "os/input.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_CONTENTS = 256 << 20 };

/* Returns 0 or the cause. A stream in memory reports a lack of it, and so lets the file be closed.
 */
static int read_all(int fd, size_t limit, struct text *out)
{
    char chunk[8192]; /* regions come here on their host's threads, whose stacks may be small */
    FILE *copy = open_memstream(&out->data, &out->length);
    struct stat info;
    int cause = 0;

    if (!copy)
        return ENOMEM;
    if (fstat(fd, &info) == 0 && S_ISREG(info.st_mode) && (uint64_t)info.st_size > limit)
        cause = EFBIG;
    for (ssize_t got; !cause && (got = read(fd, chunk, sizeof chunk)) != 0;) {
        if (got < 0)
            cause = errno == EINTR ? 0 : errno;
        else if ((out->capacity += (size_t)got) > limit)
            cause = EFBIG;
        else if (fwrite(chunk, 1, (size_t)got, copy) != (size_t)got)
            cause = ENOMEM;
    }
    return fclose(copy) != 0 || !out->data ? ENOMEM : cause;
}

bool tr_read_bytes(const char *path, size_t limit, struct text *out, struct error *error)
{
    *out = (struct text){0};

    int fd = tr_same(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    int cause = fd < 0 ? errno : read_all(fd, limit, out);

    if (fd >= 0)
        close(fd);
    if (!cause)
        return true;
    tr_text_free(out);
    if (cause == ENOMEM)
        tr_out_of_memory();
    if (cause == EFBIG)
        return TR_FAIL(error, "%s: larger than the limit of %zu MiB", path, limit >> 20);
    return TR_FAIL(error, "%s: %s", path, strerror(cause));
}

char *tr_contents(const char *path)
{
    struct text text;

    if (tr_read_bytes(path, LONGEST_CONTENTS, &text, NULL))
        tr_trim(text.data);
    return text.data;
}

/* Half a surrogate pair becomes U+FFFD, and a last odd byte is dropped. */
static bool convert(struct text *text, const char *encoding)
{
    iconv_t converter = iconv_open("UTF-8", encoding);

    if (converter == (iconv_t)-1)
        return false;

    size_t left = text->length - 2, room = 2 * text->length;
    char *in = text->data + 2, *converted = tr_alloc(room, 1), *out = converted;

    while (iconv(converter, &in, &left, &out, &room) == (size_t)-1 && errno == EILSEQ &&
           left >= 2) {
        out = stpcpy(out, "\ufffd");
        in += 2, left -= 2, room -= 3;
    }
    iconv_close(converter);
    free(text->data);
    *text = (struct text){converted, (size_t)(out - converted), 2 * text->length};
    return true;
}

bool tr_decode_text(struct text *text)
{
    if (tr_starts_with(text->data, "\xff\xfe"))
        return convert(text, "UTF-16LE");
    if (tr_starts_with(text->data, "\xfe\xff"))
        return convert(text, "UTF-16BE");
    if (tr_starts_with(text->data, "\xef\xbb\xbf")) {
        text->length -= 3;
        memmove(text->data, text->data + 3, text->length + 1);
    }
    return true;
}

bool tr_read_text(const char *path, size_t limit, struct text *out, struct error *error)
{
    if (!tr_read_bytes(path, limit, out, error))
        return false;
    if (tr_decode_text(out))
        return true;
    tr_error_set(error, "%s: iconv can't convert UTF-16 here: %s\n  save it as UTF-8", path,
                 strerror(errno));
    tr_text_free(out);
    return false;
}
