/* Any command line, a word to a line, gives options within their limits or an error. */
#include "fuzz.h"

#include "base/memory.h"
#include "main/run_flags.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = tr_copy_bytes(data, size);
    struct run_flags flags = TR_RUN_FLAGS_DEFAULT;
    const struct run_options *options = &flags.options;
    const struct flag_group groups[] = {
        {"a", tr_choosing_flags, &flags}, {"b", tr_measuring_flags, &flags}, {0}};
    struct strings words = {0};
    struct command_line line;
    struct error error = {""};

    tr_strings_add(&words, "bench");
    tr_strings_split(&words, text, "\n");
    if (tr_flags_read(groups, (int)words.count, words.items, &line, &error) &&
        tr_flags_apply(groups, &line, &error))
        REQUIRE(options->time >= 0 && options->time < 1e9 && options->processes <= 100000 &&
                options->shard.index <= options->shard.count);
    else
        REQUIRE(*error.text);
    tr_command_line_free(&line);
    tr_run_flags_free(&flags);
    tr_strings_free(&words);
    free(text);
    return 0;
}
