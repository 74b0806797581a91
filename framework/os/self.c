/* Asks the system about this process. */
#include "os/self.h"

#include "os/input.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __APPLE__
#include <crt_externs.h>
#include <mach-o/dyld.h>

bool tr_own_command(struct strings *executable, struct strings *arguments, struct error *error)
{
    char given[PATH_MAX], path[PATH_MAX];
    uint32_t size = sizeof given;

    if (_NSGetExecutablePath(given, &size) != 0 || !realpath(given, path))
        return TR_FAIL(error, "can't find this program's own file\n  --in-process needs none");
    tr_strings_add(executable, path);
    for (int i = 1; i < *_NSGetArgc(); i++)
        tr_strings_add(arguments, (*_NSGetArgv())[i]);
    return true;
}
#else
bool tr_own_command(struct strings *executable, struct strings *arguments, struct error *error)
{
    char path[PATH_MAX] = "";
    struct text line;

    if (readlink("/proc/self/exe", path, sizeof path - 1) < 0)
        return TR_FAIL(error,
                       "can't find this program's own file: /proc/self/exe: %s\n"
                       "  mount /proc, or use --in-process",
                       strerror(errno));
    if (!tr_read_bytes("/proc/self/cmdline", SIZE_MAX, &line, error))
        return false;
    tr_strings_add(executable, path);
    for (size_t at = strlen(line.data) + 1; at < line.length; at += strlen(line.data + at) + 1)
        tr_strings_add(arguments, line.data + at);
    tr_text_free(&line);
    return true;
}
#endif
