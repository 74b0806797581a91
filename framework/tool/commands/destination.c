/* Guards the inputs of the commands that turn files into a file. */
#include "os/files.h"
#include "tool/commands/commands.h"

bool tr_check_destination(const char *output, const struct strings *files, struct error *error)
{
    bool replaced = tr_output_is_replaceable(output);

    for (size_t i = 0; replaced && i < files->count; i++)
        if (tr_same_file(files->items[i], output))
            return TR_FAIL(error, "%s is both an input and the output\n  write to another file",
                           output);
    return tr_output_check(output, 0, error);
}
