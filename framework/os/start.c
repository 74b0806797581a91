/* Notes the folder and the place in standard input at start, and hands that input on. */
#include "os/start.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[PATH_MAX];
static off_t offset;

/* With the first priority that programs may use, so that it comes before their own. */
__attribute__((constructor(101))) static void note_start(void)
{
    int before = errno;

    if (!getcwd(folder, sizeof folder))
        folder[0] = '\0';
    offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
    errno = before;
}

const char *tr_start_folder(void)
{
    return folder[0] == '/' ? folder : NULL;
}

static bool has_bytes(int fd)
{
    int count = 0;

    return ioctl(fd, FIONREAD, &count) == 0 && count > 0;
}

static int open_bait(void)
{
    int ends[2];

    if (pipe(ends) != 0)
        return -1;
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    if (write(ends[1], "\n", 1) != 1) {
        close(ends[0]);
        ends[0] = -1;
    }
    close(ends[1]);
    return ends[0];
}

struct worker_input tr_open_worker_input(bool drained)
{
    struct stat status;
    bool typed = isatty(STDIN_FILENO);
    bool repeats = !typed && fstat(STDIN_FILENO, &status) == 0 && !S_ISFIFO(status.st_mode) &&
                   !S_ISSOCK(status.st_mode);
    int fd = repeats ? open("/dev/fd/0", O_RDONLY | O_CLOEXEC) : -1;

    if (fd >= 0) {
        lseek(fd, offset > 0 ? offset : 0, SEEK_SET);
        return (struct worker_input){fd, false};
    }
    fd = drained || (!typed && has_bytes(STDIN_FILENO)) ? open_bait() : -1;
    return (struct worker_input){fd, fd >= 0};
}

bool tr_took_bait(struct worker_input input)
{
    return input.is_bait && !has_bytes(input.fd);
}

void tr_close_worker_input(struct worker_input *input)
{
    if (input->fd >= 0)
        close(input->fd);
    *input = (struct worker_input){-1, false};
}
