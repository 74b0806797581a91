/* Compares what two sides load, byte for byte, but for the paths and lines that a build records. */
#include "tool/compare/identical.h"

#include "base/memory.h"
#include "os/child.h"
#include "os/files.h"
#include "os/input.h"
#include "tool/compare/paired_case.h"

#include <string.h>
#include <unistd.h>

enum { LARGEST_IMAGE = 1 << 29 };

/* A family whose declaration is on another line on each side. Its line number occurs once in the
 * executable, so it may excuse only one difference. */
struct moved_line {
    uint32_t lines[2];
    bool found;
};

struct allowances {
    struct moved_line *lines;
    size_t line_count;
    struct strings paths[2]; /* each of the old side's is as long as the new side's */
};

static void allow_paths(struct allowances *allowed, const char *before, const char *after)
{
    if (before && after && strlen(before) == strlen(after) && !tr_same(before, after) &&
        !tr_strings_has(&allowed->paths[0], before)) {
        tr_strings_add(&allowed->paths[0], before);
        tr_strings_add(&allowed->paths[1], after);
    }
}

/* Allows for the folders that the sides were built in, which are the executables' paths without
 * their common ending. */
static void allow_folders(struct allowances *allowed, const char *before, const char *after)
{
    char *folders[] = {tr_parent(before), tr_parent(after)};

    if (!tr_same(tr_base_name(folders[0]), tr_base_name(folders[1])))
        allow_paths(allowed, folders[0], folders[1]);
    else if (!tr_same(folders[0], folders[1]) && strlen(folders[0]) < strlen(before))
        allow_folders(allowed, folders[0], folders[1]);
    free(folders[0]);
    free(folders[1]);
}

static void allow_declarations(struct allowances *allowed, const struct program_pair *pair)
{
    const struct results *results = &pair->sides[1].results;

    for (const struct result *after = results->cases; after < results->cases + results->case_count;
         after++) {
        const struct case_state *old = tr_program_find(&pair->sides[0], after->name);

        if (!old || (after > results->cases && tr_same(after->family, after[-1].family)))
            continue;
        allow_paths(allowed, old->result->file, after->file);
        if (old->result->line != after->line)
            *TR_PUSH(allowed->lines, allowed->line_count) =
                (struct moved_line){.lines = {(uint32_t)old->result->line, (uint32_t)after->line}};
    }
}

/* A line number is stored as a 32-bit word, or on arm64 as bits 5 to 20 of a move instruction. */
static bool is_moved_line(struct allowances *allowed, const char *before, const char *after)
{
    uint32_t a, b;

    memcpy(&a, before, sizeof a);
    memcpy(&b, after, sizeof b);
    for (struct moved_line *line = allowed->lines;
         line && line < allowed->lines + allowed->line_count; line++) {
        if (!line->found && ((a == line->lines[0] && b == line->lines[1]) ||
                             ((a ^ line->lines[0] << 5) == (b ^ line->lines[1] << 5) &&
                              (a >> 5 & 0xffff) == line->lines[0] && a >> 24 == 0x52)))
            return line->found = true;
    }
    return false;
}

static bool images_agree(struct allowances *allowed, struct text images[2])
{
    char *a = images[0].data, *b = images[1].data;
    size_t size = images[0].length;

    if (size != images[1].length)
        return false;
    for (size_t i = 0; i < allowed->paths[0].count; i++) {
        const char *before = allowed->paths[0].items[i], *after = allowed->paths[1].items[i];
        size_t length = strlen(before);

        for (char *at = a; (at = memmem(at, size - (size_t)(at - a), before, length)); at += length)
            if (memcmp(b + (at - a), after, length) == 0)
                memcpy(at, after, length);
    }
    for (size_t at = 0; at < size; at++) {
        for (size_t back = 0; a[at] != b[at] && back < 4 && back <= at; back++)
            if (at - back + 4 <= size && is_moved_line(allowed, a + at - back, b + at - back))
                memcpy(a + at - back, b + at - back, 4);
        if (a[at] != b[at])
            return false;
    }
    return true;
}

/* Reads what a file puts in memory, without its build id, which depends on debug information. */
static bool read_image(const char *path, struct text *image)
{
    TR_AUTOFREE char *copy = tr_temporary_file();
    struct error error;
    bool ok =
        copy &&
        tr_child_run(
            &(struct command){.words = TR_WORDS("objcopy", "--output-target=binary",
                                                "--remove-section=.note.gnu.build-id", path, copy)},
            NULL) &&
        tr_read_bytes(copy, LARGEST_IMAGE, image, &error);

    if (copy)
        unlink(copy);
    return ok;
}

static bool files_agree(struct allowances *allowed, const char *before, const char *after)
{
    struct text bytes[2] = {{0}}, images[2] = {{0}};
    struct error error;
    bool same = tr_read_bytes(before, LARGEST_IMAGE, &bytes[0], &error) &&
                tr_read_bytes(after, LARGEST_IMAGE, &bytes[1], &error) &&
                bytes[0].length == bytes[1].length &&
                memcmp(bytes[0].data, bytes[1].data, bytes[0].length) == 0;

    same = same || (read_image(before, &images[0]) && read_image(after, &images[1]) &&
                    images_agree(allowed, images));
    for (size_t i = 0; i < 2; i++) {
        tr_text_free(&bytes[i]);
        tr_text_free(&images[i]);
    }
    return same;
}

/* The executable comes first, since it may be a script that starts the rest. */
static void list_own_files(const struct program *program, const struct program *other,
                           struct strings *files)
{
    TR_AUTOFREE char *executable = realpath(program->executables->items[0], NULL);
    const struct strings *loaded = &program->identity.loaded;

    tr_strings_add(files, executable ? executable : "");
    for (size_t i = 0; i < loaded->count; i++)
        if (!tr_strings_has(&other->identity.loaded, loaded->items[i]))
            tr_strings_add_once(files, loaded->items[i]);
}

bool tr_builds_are_identical(const struct program_pair *pair)
{
    struct strings files[2] = {{0}};
    struct allowances allowed = {0};

    if (!pair->sides[0].identity.loaded.count || !pair->sides[1].identity.loaded.count)
        return false;
    for (size_t i = 0; i < 2; i++)
        list_own_files(&pair->sides[i], &pair->sides[!i], &files[i]);
    allow_declarations(&allowed, pair);
    allow_folders(&allowed, files[0].items[0], files[1].items[0]);

    bool same = files[0].count == files[1].count;

    for (size_t i = 0; same && i < files[0].count; i++)
        same = files_agree(&allowed, files[0].items[i], files[1].items[i]);
    for (size_t i = 0; i < 2; i++) {
        tr_strings_free(&files[i]);
        tr_strings_free(&allowed.paths[i]);
    }
    free(allowed.lines);
    return same;
}

bool tr_runs_same_code(const struct paired_case *the_case)
{
    bool same = the_case->programs && the_case->programs->identical;

    for (size_t i = 0; same && i < 2; i++)
        same = the_case->sides[i] && !the_case->sides[i]->runs_unknown_code;
    return same;
}

void tr_check_new_libraries(struct program_pair *pair)
{
    size_t loaded = pair->sides[0].identity.loaded.count + pair->sides[1].identity.loaded.count;

    if (pair->identical && loaded != pair->files_compared)
        pair->identical = tr_builds_are_identical(pair);
    pair->files_compared = loaded;
}
