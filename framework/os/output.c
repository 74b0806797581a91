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

static bool cannot_write(const char *path, int cause, struct error *error)
{
    return TR_FAIL(error, "can't write %s: %s", is_stdout(path) ? "standard output" : path,
                   strerror(cause));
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
    writer(stream, data);
    if (fflush(stream) != 0 || ferror(stream) || (durable && fsync(fd) != 0 && errno != EINVAL))
        cause = errno ? errno : EIO;
    if (fclose(stream) != 0 && !cause)
        cause = errno;
    uselocale(before);
    return cause;
}

/* Follows links even to a file that doesn't exist yet, which realpath won't. */
TR_NEVER_NULL static char *follow_links(const char *path)
{
    char *target = tr_copy_bytes(path, strlen(path)), link[PATH_MAX];
    ssize_t length;

    for (int hops = 0; hops < 40 && (length = readlink(target, link, sizeof link)) > 0; hops++) {
        const char *slash = strrchr(target, '/');
        int folder = link[0] != '/' && slash ? (int)(slash + 1 - target) : 0;
        char *next = tr_format("%.*s%.*s", folder, target, (int)length, link);

        free(target);
        target = next;
    }
    return target;
}

enum finish { DISCARD, RENAME, SYNC_AND_RENAME };

static int write_beside(const char *path, tr_writer *writer, const void *data, enum finish finish)
{
    char *target = follow_links(path);
    const char *slash = strrchr(target, '/');
    char *temporary = tr_format("%.*s.tare-%ld.tmp", slash ? (int)(slash + 1 - target) : 0, target,
                                (long)getpid());
    struct stat old;
    bool exists = stat(target, &old) == 0;
    int cause = (exists ? access(target, W_OK) != 0 : errno != ENOENT || !*target) ? errno : 0;

    if (!cause) {
        unlink(temporary);

        int fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

        if (fd >= 0 && exists)
            fchmod(fd, old.st_mode & 0777);
        cause = write_to(fd, writer, data, finish == SYNC_AND_RENAME);
        if (!cause && finish != DISCARD && rename(temporary, target) != 0)
            cause = errno;
        if (cause || finish == DISCARD)
            unlink(temporary);
    }
    free(temporary);
    free(target);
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

bool tr_output_write(const char *path, tr_writer *writer, const void *data, struct error *error)
{
    int cause;

    if (tr_output_is_replaceable(path)) {
        cause = write_beside(path, writer, data, SYNC_AND_RENAME);
    } else {
        fflush(stdout);

        int fd = is_stdout(path) ? dup(real_stdout) : open(path, O_WRONLY | O_APPEND | O_CLOEXEC);

        cause = write_to(fd, writer, data, false);
    }
    return !cause || cannot_write(path, cause, error);
}

void tr_output_draft(const char *path, tr_writer *writer, const void *data)
{
    write_beside(path, writer, data, RENAME);
}

void tr_say(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *message = tr_vformat(format, args), *safe = tr_printable_lines(message);
    va_end(args);
    fflush(stdout);
    fprintf(stderr, "tare: %s\n", safe);
    free(safe);
    free(message);
}
