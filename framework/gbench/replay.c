/* Hands the rows of earlier calls from the runner to its workers, in a file. */
#include "gbench/replay.h"

#include "base/number.h"
#include "gbench/document.h"
#include "os/files.h"
#include "protocol/channel.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define ROWS_VARIABLE "TARE_GBENCH_ROWS"

static json_t *earlier; /* for each call, its document; or null if no reporter had it */
static bool any_reported;
static char *lent;

void tr_gb_keep_rows(bool for_reporter)
{
    earlier = earlier ? earlier : json_array();
    json_array_append(earlier, for_reporter ? tr_gb_document() : json_null());
    any_reported |= for_reporter;
}

bool tr_gb_lend_rows(void)
{
    return !any_reported ||
           ((lent = tr_temporary_file()) && json_dump_file(earlier, lent, 0) == 0 &&
            setenv(ROWS_VARIABLE, lent, 1) == 0);
}

void tr_gb_take_rows_back(void)
{
    unsetenv(ROWS_VARIABLE);
    if (lent)
        unlink(lent);
    free(lent);
    lent = NULL;
}

/* A worker's standard output is a copy of its standard error. */
static void silence(bool silent)
{
    int fd = silent ? open("/dev/null", O_WRONLY | O_CLOEXEC) : dup(STDERR_FILENO);

    fflush(stdout);
    dup2(fd, STDOUT_FILENO);
    close(fd);
}

bool tr_gb_passes_over(size_t call)
{
    const char *text = getenv(TR_CALL_VARIABLE), *path = getenv(ROWS_VARIABLE);
    uint64_t wanted;

    if (!text || !tr_parse_count(text, &wanted))
        return false;
    silence(call < wanted);
    if (call >= wanted) {
        unsetenv(TR_CALL_VARIABLE);
        unsetenv(ROWS_VARIABLE);
        return false;
    }
    earlier = earlier || !path ? earlier : json_load_file(path, 0, NULL);
    if (json_is_object(json_array_get(earlier, call)))
        tr_gb_use_document(json_array_get(earlier, call));
    return true;
}
