/* Fuzzes the reader of event lists. Whatever it accepts must be its own canonical form. */
#include "base/memory.h"
#include "counters/system.h"
#include "fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char why[256], *text = tr_copy_bytes(data, size);
    char *list = tr_events_expand(text, NULL, why, sizeof why);
    char *again = list ? tr_events_expand(list, NULL, why, sizeof why) : NULL;
    struct event_request request;
    size_t count = 0;

    for (const char *rest = list; rest && tr_events_next(&rest, &request);)
        count++;
    REQUIRE(!list || (again && strcmp(list, again) == 0));
    REQUIRE(!list || (count > 0 && count <= TR_MAX_EVENTS));
    free(again);
    free(list);
    free(text);
    return 0;
}
