/* Sets the old side's checked-in flags against the new side's. */
#include "tool/commands/former.h"

#include "base/memory.h"
#include "os/files.h"
#include "runner/select.h"
#include "tool/commands/saved.h"

/* The rules are judged by what they would fail, and the rest can't change a verdict. */
static const char *const unwatched[] = {
    "",        "threshold", "metric",   "fail-on", "json",         "markdown", "all",
    "explain", "cache",     "no-cache", "output",  "first-parent", NULL};

/* Of a faulty old file, what can be read counts. */
void tr_read_former_gate(struct gate *gate, const struct side_program *sides)
{
    const char *name = tr_saved_path(gate->line);
    struct flag_group groups[TR_GATE_GROUPS + 1] = {{0}};
    struct error ignored;

    if (!sides[0].folder || !(tr_exists(sides[0].folder, name) || tr_exists(sides[1].folder, name)))
        return;

    TR_AUTOFREE char *path = tr_path(sides[0].folder, name);

    gate->former = tr_alloc(1, sizeof *gate->former);
    tr_gate_init(gate->former, groups);
    tr_saved_read(path, &gate->former_flags, &ignored);
    tr_saved_apply(groups, &gate->former_flags, gate->line, &ignored);
    tr_flags_apply(groups, gate->line, &ignored);
    if (!tr_rules_equal(&gate->former->rules, &gate->rules))
        gate->paired.old_rules = &gate->former->rules;
}

static void add_apart(struct text *text, const char *verb, const struct strings *own,
                      const struct strings *other)
{
    for (size_t i = 0; i < own->count; i++) {
        TR_AUTOFREE char *line = tr_saved_line(own->items[i]);

        if (!tr_flag_is_among(own->items[i], unwatched) && !tr_strings_has(other, own->items[i]))
            tr_text_add_item(text, ", ", "%s '%s'", verb, line);
    }
}

static void find_dropped(struct gate *gate, const struct program *program, struct strings *names)
{
    tr_quote_filters(&gate->former->flags.options, &program->results);
    for (size_t i = 0; i < program->results.case_count; i++) {
        const char *name = tr_case_name(&program->cases[i]);
        const struct strings *tags = &program->results.cases[i].tags;

        if (tr_is_selected(&gate->former->flags.options, name, tags) &&
            !tr_is_selected(&gate->flags.options, name, tags))
            tr_strings_add_once(names, name);
    }
}

void tr_warn_of_changed_flags(struct gate *gate)
{
    TR_AUTO(strings) dropped = {0};
    TR_AUTO(text) changes = {0};

    if (!gate->former)
        return;
    add_apart(&changes, "drops", &gate->former_flags, &gate->line->saved);
    add_apart(&changes, "adds", &gate->line->saved, &gate->former_flags);
    for (size_t i = 0; i < gate->paired.program_count; i++)
        find_dropped(gate, &gate->paired.programs[i].sides[0], &dropped);

    TR_AUTOFREE char *names = tr_name_some(&dropped, TR_A_FEW);

    if (changes.length)
        tr_strings_addf(&gate->warnings, "%s differs between the sides: the new one %s%s%s",
                        tr_saved_path(gate->line), changes.data,
                        dropped.count ? ", which leaves out " : "", names);
}
