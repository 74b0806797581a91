/* Stamps a program's executables and libraries, and checks them for each worker. */
#include "runner/identity.h"

#include "base/memory.h"
#include "os/code.h"
#include "os/interrupt.h"
#include "os/stamp.h"
#include "runner/program.h"

void tr_identity_begin(struct program *program)
{
    const struct strings *paths = program->executables;
    struct identity *identity = &program->identity;

    identity->since = tr_file_time();
    free(identity->executables);
    identity->executables = tr_alloc(paths->count, sizeof *identity->executables);
    for (size_t i = 0; i < paths->count && !program->linker.link; i++)
        identity->executables[i] = tr_stamp(paths->items[i]).digest;
}

/* Code that was written during the run is the program's own output, as a compiler's is. */
void tr_identity_learn(struct program *program, pid_t process)
{
    struct identity *identity = &program->identity;
    TR_AUTO(strings) files = {0};

    if (process)
        tr_code_files(process, &files);
    for (size_t i = 0; i < files.count; i++) {
        if (tr_strings_has(&identity->loaded, files.items[i]))
            continue;

        struct stamp stamp = tr_stamp(files.items[i]);
        size_t count = identity->loaded.count;

        if (!stamp.digest)
            continue;
        *TR_PUSH(identity->digests, count) =
            stamp.written < identity->since || stamp.written > tr_file_time() + 1 ? stamp.digest
                                                                                  : 0;
        tr_strings_add(&identity->loaded, files.items[i]);
    }
}

void tr_identity_add(struct program *program, const char *path)
{
    struct identity *identity = &program->identity;
    size_t count = identity->loaded.count;

    tr_strings_add_once(&identity->loaded, path);
    if (identity->loaded.count > count)
        *TR_PUSH(identity->digests, count) = 0;
}

static void check(const char *path, uint64_t digest)
{
    if (digest && tr_stamp(path).digest != digest)
        tr_abandon_run("%s changed during the run, which would mix two builds\n"
                       "  let the build finish, and run again",
                       path);
}

void tr_identity_check(const struct program *program, size_t layout)
{
    const struct strings *paths = program->executables;
    const struct identity *identity = &program->identity;

    if (paths->count)
        check(paths->items[layout % paths->count], identity->executables[layout % paths->count]);
    for (size_t i = 0; i < identity->loaded.count; i++)
        check(identity->loaded.items[i], identity->digests[i]);
}

void tr_identity_free(struct identity *identity)
{
    free(identity->executables);
    free(identity->digests);
    tr_strings_free(&identity->loaded);
}
