/* Reads the functions of a case or of a row. */
#include "base/memory.h"
#include "tool/read/reader.h"

#include <math.h>

static struct code_line read_line(struct reader *in, const json_t *object)
{
    return (struct code_line){tr_read_copy(in, object, "text"), tr_read_copy(in, object, "source"),
                              fmax(tr_read_number(in, object, "share"), 0)};
}

static void read_assembly_row(struct reader *in, const json_t *object, bool two_sides,
                              struct assembly_row *row)
{
    row->skipped = tr_read_count(in, object, "skipped");
    row->label = tr_read_copy(in, object, "label");
    row->differs = tr_read_flag(in, object, "differs", false);
    row->sides[0] = read_line(in, two_sides ? tr_read(in, object, "old", JSON_OBJECT) : object);
    if (two_sides)
        row->sides[1] = read_line(in, tr_read(in, object, "new", JSON_OBJECT));
}

static void read_function(struct reader *in, const json_t *object, bool two_sides,
                          struct function *function)
{
    json_t *row;

    if (two_sides) {
        function->old_value = tr_read_number(in, object, "old");
        function->new_value = tr_read_number(in, object, "new");
    } else {
        function->share = tr_read_number(in, object, "share");
    }
    function->with = tr_read_strings(in, object, "with");
    function->inlined_in = tr_read_strings(in, object, "inlined_in");
    function->edited = tr_read_flag(in, object, "edited", false);
    function->code_changed = tr_read_flag(in, object, "code_changed", false);
    function->inlined = tr_read_copy(in, object, "inlined");
    function->file = tr_read_copy(in, object, "file");
    function->line = tr_read_count(in, object, "line");
    function->library = tr_read_copy(in, object, "library");
    TR_READ_EACH(row, in, object, "assembly", JSON_OBJECT)
        read_assembly_row(in, row, two_sides, TR_PUSH(function->rows, function->row_count));
}

void tr_read_functions(struct reader *in, const json_t *object, bool two_sides,
                       struct functions *functions)
{
    functions->unsure =
        two_sides && !json_object_get(object, "functions") && json_object_get(object, "hottest");

    const char *key = functions->unsure ? "hottest" : "functions";
    json_t *item;

    TR_READ_EACH(item, in, object, key, JSON_OBJECT) {
        in->within = key;
        tr_read_require(in, item,
                        two_sides ? TR_WORDS("name", "old", "new") : TR_WORDS("name", "share"));
        read_function(in, item, two_sides,
                      tr_functions_add(functions, tr_read_string(in, item, "name")));
        in->within = NULL;
    }
}
