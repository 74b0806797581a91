/* Reads files, and turns their bytes into UTF-8. */
#include "os/input.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_all(int fd, size_t limit, struct text *out)
{
    char chunk[8192]; /* regions come here on their host's threads, whose stacks may be small */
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

struct file_reading {
    int fd;
    size_t limit;
    struct text *out;
    int cause;
};

static void read_file(void *data)
{
    struct file_reading *file = data;

    file->cause = read_all(file->fd, file->limit, file->out) ? 0 : errno;
}

bool tr_read_bytes(const char *path, size_t limit, struct text *out, struct error *error)
{
    int fd = tr_same(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);

    *out = (struct text){0};

    struct file_reading file = {fd, limit, out, errno};
    bool had_memory = fd < 0 || tr_try(read_file, &file);
    int cause = file.cause;

    if (fd >= 0)
        close(fd);
    if (fd >= 0 && had_memory && !cause)
        return true;
    tr_text_free(out);
    if (!had_memory)
        tr_out_of_memory();
    if (cause == EFBIG)
        return TR_FAIL(error, "%s: larger than the limit of %zu MiB", path, limit >> 20);
    return TR_FAIL(error, "%s: %s", path, strerror(cause));
}

char *tr_read_setting(const char *path)
{
    struct text text;
    struct error error;

    if (!tr_read_bytes(path, 1 << 16, &text, &error))
        return NULL;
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
