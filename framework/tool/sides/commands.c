/* Finds the files that commands run, and lists what stands in for each in a layout. */
#include "tool/sides/commands.h"

#include "base/memory.h"
#include "os/notice.h"
#include "runner/commands.h"
#include "runner/select.h"
#include "tool/sides/missing.h"
#include "tool/sides/tree.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool open_harness(const struct builder *builder, struct built_side *side, const char *folder,
                         struct error *error)
{
    const struct site *site = &side->copy->site;
    struct built_commands *commands = &side->commands;

    tr_strings_add_all(&commands->harness, TR_WORDS_OF(builder->harness));
    tr_strings_addf(&commands->harness, "--copy=%s", site->folder);
    tr_strings_addf(&commands->harness, "--build=%s", site->output);
    tr_strings_addf(&commands->harness, "--state=%s/setup", site->folder);
    tr_strings_add(&commands->harness, "--");
    tr_strings_addf(&commands->lists, "%s/as-built", folder);
    return tr_make_folder(folder, error) &&
           tr_write_file(commands->lists.items[0], "", 0644, error);
}

static void explain_failure(const struct built_side *side, const char *command)
{
    TR_AUTO(strings) words = {0};
    TR_AUTOFREE char *cause = NULL;

    tr_strings_split(&words, command, " <>|;&='\"");
    for (size_t i = 0; !cause && i < words.count; i++)
        if (tr_file_kind(words.items[i]) != FILE_BINARY)
            cause = tr_why_missing(side, words.items[i]);
    if (cause)
        side->tell("%s", cause);
}

/* A failure comes again when the command is measured, and is reported then. Gives whether all ran.
 */
static bool try_commands(const struct built_side *side, struct run_options *options,
                         struct strings *files)
{
    struct program program = {&side->commands.lists, .folder = tr_site_cases(&side->copy->site),
                              .options = options, .harness = &side->commands.harness};
    bool all = tr_program_survey(&program, side->label, &(struct error){{0}}) == NO_FAULT;

    tr_quote_filters(options, &program.results);
    for (size_t i = 0; i < program.results.case_count; i++) {
        struct case_state *the_case = &program.cases[i];

        the_case->declared.warm_ups = 1;
        if (tr_is_selected(options, the_case->result->name, &the_case->result->tags))
            tr_try_commands(&the_case, 1, false);
        if (the_case->over)
            explain_failure(side, the_case->result->name);
        all &= !the_case->over;
    }
    tr_strings_merge(files, &program.identity.loaded);
    tr_program_free(&program);
    return all;
}

/* "libz" for "/lib/libz.so.1", and "lua" for "/bin/lua". */
static bool have_one_stem(const char *a, const char *b)
{
    size_t length = strcspn(a = tr_base_name(a), ".");

    return length == strcspn(b = tr_base_name(b), ".") && strncmp(a, b, length) == 0;
}

/* A file from elsewhere that was run in place of what one of the links made; or NULL. */
static const char *find_stray(const struct built_side *side, const struct links *links,
                              const struct strings *files)
{
    for (size_t i = 0; i < links->count; i++) {
        const char *namesake = NULL;
        bool ran = false;

        for (size_t at = 0; at < files->count; at++) {
            if (!have_one_stem(files->items[at], links->items[i].output))
                continue;
            ran |= tr_below(side->copy->site.folder, files->items[at]) != NULL;
            namesake = files->items[at];
        }
        if (namesake && !ran)
            return namesake;
    }
    return NULL;
}

/* Both sides could run one file, and so never differ. Where the commands run nothing of the side's,
 * any of its files may have been meant; otherwise only the libraries of what they do run. */
static bool check_own(const struct built_side *side, const struct strings *files,
                      struct error *error)
{
    const char *stray = NULL, *in_tree = NULL;
    bool any = false;

    for (size_t i = 0; !stray && i < files->count; i++) {
        bool own = tr_below(side->copy->site.folder, files->items[i]);
        TR_AUTO(links) links =
            own ? tr_links_read(side->copy->site.folder, files->items[i]) : (struct links){0};

        stray = find_stray(side, &links, files);
        in_tree =
            !own && tr_below(side->repository->root, files->items[i]) ? files->items[i] : in_tree;
        any |= own;
    }

    TR_AUTO(links) all = any ? (struct links){0} : tr_links_read(side->copy->site.folder, NULL);

    stray = stray ? stray : find_stray(side, &all, files);
    if (all.count && !stray)
        stray = in_tree;
    if (all.count && !stray)
        side->tell("no command was seen to run anything that the build of %s linked", side->label);
    return !stray || TR_FAIL(error,
                             "%s ran %s, and not a file of its own build\n"
                             "  name a program as ./NAME or {build}/NAME; for a library, put "
                             "LD_LIBRARY_PATH={build} before it",
                             side->label, stray);
}

/* The side's file at that path from the top of its copy, for the caller to free; or NULL. */
static char *own_file(const struct built_side *side, const char *path)
{
    char *whole = side->copy ? tr_path(side->copy->site.folder, path) : NULL;

    if (whole && tr_file_kind(whole) != FILE_BINARY)
        tr_replace(&whole, NULL);
    return whole;
}

/* A library gets its layouts with the programs that were linked with it. */
static bool is_covered(const struct built_side *side, const struct strings *paths, const char *file)
{
    bool covered = false;

    for (size_t i = 0; !covered && i < paths->count; i++) {
        TR_AUTOFREE char *other = own_file(side, paths->items[i]);
        TR_AUTO(links) links = other && !tr_same(other, file)
                                   ? tr_links_read(side->copy->site.folder, other)
                                   : (struct links){0};

        for (size_t at = 0; at + 1 < links.count; at++)
            covered |= tr_same_file(links.items[at].output, file);
    }
    return covered;
}

/* One that was not linked here needs none if it is committed, or the same on both sides. */
static bool needs_layouts(const struct built_side *side, const struct strings *paths,
                          const char *path, const char *other)
{
    TR_AUTOFREE char *file = own_file(side, path);
    const char *source = tr_below("tree", path);
    TR_AUTO(links) links = file ? tr_links_read(side->copy->site.folder, file) : (struct links){0};

    return links.count
               ? !is_covered(side, paths, file)
               : file && other && !(source && tr_snapshot_has(&side->copy->snapshot, source)) &&
                     tr_hash_file(TR_HASH_START, file) != tr_hash_file(TR_HASH_START, other);
}

static void add_programs(struct built_side *const *sides, const struct strings *paths)
{
    for (size_t at = 0; at < paths->count; at++) {
        const char *path = paths->items[at];
        char *files[] = {own_file(sides[0], path), own_file(sides[1], path)};
        bool needed = needs_layouts(sides[1], paths, path, files[0]) ||
                      needs_layouts(sides[0], paths, path, files[1]);

        for (size_t i = 0; i < 2; i++) {
            if (needed && sides[i]->copy)
                *TR_PUSH(sides[i]->programs, sides[i]->program_count) =
                    (struct built_program){tr_copy(tr_base_name(path)), .path = tr_copy(files[i])};
            free(files[i]);
        }
    }
}

/* Python opens only its compiled copy of a module. The caller frees the path. */
static char *source_of(const char *path)
{
    const char *cache = strstr(path, "__pycache__/"), *name = tr_base_name(path);

    return cache
               ? tr_format("%.*s%.*s.py", (int)(cache - path), path, (int)strcspn(name, "."), name)
               : tr_copy(path);
}

/* If both sides open the user's own copy of a file that differs between them, as a script on the
 * PATH or a module that is installed in place, that difference can't show. */
static bool check_opened(struct built_side *const *sides, const struct strings *opened,
                         struct error *error)
{
    bool ok = true;

    for (size_t i = 0; ok && i < opened[0].count; i++) {
        TR_AUTOFREE char *path =
            source_of(tr_below(sides[0]->repository->root, opened[0].items[i]));
        TR_AUTOFREE char *before = tr_format("%s/tree/%s", sides[0]->copy->site.folder, path);
        TR_AUTOFREE char *after = tr_format("%s/tree/%s", sides[1]->copy->site.folder, path);

        if (tr_strings_has(&opened[1], opened[0].items[i]) &&
            tr_snapshot_has(&sides[0]->copy->snapshot, path) &&
            tr_snapshot_has(&sides[1]->copy->snapshot, path) && tr_is_regular(after) &&
            tr_hash_file(TR_HASH_START, before) != tr_hash_file(TR_HASH_START, after))
            ok = TR_FAIL(
                error,
                "both sides opened the working tree's %s, and not their own, which differ\n"
                "  reach it by a relative path; or if both are to have yours, add --suite %s",
                path, path);
    }
    return ok;
}

bool tr_find_files_run(const struct builder *builder, struct built_side *old_side,
                       struct built_side *new_side, const char *folder, struct error *error)
{
    struct built_side *sides[] = {old_side, new_side};
    TR_AUTO(strings) paths = {0};
    struct strings opened[2] = {{0}};
    bool ok = true;

    for (size_t i = 2; ok && i-- > 0 && sides[i]->copy;) {
        struct notice notice = tr_notice_open(true);
        TR_AUTO(strings) files = {0};

        tr_notice_folder(&notice, sides[i]->repository->root, true);
        ok = open_harness(builder, sides[i], folder, error) &&
             (!try_commands(sides[i], builder->options, &files) || !files.count ||
              check_own(sides[i], &files, error));
        for (size_t at = 0; at < files.count; at++)
            tr_strings_add_once(&paths, tr_below(sides[i]->copy->site.folder, files.items[at]));
        tr_notice_close(&notice, &opened[i]);
    }
    ok = ok && (!old_side->copy || !new_side->copy || check_opened(sides, opened, error));
    add_programs(sides, &paths);
    tr_strings_free(&opened[0]);
    tr_strings_free(&opened[1]);
    return ok;
}

static void list_layout(const struct built_side *side, size_t layout, struct strings *list)
{
    for (size_t i = side->benchmark_count; i < side->program_count; i++) {
        const struct relinks *relinks = side->programs[i].relinks;

        for (size_t at = 0; relinks && at < relinks->links.count; at++) {
            TR_AUTOFREE char *source = tr_relink_output(relinks, at, layout);

            tr_strings_add(list, at + 1 < relinks->links.count ? relinks->links.items[at].output
                                                               : side->programs[i].built);
            tr_strings_add(list, source);
        }
    }
}

static bool link_layout(void *given, size_t layout, struct error *error)
{
    struct built_side *side = given;
    TR_AUTO(strings) list = {0};
    bool ok = true;

    for (size_t i = side->benchmark_count; ok && i < side->program_count; i++)
        ok = !side->programs[i].layouts || tr_layout_link(side->programs[i].layouts, layout, error);
    list_layout(side, layout, &list);
    ok = ok && tr_write_words(side->commands.lists.items[layout], &list, error);
    return ok;
}

bool tr_commands_ready(struct built_side *side, const char *folder, size_t layouts,
                       struct error *error)
{
    struct built_commands *commands = &side->commands;
    TR_AUTO(strings) list = {0};
    bool ok = tr_make_folder(folder, error);

    if (layouts == 1 || side->benchmark_count == side->program_count)
        return ok;
    tr_strings_free(&commands->lists);
    for (size_t i = 0; i < layouts; i++)
        tr_strings_addf(&commands->lists, "%s/%04zu", folder, i);
    for (size_t i = side->benchmark_count; i < side->program_count; i++)
        commands->seconds += side->programs[i].layouts ? side->programs[i].layouts->seconds : 0;
    list_layout(side, 0, &list);
    for (size_t i = 0; ok && i < list.count; i += 2) {
        TR_AUTOFREE char *kept = tr_format("%s/kept-%zu", folder, i);

        ok = link(list.items[i], kept) == 0 ||
             TR_FAIL(error, "can't make a hard link to %s: %s\n  --layouts 1 needs none",
                     list.items[i], strerror(errno));
        tr_strings_add_all(&commands->as_built, ok ? TR_WORDS(list.items[i], kept) : NULL);
    }
    commands->as_built_list = tr_path(folder, "as-built");
    return ok && tr_write_words(commands->as_built_list, &commands->as_built, error);
}

void tr_describe_commands(const struct built_side *side, struct side_program *program)
{
    program->name = "commands";
    program->harness = &side->commands.harness;
    program->executables = &side->commands.lists;
    if (side->commands.lists.count > 1)
        program->linker = (struct linker){link_layout, (void *)side, 0, &side->commands.seconds,
                                          side->commands.as_built_list};
    for (size_t i = side->program_count; i-- > side->benchmark_count;)
        program->facts = side->programs[i].facts ? side->programs[i].facts : program->facts;
}

/* A hard link, unlike a symbolic one, leaves a program its own path. */
bool tr_place_files(const struct strings *list, struct error *error)
{
    for (size_t i = 0; i + 1 < list->count; i += 2)
        if ((unlink(list->items[i]) != 0 && errno != ENOENT) ||
            link(list->items[i + 1], list->items[i]) != 0)
            return TR_FAIL(error, "%s: %s", list->items[i], strerror(errno));
    return true;
}

void tr_built_commands_free(struct built_commands *commands)
{
    tr_place_files(&commands->as_built, NULL);
    tr_strings_free(&commands->harness);
    tr_strings_free(&commands->lists);
    tr_strings_free(&commands->as_built);
    free(commands->as_built_list);
}
