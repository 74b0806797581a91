/* The store of objects. An object's key covers its command, the preprocessor's output and every
 * file read. To spare the preprocessor, a note for each command lists those files with their
 * digests, and leads to the key. Builds differ in the name of their folder, which is masked in all
 * that is stored; but not in the preprocessor's output, so an object that holds its build's path
 * serves no other build. */
#include "tool/sides/objects.h"

#include "base/index.h"
#include "base/memory.h"
#include "os/child.h"
#include "os/input.h"
#include "tool/sides/call.h"
#include "tool/sides/tree.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum { MOST_BYTES = 1 << 30, LEAST_BYTES_EACH = 32 << 10, TEXT_LIMIT = 64 << 20 };

/* A note's words: these, and then a path and a digest for each file. */
enum { NOTE_KEY, NOTE_SITE, NOTE_FILES };

static const char mask[] = "<the build's id>";

static char *masked(const struct compile *compile, const char *text)
{
    return tr_replaced(text, tr_base_name(compile->site), mask);
}

static char *unmasked(const struct compile *compile, const char *text)
{
    return tr_replaced(text, mask, tr_base_name(compile->site));
}

static uint64_t fold(const struct compile *compile, uint64_t hash, const char *text)
{
    char *plain = masked(compile, text ? text : "");

    hash = tr_hash_text(hash, plain);
    free(plain);
    return hash;
}

static uint64_t command_digest(const struct compile *compile)
{
    uint64_t hash = TR_HASH_START;

    for (const char *const *word =
             TR_WORDS(compile->tools, compile->folder, compile->compiler, compile->target);
         *word; word++)
        hash = fold(compile, hash, *word);
    for (size_t i = 0; i < compile->words->count; i++)
        hash = fold(compile, hash, compile->words->items[i]);
    /* The build may set these itself. */
    for (const char *const *name = TR_WORDS(
             "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX",
             "CCC_OVERRIDE_OPTIONS", "SDKROOT", "MACOSX_DEPLOYMENT_TARGET", "SOURCE_DATE_EPOCH");
         *name; name++)
        hash = fold(compile, hash, getenv(*name));
    return hash;
}

static bool note_holds(const struct compile *compile, const struct strings *note)
{
    bool holds = note->count > NOTE_FILES &&
                 (!*note->items[NOTE_SITE] || tr_same(note->items[NOTE_SITE], compile->site));

    for (size_t i = NOTE_FILES; holds && i < note->count; i += 2) {
        char *path = unmasked(compile, note->items[i]), *digest = tr_file_digest(path);

        holds = tr_same(digest, note->items[i + 1]);
        free(digest);
        free(path);
    }
    return holds;
}

void tr_add_unlisted(const struct strings *words, struct strings *to)
{
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];

        if (tr_starts_with(word, "-M") || tr_starts_with(word, "-Wp,-M"))
            i += tr_takes_value(word);
        else
            tr_strings_add(to, word);
    }
}

/* Fills the note. False if the source can't be preprocessed, or has the assembler read files. */
static bool preprocess(const struct compile *compile, const char *scratch, struct strings *note)
{
    char *listing = tr_path(scratch, "listing");
    struct strings words = {0}, files = {0};
    struct text code = {0}, rule = {0};
    struct error ignored;

    tr_strings_add(&words, compile->compiler);
    tr_add_unlisted(compile->words, &words);
    tr_strings_add_all(&words, TR_WORDS("-E", "-P", "-MD", "-MF", listing));

    bool ok = tr_child_run(&(struct command){.words = TR_WORDS_OF(words)}, &code) &&
              !strstr(code.data, ".incbin") && !strstr(code.data, ".include ") &&
              !strstr(code.data, ".include\\") && !strstr(code.data, ".include\t") &&
              tr_read_bytes(listing, TEXT_LIMIT, &rule, &ignored);

    if (ok) {
        uint64_t key = tr_hash(command_digest(compile), code.data, code.length);

        tr_rule_files(rule.data, compile->folder, &files);
        tr_named_files(compile->words, compile->folder, &files);
        tr_strings_add_all(
            note,
            TR_WORDS("", strstr(code.data, tr_base_name(compile->site)) ? compile->site : ""));
        for (size_t i = 0; i < files.count; i++) {
            char *path = masked(compile, files.items[i]), *digest = tr_file_digest(files.items[i]);

            tr_strings_add_all(note, TR_WORDS(path, digest));
            key = fold(compile, fold(compile, key, path), digest);
            free(digest);
            free(path);
        }
        free(note->items[NOTE_KEY]);
        note->items[NOTE_KEY] = tr_format("%016" PRIx64, key);
    }
    remove(listing);
    tr_text_free(&rule);
    tr_text_free(&code);
    tr_strings_free(&files);
    tr_strings_free(&words);
    free(listing);
    return ok;
}

/* Copies the object and its rule between the build and a folder of the store. */
static bool transfer(const struct compile *compile, const char *folder, bool storing)
{
    char *object = tr_path(folder, "object"), *rule = tr_path(folder, "rule");
    struct text text = {0};
    struct error ignored;

    if (!storing)
        remove(compile->object);

    bool ok = tr_copy_file(storing ? compile->object : object, storing ? object : compile->object,
                           &ignored);

    if (ok && compile->rule &&
        (ok = tr_read_bytes(storing ? compile->rule : rule, TEXT_LIMIT, &text, &ignored))) {
        char *changed = storing ? masked(compile, text.data) : unmasked(compile, text.data);

        ok = tr_write_file(storing ? rule : compile->rule, changed, 0644, &ignored);
        free(changed);
    }
    tr_text_free(&text);
    free(rule);
    free(object);
    return ok;
}

static bool read_messages(const char *folder, struct text *messages)
{
    char *log = tr_path(folder, "log");
    struct text text = {0};
    struct error ignored;
    bool ok = tr_read_bytes(log, TEXT_LIMIT, &text, &ignored);

    if (ok)
        tr_text_add(messages, text.data);
    tr_text_free(&text);
    free(log);
    return ok;
}

static bool run_compiler(const struct compile *compile, const char *scratch, struct text *messages)
{
    char *log = tr_path(scratch, "log");
    struct strings words = {0};

    tr_strings_add(&words, compile->compiler);
    tr_strings_add_all(&words, TR_WORDS_OF(*compile->words));
    tr_strings_add_all(&words, TR_WORDS("-c", "-o", compile->target));

    bool ok = tr_child_run(&(struct command){.words = TR_WORDS_OF(words), .log = log}, NULL) &&
              read_messages(scratch, messages);

    tr_strings_free(&words);
    free(log);
    return ok;
}

/* A compiler that can't map paths leaves them in places that the preprocessor doesn't see. */
static bool is_true_to_key(const struct compile *compile, const struct strings *note)
{
    return note_holds(compile, note) &&
           (*note->items[NOTE_SITE] ||
            !tr_file_holds(compile->object, tr_base_name(compile->site)));
}

/* A folder enters the store whole, by a rename, and only if no file changed under the compiler. */
static bool make_object(const struct compile *compile, const struct strings *note,
                        const char *scratch, struct text *messages)
{
    char *kept = compile->store && !compile->delegated
                     ? tr_path(compile->store, note->items[NOTE_KEY])
                     : NULL;
    bool ok = kept && utimes(kept, NULL) == 0 && transfer(compile, kept, false) &&
              read_messages(kept, messages);

    if (!ok && (ok = run_compiler(compile, scratch, messages)) && kept &&
        is_true_to_key(compile, note) && transfer(compile, scratch, true)) {
        tr_remove_tree(kept);
        rename(scratch, kept);
    }
    free(kept);
    return ok;
}

bool tr_compile(const struct compile *compile, struct strings *reads, struct text *messages)
{
    char *scratch = tr_format("%s/scratch/%ld", compile->site, (long)getpid());
    char *draft = tr_path(scratch, "note");
    char *path = compile->store ? tr_format("%s/%016" PRIx64 ".note", compile->store,
                                            fold(compile, command_digest(compile), compile->shape))
                                : NULL;
    struct strings note = {0};
    struct error ignored;
    bool ok = tr_make_folder(scratch, &ignored);

    if (path && utimes(path, NULL) == 0)
        tr_read_words(path, &note);
    if (ok && !note_holds(compile, &note)) {
        tr_strings_free(&note);
        ok = preprocess(compile, scratch, &note);
        if (ok && path && tr_write_words(draft, &note, &ignored))
            rename(draft, path);
    }
    ok = ok && make_object(compile, &note, scratch, messages);
    for (size_t i = NOTE_FILES; ok && i < note.count; i += 2) {
        char *file = unmasked(compile, note.items[i]);

        tr_strings_add(reads, file);
        free(file);
    }
    tr_remove_tree(scratch);
    tr_strings_free(&note);
    free(path);
    free(draft);
    free(scratch);
    return ok;
}

void tr_objects_trim(const char *store)
{
    struct strings paths = {0};
    off_t bytes = 0;

    tr_list_by_age(store, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        char *object = tr_path(paths.items[i], "object");
        struct stat status;

        /* The floor limits the number of files too. */
        bytes += stat(object, &status) == 0 && status.st_size > LEAST_BYTES_EACH ? status.st_size
                                                                                 : LEAST_BYTES_EACH;
        if (bytes > MOST_BYTES)
            tr_remove_tree(paths.items[i]);
        free(object);
    }
    tr_strings_free(&paths);
}
