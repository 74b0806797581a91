/* Any text is either a set of gate rules with sound thresholds, or an error that gives a line. */
#include "fuzz.h"

#include "base/memory.h"
#include "tool/compare/rules.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = tr_copy_bytes(data, size);
    struct rules rules = {0}, all = {0};
    struct strings metrics = {0};
    struct error error;

    REQUIRE(tr_rules_parse(&rules, text, &error) || tr_starts_with(error.text, "line "));
    tr_rules_overlay(&all, &rules);
    tr_rules_metrics(&all, "gemm/m=64", &metrics);
    REQUIRE(!(tr_rules_limit(&all, "gemm/m=64", "wall.time") < 0));
    tr_strings_free(&metrics);
    tr_rules_free(&all);
    tr_rules_free(&rules);
    free(text);
    return 0;
}
