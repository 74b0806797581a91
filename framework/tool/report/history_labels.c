/* Names each run of a history, by its commit or else its file, so that no two are alike. */
#include "tool/report/history.h"

#include "base/memory.h"
#include "os/files.h"

#include <string.h>

enum { SHORT_HASH = 7 };

const char *tr_run_commit(const struct history_run *run)
{
    const char *commit = tr_json_text(run->context, "commit");

    return commit && *commit ? commit : NULL;
}

/* Google Benchmark's context has only texts. */
bool tr_run_is_dirty(const struct history_run *run)
{
    return tr_json_flag(run->context, "dirty") ||
           tr_same(tr_json_text(run->context, "dirty"), "true");
}

static bool is_hash(const char *commit)
{
    return strlen(commit) >= SHORT_HASH && !commit[strspn(commit, "0123456789abcdef")];
}

bool tr_same_commit(const struct history_run *a, const struct history_run *b)
{
    const char *x = tr_run_commit(a), *y = tr_run_commit(b);

    return x && y &&
           (tr_same(x, y) ||
            (is_hash(x) && is_hash(y) && (tr_starts_with(x, y) || tr_starts_with(y, x))));
}

static size_t common_start(const char *a, const char *b)
{
    size_t length = 0;

    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

static char *commit_label(const struct history *history, const struct history_run *run)
{
    const char *commit = tr_run_commit(run);
    size_t length = is_hash(commit) ? SHORT_HASH : strlen(commit);

    for (size_t i = 0; i < history->run_count; i++) {
        const char *other = tr_run_commit(&history->runs[i]);
        size_t shared = other ? common_start(commit, other) : 0;

        if (shared >= length && !tr_same_commit(run, &history->runs[i]))
            length = shared + 1;
    }
    return tr_format("%.*s%s", (int)length, commit, tr_run_is_dirty(run) ? "-dirty" : "");
}

/* Of files with one name, what lies between the folders that all their paths start and end with. */
static char *file_label(const struct history *history, const struct history_run *run)
{
    const char *path = run->path, *base = tr_base_name(path);
    size_t length = strlen(path), start = (size_t)(base - path), end = 0;

    for (size_t i = 0; i < history->run_count; i++) {
        const char *other = history->runs[i].path;

        if (tr_same(other, path) || !tr_same(tr_base_name(other), base))
            continue;

        size_t shared = common_start(path, other), mine = length, theirs = strlen(other);

        for (; mine && theirs && path[mine - 1] == other[theirs - 1]; theirs--)
            mine--;
        start = shared < start ? shared : start;
        end = mine > end ? mine : end;
    }
    while (start && path[start - 1] != '/')
        start--;
    end = end > start ? end + strcspn(path + end, "/") : length;
    if (end > start + strlen(".json") && tr_same(path + end - strlen(".json"), ".json"))
        end -= strlen(".json");
    return tr_copy_bytes(path + start, end - start);
}

void tr_history_label_runs(struct history *history)
{
    TR_AUTOFREE size_t *numbers = tr_alloc(history->run_count, sizeof *numbers);
    TR_AUTOFREE size_t *counts =
        tr_alloc(history->run_count, sizeof *counts); /* at each label's first run */
    TR_AUTO(index) firsts = {0};

    for (size_t i = 0; i < history->run_count; i++) {
        struct history_run *run = &history->runs[i];

        run->label = tr_run_commit(run) ? commit_label(history, run) : file_label(history, run);

        size_t first = tr_index_add(&firsts, run->label, i);

        numbers[i] = ++counts[first == TR_ABSENT ? i : first];
    }
    for (size_t i = 0; i < history->run_count; i++) {
        char *label = history->runs[i].label;

        if (numbers[i] > 1 || counts[i] > 1) {
            history->runs[i].label = tr_format("%s#%zu", label, numbers[i]);
            free(label);
        }
    }
}
