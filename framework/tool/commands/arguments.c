/* The common start of the commands that turn files into a file. */
#include "tool/commands/arguments.h"

#include "main/status.h"
#include "os/output.h"

#include <sys/stat.h>

int tr_convert(const struct converter *converter, void *options, int argc, char **argv)
{
    const struct flag_group groups[] = {{"Flags", converter->flags, options}, {0}};
    struct command_line line = {0};
    struct error error;
    bool parsed = tr_flags_parse(groups, argc, argv, &line, &error);
    int code = EXIT_PASSED;

    for (size_t i = 0; i < line.rest.count; i++)
        tr_strings_add(&line.words, line.rest.items[i]);
    if (!parsed) {
        code = tr_report_error(EXIT_USAGE, "%s", error.text);
    } else if (line.help) {
        fputs(converter->usage, stdout);
        tr_flags_help(stdout, groups);
        printf("\nExamples:\n%s", converter->examples);
    } else if (!line.words.count) {
        code = tr_report_error(EXIT_USAGE, "no file was given\n  `tare %s --help` has examples",
                               argv[0]);
    } else {
        code = converter->run(options, &line.words);
    }
    tr_command_line_free(&line);
    return code;
}

bool tr_check_destination(const char *output, const struct strings *files, struct error *error)
{
    struct stat target, input;
    bool exists = tr_output_is_replaceable(output) && stat(output, &target) == 0;

    for (size_t i = 0; exists && i < files->count; i++)
        if (stat(files->items[i], &input) == 0 && input.st_dev == target.st_dev &&
            input.st_ino == target.st_ino)
            return TR_FAIL(error, "%s is both an input and the output\n  write to another file",
                           output);
    return tr_output_check(output, 0, error);
}
