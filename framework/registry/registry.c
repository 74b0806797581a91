/* Keeps declarations, and expands and checks them when asked. */
#include "registry/registry.h"

#include "base/index.h"
#include "base/memory.h"
#include "base/text.h"
#include "os/features.h"

#include <inttypes.h>
#include <string.h>

enum { LONGEST_NAME = 4096 };

struct family {
    struct tare_case description;
    size_t order;
    bool other_release;
};

static struct declaration {
    const char *name;
    void (*describe)(void); /* NULL once called */
} * declarations;
static struct family **families;
static size_t declaration_count, family_count;

void tare_declare(const char *name, void (*describe)(void))
{
    *TR_PUSH(declarations, declaration_count) = (struct declaration){name, describe};
}

void tare_register(const struct tare_case *description)
{
    struct family *family = tr_alloc(1, sizeof *family);
    struct tare_case *copy = &family->description;

    family->other_release = description && description->size != sizeof *copy;
    if (description && !family->other_release)
        *copy = *description;
    family->order = family_count;
    copy->name = tr_copy(copy->name ? copy->name : "");
    copy->file = tr_copy(copy->file ? copy->file : "?");
    copy->compiler = tr_copy(copy->compiler);
    copy->flags = tr_copy(copy->flags);
    copy->baseline = tr_copy(copy->baseline);
    copy->needs = tr_copy(copy->needs);
    copy->tags = tr_copy(copy->tags);
    copy->whole_name = tr_copy(copy->whole_name);
    *TR_PUSH(families, family_count) = family;
}

void tr_registry_clear(void)
{
    while (family_count) {
        struct family *family = families[--family_count];
        const struct tare_case *copy = &family->description;
        const char *texts[] = {copy->name,     copy->file,  copy->compiler, copy->flags,
                               copy->baseline, copy->needs, copy->tags,     copy->whole_name};

        for (size_t i = 0; i < TR_COUNT(texts); i++)
            free((char *)texts[i]);
        free(family);
    }
    declaration_count = 0;
}

static void describe(size_t index)
{
    void (*function)(void) = declarations[index].describe;

    declarations[index].describe = NULL;
    if (function)
        function();
}

static char *row_name(const struct tare_case *family, size_t row)
{
    struct cell cells[TR_MOST_AXES];
    struct text name = {0};
    size_t count = family->whole_name ? 0 : tr_axis_row(family->args, row, cells);

    tr_text_add(&name, family->whole_name ? family->whole_name : family->name);
    for (size_t i = 0; i < count; i++) {
        tr_text_add(&name, "/");
        if (cells[i].name)
            tr_text_addf(&name, "%s=", cells[i].name);
        if (cells[i].text)
            tr_text_add(&name, cells[i].text);
        else
            tr_text_addf(&name, "%" PRId64, cells[i].number);
    }
    return tr_text_take(&name);
}

static bool could_hold(const char *family, const char *name)
{
    size_t at = 0;

    while (family[at] && family[at] == name[at])
        at++;
    return !family[at] && (!name[at] || name[at] == '/');
}

static const struct tare_case *find_described(const char *name, size_t *row)
{
    for (size_t i = 0; i < family_count; i++) {
        const struct tare_case *family = &families[i]->description;
        size_t rows = could_hold(family->name, name) ? tr_axis_rows(family->args) : 0;

        for (size_t tried = 0; tried < rows; tried++) {
            size_t guess = (*row + tried) % rows;
            TR_AUTOFREE char *candidate = row_name(family, guess);

            if (tr_same(candidate, name)) {
                *row = guess;
                return family;
            }
        }
    }
    return NULL;
}

const struct tare_case *tr_registry_find(const char *name, size_t *row)
{
    for (size_t i = 0; i < declaration_count; i++)
        if (declarations[i].name && could_hold(declarations[i].name, name))
            describe(i);

    const struct tare_case *family = find_described(name, row);

    for (size_t i = 0; !family && i < declaration_count; i++)
        if (!declarations[i].name)
            describe(i);
    return family ? family : find_described(name, row);
}

char *tr_listed_baseline(const struct listed_case *listed)
{
    const struct tare_case *family = listed->family;

    if (!family->baseline)
        return NULL;
    return tr_format("%s%s", family->baseline, listed->name + strlen(family->name));
}

/* Constructors run in an order that the linker picks, and LTO reverses. */
static int by_place(const void *first, const void *second)
{
    const struct family *a = *(struct family *const *)first, *b = *(struct family *const *)second;
    int files = strcmp(a->description.file, b->description.file);

    if (files)
        return files;
    if (a->description.line != b->description.line)
        return a->description.line < b->description.line ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

/* Puts the declaration's place in front of the error. */
static bool blame(const struct tare_case *family, struct error *error)
{
    return TR_FAIL(error, "%s:%zu: %.200s: %s", family->file, family->line, family->name,
                   error->text);
}

static bool check_family(const struct tare_case *family, struct error *error)
{
    struct cell cells[TR_MOST_AXES];
    size_t threads = 0, fits = 0;

    if (!*family->name || !family->body)
        return TR_FAIL(error, "a case needs a name and a body");
    if (family->whole_name &&
        (tr_axis_rows(family->args) > 1 || !could_hold(family->name, family->whole_name)))
        return TR_FAIL(error, ".whole_name is for one row of arguments, and starts with the "
                              "case's name and a /");
    if (!(family->time >= 0 && family->time < 1e9))
        return TR_FAIL(error, ".time is a number of seconds above 0, such as 0.5");
    if (family->iterations > TR_MOST_ITERATIONS)
        return TR_FAIL(error, ".iterations is a count from 1 to %" PRIu64, TR_MOST_ITERATIONS);
    if (family->once && !family->iterations)
        return TR_FAIL(error, ".once needs .iterations, such as 1");
    if (tr_axis_fault(family->args))
        return TR_FAIL(error, "%s", tr_axis_fault(family->args));
    for (size_t i = tr_axis_row(family->args, 0, cells); i-- > 0;) {
        threads += cells[i].threads;
        fits += cells[i].fit;
    }
    if (threads > 1 || fits > 1)
        return TR_FAIL(error, "a case can have one axis of threads, and one to fit");
    return tr_features_known(family->needs, error);
}

static bool check_baseline(const struct listed_case *cases, size_t count, const struct index *names,
                           size_t variant, struct error *error)
{
    const char *wanted = cases[variant].family->baseline;
    TR_AUTOFREE char *name = tr_listed_baseline(&cases[variant]);
    size_t found = tr_index_find(names, name);
    bool ok = found != TR_ABSENT && !cases[found].family->baseline;

    if (found == TR_ABSENT) {
        TR_AUTOFREE const char **known = tr_alloc(count + 1, sizeof *known);

        for (size_t i = 0; i < count; i++)
            known[i] = cases[i].family->baseline ? "" : cases[i].family->name;

        const char *nearest = tr_nearest(wanted, known);

        if (tr_same(nearest, wanted))
            tr_error_set(error, "its baseline has no case '%s'\n  give both the same .args", name);
        else if (nearest && *nearest)
            tr_error_set(error, "unknown baseline '%s': did you mean '%s'?", wanted, nearest);
        else
            tr_error_set(error, "unknown baseline '%s'", wanted);
    } else if (!ok) {
        tr_error_set(error, "its baseline '%s' is itself a variant\n  name the reference", wanted);
    }
    return ok || blame(cases[variant].family, error);
}

static bool check_names(const struct listed_case *cases, size_t count, struct error *error)
{
    TR_AUTO(index) names = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++) {
        const struct tare_case *family = cases[i].family;
        size_t twin = tr_index_add(&names, cases[i].name, i);

        if (twin != TR_ABSENT)
            ok = TR_FAIL(error, "two cases are named '%s': at %s:%zu and at %s:%zu", cases[i].name,
                         cases[twin].family->file, cases[twin].family->line, family->file,
                         family->line);
        else if (strlen(cases[i].name) > LONGEST_NAME)
            ok = TR_FAIL(error, "its name is over the limit of %d bytes", LONGEST_NAME) ||
                 blame(family, error);
    }
    for (size_t i = 0; ok && i < count; i++)
        ok = !cases[i].family->baseline || check_baseline(cases, count, &names, i, error);
    return ok;
}

bool tr_registry_list(struct listed_case **cases, size_t *count, struct error *error)
{
    *cases = NULL;
    *count = 0;
    for (size_t i = 0; i < declaration_count; i++)
        describe(i);
    if (family_count)
        qsort(families, family_count, sizeof(struct family *), by_place);
    for (size_t i = 0; i < family_count; i++) {
        const struct tare_case *family = &families[i]->description;
        size_t rows = tr_axis_rows(family->args);

        if (families[i]->other_release)
            return TR_FAIL(error, TR_OTHER_RELEASE);
        if (!check_family(family, error))
            return blame(family, error);
        if (*count + rows > TR_MOST_CASES)
            return TR_FAIL(error, "the suite has more than the limit of %d cases", TR_MOST_CASES);
        for (size_t row = 0; row < rows; row++)
            *TR_PUSH(*cases, *count) = (struct listed_case){family, row, row_name(family, row)};
    }
    return check_names(*cases, *count, error);
}

void tr_listed_free(struct listed_case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(cases[i].name);
    free(cases);
}
