/* Gets the two programs of a paired comparison ready. */
#include "base/memory.h"
#include "tool/compare/paired.h"

#include <string.h>

/* A metric that gates brings its instrument. */
static void imply_instruments(const struct rules *rules, struct strings *instruments)
{
    struct strings metrics = {0};

    tr_rules_metrics(rules, NULL, &metrics);
    for (size_t i = 0; i < metrics.count; i++) {
        char *id = metrics.items[i];

        id[strcspn(id, ".")] = '\0';
        if (!tr_same(id, "user") && !tr_same(id, "manual"))
            tr_strings_add_once(instruments, id);
    }
    tr_strings_free(&metrics);
}

enum fault tr_paired_open(struct paired *paired, const struct side_program *sides,
                          const struct strings *arguments, struct run_options *options,
                          struct error *error)
{
    imply_instruments(paired->rules, &options->instruments);
    for (size_t i = 0; i < 2; i++) {
        struct program *program = i ? &paired->after : &paired->before;
        enum fault fault;

        paired->labels[i] = sides[i].label;
        *program =
            (struct program){sides[i].executables, arguments, sides[i].folder, .options = options};
        if (sides[i].executables->count == 0)
            program->results.context = json_object();
        else if ((fault = tr_program_survey(program, sides[i].label, error)))
            return fault;
        tr_context_put_commit(program->results.context, sides[i].commit, sides[i].dirty);
    }
    return tr_paired_choose(paired)
               ? NO_FAULT
               : TR_FAULT(WORK_FAULT, error,
                          "no case matches\n  a benchmark's --list shows their names");
}
