/* Atomic replacement of output files. */
#include "os/output.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "base/unicode.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int real_stdout = STDOUT_FILENO;

void tr_output_reserve_stdout(void)
{
    int copy = real_stdout == STDOUT_FILENO ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 10) : -1;

    if (copy >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
        real_stdout = copy;
}

static bool is_stdout(const char *path)
{
    return tr_same(path, "-") || tr_same(path, "/dev/stdout");
}

bool tr_output_is_replaceable(const char *path)
{
    struct stat info;

    if (is_stdout(path) || tr_same(path, "/dev/stderr") || tr_starts_with(path, "/dev/fd/"))
        return false;
    return stat(path, &info) != 0 || S_ISREG(info.st_mode);
}

/* A cause that is no errno. It is passed on to tr_out_of_memory once the file is cleared away. */
enum { WRITER_OUT_OF_MEMORY = -1 };

static bool cannot_write(const char *path, int cause, struct error *error)
{
    if (cause == WRITER_OUT_OF_MEMORY)
        tr_out_of_memory();
    return TR_FAIL(error, "can't write %s: %s", is_stdout(path) ? "standard output" : path,
                   strerror(cause));
}

struct writing {
    tr_writer *writer;
    FILE *stream;
    const void *data;
};

static void call_writer(void *data)
{
    const struct writing *writing = data;

    writing->writer(writing->stream, writing->data);
}

/* Closes `fd`, and returns 0 or the cause of failure. */
static int write_to(int fd, tr_writer *writer, const void *data, bool durable)
{
    FILE *stream = fd < 0 ? NULL : fdopen(fd, "w");
    int cause = 0;

    if (!stream) {
        cause = errno;
        if (fd >= 0)
            close(fd);
        return cause;
    }

    locale_t before = tr_use_c_locale();

    errno = 0;
    if (!tr_try(call_writer, &(struct writing){writer, stream, data}))
        cause = WRITER_OUT_OF_MEMORY;
    else if (fflush(stream) != 0 || ferror(stream) ||
             (durable && fsync(fd) != 0 && errno != EINVAL))
        cause = errno ? errno : EIO;
    if (fclose(stream) != 0 && !cause)
        cause = errno;
    uselocale(before);
    return cause;
}

/* Replaces what follows the last slash of `path`. False, with errno, if that doesn't fit. */
static bool put_beside(char path[PATH_MAX], const char *name)
{
    const char *slash = *name == '/' ? NULL : strrchr(path, '/');
    size_t folder = slash ? (size_t)(slash + 1 - path) : 0, size = strlen(name) + 1;

    if (folder + size > PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(path + folder, name, size);
    return true;
}

/* Follows links even to a file that doesn't exist yet, which realpath won't. */
static bool follow_links(const char *path, char target[PATH_MAX])
{
    char link[PATH_MAX];
    ssize_t length;

    *target = '\0';

    bool ok = put_beside(target, path);

    for (int hops = 0; ok && hops < 40 && (length = readlink(target, link, sizeof link - 1)) > 0;
         hops++) {
        link[length] = '\0';
        ok = put_beside(target, link);
    }
    return ok;
}

#define TEMPORARY_END ".tmp"

/* mkstemp's file is private, and the umask can't be read without changing it for every thread. So
 * unless there is an old mode to keep, the file is made again under the name that was found. */
static int open_temporary(char *pattern, const struct stat *old)
{
    int fd = mkostemps(pattern, sizeof TEMPORARY_END - 1, O_CLOEXEC);

    if (fd >= 0 && old) {
        fchmod(fd, old->st_mode & 0777);
    } else if (fd >= 0) {
        close(fd);
        unlink(pattern);
        fd = open(pattern, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    return fd;
}

enum finish { DISCARD, RENAME, SYNC_AND_RENAME };

static int write_beside(const char *path, tr_writer *writer, const void *data, enum finish finish)
{
    char target[PATH_MAX], temporary[PATH_MAX];
    struct stat old;

    if (!follow_links(path, target))
        return errno;

    bool exists = stat(target, &old) == 0;

    if (exists ? access(target, W_OK) != 0 : errno != ENOENT || !*target)
        return errno;
    memcpy(temporary, target, strlen(target) + 1);
    if (!put_beside(temporary, ".tare-XXXXXX" TEMPORARY_END))
        return errno;

    int fd = open_temporary(temporary, exists ? &old : NULL);
    int cause = write_to(fd, writer, data, finish == SYNC_AND_RENAME);

    if (!cause && finish != DISCARD && rename(temporary, target) != 0)
        cause = errno;
    if (fd >= 0 && (cause || finish == DISCARD))
        unlink(temporary);
    return cause;
}

static void write_filler(FILE *stream, const void *size)
{
    static const char block[4096];

    for (size_t done = 0; done < *(const size_t *)size && !ferror(stream); done += sizeof block)
        fwrite(block, 1, sizeof block, stream);
}

/* A pipe is not opened, since closing it would end its reader. An empty write finds /dev/full. */
static int check_special(const char *path)
{
    struct stat info;

    if (is_stdout(path))
        return write(real_stdout, "", 0) < 0 ? errno : 0;
    if (stat(path, &info) != 0 || access(path, W_OK) != 0)
        return errno;
    if (!S_ISCHR(info.st_mode))
        return S_ISDIR(info.st_mode) ? EISDIR : 0;

    int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    int cause = fd < 0 || write(fd, "", 0) < 0 ? errno : 0;

    if (fd >= 0)
        close(fd);
    return cause;
}

bool tr_output_check(const char *path, size_t size, struct error *error)
{
    int cause = tr_output_is_replaceable(path) ? write_beside(path, write_filler, &size, DISCARD)
                                               : check_special(path);

    return !cause || cannot_write(path, cause, error);
}

bool tr_output_put(const char *path, tr_writer *writer, const void *data, struct error *error)
{
    int cause;

    if (tr_output_is_replaceable(path)) {
        cause = write_beside(path, writer, data, SYNC_AND_RENAME);
    } else {
        int fd = is_stdout(path) ? dup(real_stdout) : open(path, O_WRONLY | O_APPEND | O_CLOEXEC);

        cause = write_to(fd, writer, data, false);
    }
    return !cause || cannot_write(path, cause, error);
}

bool tr_output_write(const char *path, tr_writer *writer, const void *data, struct error *error)
{
    if (!tr_output_is_replaceable(path))
        fflush(stdout);
    return tr_output_put(path, writer, data, error);
}

void tr_output_draft(const char *path, tr_writer *writer, const void *data)
{
    write_beside(path, writer, data, RENAME);
}

void tr_say(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    TR_AUTOFREE char *message = tr_vformat(format, args), *safe = tr_printable_lines(message);
    va_end(args);
    fflush(stdout);
    fprintf(stderr, "tare: %s\n", safe);
}
