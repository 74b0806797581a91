/* Preloaded, makes allocation number $FAIL_AT of each process fail. */
#include "../failing_malloc.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>

static bool fails(void)
{
    static long count;
    const char *at = getenv("FAIL_AT");

    if (!at || ++count != strtol(at, NULL, 10))
        return false;
    errno = ENOMEM;
    return true;
}
