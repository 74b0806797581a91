/* Finds Valgrind, and keeps the folder that its workers write to. */
#include "callgrind.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Defined by the sanitizers that map shadow memory, which Valgrind can't give them. */
extern void __asan_init(void) __attribute__((weak));
extern void __tsan_init(void) __attribute__((weak));
extern void __msan_init(void) __attribute__((weak));

static const char out_file[] = "--callgrind-out-file=%q{" TR_CALLGRIND_FOLDER "}/%p";
static const char log_file[] = "--log-file=%q{" TR_CALLGRIND_FOLDER "}/log.%p";

static const char *const options[] = {
    "--command-line-only=yes", /* a .valgrindrc would change the counts */
    "--tool=callgrind", "--quiet", "--vgdb=no", "--fair-sched=try",
    "--instr-atstart=no", /* the set-up runs several times faster */
    "--cache-sim=yes", "--branch-sim=yes",
    /* The same caches on every host, so that counts from two machines can be compared. */
    "--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64", out_file,
    log_file, /* even when quiet, it warns about the host's caches at every start */
};

static bool find_valgrind(char path[PATH_MAX])
{
    for (const char *rest = getenv("PATH"); rest && *rest; rest += *rest == ':') {
        size_t length = strcspn(rest, ":");

        snprintf(path, PATH_MAX, "%.*s/valgrind", (int)length, rest);
        if (length && access(path, X_OK) == 0)
            return true;
        rest += length;
    }
    return false;
}

const char *tr_launcher_open(struct launcher *launcher)
{
    const char *parent = getenv("TMPDIR");
    char *folder = stpcpy(launcher->assignment, TR_CALLGRIND_FOLDER "=");

    if (!find_valgrind(launcher->valgrind))
        return "valgrind is not on the PATH\n  install it with: sudo apt install valgrind";
    if (__asan_init || __tsan_init || __msan_init)
        return "Valgrind can't run a program that has a sanitizer\n  build without -fsanitize";
    parent = parent && *parent == '/' ? parent : "/tmp";
    snprintf(folder, PATH_MAX, "%s/tare-callgrind-XXXXXX", parent);
    if (!mkdtemp(folder)) {
        snprintf(launcher->reason, sizeof launcher->reason,
                 "can't make a folder in %s: %s\n  set TMPDIR to one that is writable", parent,
                 strerror(errno));
        return launcher->reason;
    }
    launcher->folder = folder;

    /* Given those addresses, each worker's Valgrind would wait on the network for debug symbols. */
    const char *command[] = {"/usr/bin/env", "-u", "DEBUGINFOD_URLS", launcher->assignment,
                             launcher->valgrind};

    _Static_assert(sizeof command + sizeof options < sizeof launcher->words, "room for the NULL");
    memcpy(launcher->words, command, sizeof command);
    memcpy(launcher->words + sizeof command / sizeof *command, options, sizeof options);
    return NULL;
}

/* Valgrind's own failures come before any of tare runs in the worker, and are only in its log. */
static bool show_failure(int folder, const char *name)
{
    char log[8192];
    int fd = strncmp(name, "log.", 4) == 0 ? openat(folder, name, O_RDONLY | O_CLOEXEC) : -1;

    if (fd < 0)
        return false;

    off_t excess = lseek(fd, 0, SEEK_END) - (off_t)(sizeof log - 1);
    ssize_t size = pread(fd, log, sizeof log - 1, excess > 0 ? excess : 0);

    close(fd);
    log[size > 0 ? size : 0] = '\0';

    const char *failure = strcasestr(log, "valgrind: ");

    if (failure)
        fprintf(stderr, "callgrind: %.*s\n%s", (int)strcspn(failure, "\n"), failure,
                strstr(failure, "debuginfo")
                    ? "  it can't read this compiler's DWARF 5: build with -gdwarf-4\n"
                    : "");
    return failure;
}

void tr_launcher_close(struct launcher *launcher)
{
    DIR *folder = launcher->folder ? opendir(launcher->folder) : NULL;
    bool shown = false;

    if (!folder)
        return;
    for (struct dirent *entry; (entry = readdir(folder));) {
        shown = shown || show_failure(dirfd(folder), entry->d_name);
        unlinkat(dirfd(folder), entry->d_name, 0);
    }
    closedir(folder);
    rmdir(launcher->folder);
}
