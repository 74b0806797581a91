/* Hands the rows of earlier calls from the runner to its workers, in a file. */
#include "gbench/replay.h"

#include "base/number.h"
#include "gbench/document.h"
#include "os/files.h"
#include "protocol/channel.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static json_t *earlier; /* for each call, its document; or null if nothing wanted that */
static bool any_wanted;
static char *lent;

void tr_gb_keep_rows(bool wanted)
{
    earlier = earlier ? earlier : json_array();
    json_array_append(earlier, wanted ? tr_gb_document() : json_null());
    any_wanted |= wanted;
}

bool tr_gb_lend_rows(void)
{
    return !any_wanted || ((lent = tr_temporary_file()) && json_dump_file(earlier, lent, 0) == 0 &&
                           setenv(TR_ROWS_VARIABLE, lent, 1) == 0);
}

void tr_gb_take_rows_back(void)
{
    if (lent) {
        unsetenv(TR_ROWS_VARIABLE);
        unlink(lent);
    }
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
    const char *text = getenv(TR_CALL_VARIABLE);
    uint64_t wanted;

    if (!text || !tr_parse_count(text, &wanted))
        return false;
    silence(call < wanted);
    if (call >= wanted) {
        unsetenv(TR_CALL_VARIABLE);
        unsetenv(TR_ROWS_VARIABLE);
        return false;
    }
    return true;
}

bool tr_gb_recall_rows(size_t call)
{
    const char *path = getenv(TR_ROWS_VARIABLE);

    earlier = earlier || !path ? earlier : json_load_file(path, 0, NULL);
    if (json_is_object(json_array_get(earlier, call)))
        tr_gb_use_document(json_array_get(earlier, call));
    return !path || call < json_array_size(earlier);
}

bool tr_gb_leave_rows(bool wanted)
{
    tr_gb_keep_rows(wanted);
    return json_dump_file(earlier, getenv(TR_ROWS_VARIABLE), 0) == 0;
}
