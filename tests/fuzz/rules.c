/* Any text is either a set of flags with sound thresholds, or an error that gives a line. */
#include "fuzz.h"

#include "base/memory.h"
#include "tool/commands/gate.h"
#include "tool/commands/saved.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = tr_copy_bytes(data, size);
    struct flag_group groups[TR_GATE_GROUPS + 1] = {{0}};
    struct strings saved = {0}, metrics = {0};
    struct gate gate;
    struct error error;

    tr_gate_init(&gate, groups);
    REQUIRE((tr_saved_parse(text, &saved, &error) &&
             tr_saved_apply(groups, &saved, &(struct command_line){0}, &error)) ||
            strstr(error.text, "line "));
    tr_rules_metrics(&gate.rules, "gemm/m=64", &metrics);
    REQUIRE(!(tr_rules_limit(&gate.rules, "gemm/m=64", "wall.time") < 0));
    tr_strings_free(&metrics);
    tr_strings_free(&saved);
    tr_gate_free(&gate);
    free(text);
    return 0;
}
