/* Builds axes. A combination keeps its parts, so a worker finds its row by arithmetic. */
#include "registry/axis.h"

#include "base/memory.h"
#include "os/files.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

struct tare_axis {
    struct tare_axis *older; /* keeps every axis reachable, for leak checkers */
    char *fault;
    size_t rows, columns;

    /* Values: numbers, or texts, or else first + row * step. */
    char *name, *folder;
    int64_t *numbers, first, step;
    struct strings texts;

    /* Or other axes. */
    const tare_axis **parts;
    size_t part_count;
    bool zip, threads, fit;
};

static tare_axis *new_axis(const char *name)
{
    static tare_axis *newest;
    tare_axis *axis = tr_alloc(1, sizeof *axis);

    axis->older = newest;
    axis->name = tr_copy(name && *name ? name : NULL);
    axis->columns = 1;
    newest = axis;
    return axis;
}

TARE_PRINTF_(2, 3) static const tare_axis *faulty(tare_axis *axis, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    axis->fault = tr_vformat(format, args);
    va_end(args);
    axis->rows = 0;
    return axis;
}

static const tare_axis *with_rows(tare_axis *axis, uint64_t rows)
{
    if (rows == 0 && axis->name)
        return faulty(axis, "the axis '%s' is empty", axis->name);
    if (rows == 0)
        return faulty(axis, "an axis is empty");
    if (rows > TR_MOST_CASES)
        return faulty(axis, "its arguments make more than the limit of %d cases", TR_MOST_CASES);
    axis->rows = (size_t)rows;
    return axis;
}

const tare_axis *tare_axis_ints(const char *name, const int64_t *values, size_t count)
{
    tare_axis *axis = new_axis(name);

    if (with_rows(axis, values ? count : 0)->fault || !values)
        return axis;
    axis->numbers = memcpy(tr_alloc(count, sizeof *values), values, count * sizeof *values);
    return axis;
}

const tare_axis *tare_axis_strings(const char *name, const char *const *values, size_t count)
{
    tare_axis *axis = new_axis(name);

    if (with_rows(axis, values ? count : 0)->fault || !values)
        return axis;
    for (size_t i = 0; i < count; i++) {
        if (!values[i])
            return faulty(axis, "string %zu of an axis is NULL", i);
        tr_strings_add(&axis->texts, values[i]);
    }
    return axis;
}

const tare_axis *tare_axis_range(const char *name, int64_t first, int64_t last, int64_t step)
{
    tare_axis *axis = new_axis(name);

    if (step == 0)
        return faulty(axis, "a range's step is 0");
    if (step > 0 ? last < first : last > first)
        return with_rows(axis, 0);

    /* Unsigned, since the span may not fit in 63 bits. */
    uint64_t steps = step > 0 ? ((uint64_t)last - (uint64_t)first) / (uint64_t)step
                              : ((uint64_t)first - (uint64_t)last) / (0 - (uint64_t)step);

    axis->first = first;
    axis->step = step;
    return with_rows(axis, steps + (steps < UINT64_MAX));
}

const tare_axis *tare_axis_powers(const char *name, int64_t first, int64_t last, int64_t factor)
{
    int64_t values[64];
    size_t count = 0;

    if (first < 1 || factor < 2)
        return faulty(new_axis(name),
                      "powers need a first value of 1 or more and a factor of 2 or "
                      "more, not %" PRId64 " and %" PRId64,
                      first, factor);
    while (first <= last) {
        values[count++] = first;
        if (__builtin_mul_overflow(first, factor, &first))
            break;
    }
    return tare_axis_ints(name, values, count);
}

const tare_axis *tare_axis_files(const char *name, const char *folder)
{
    tare_axis *axis = new_axis(name);

    if (!folder)
        return faulty(axis, "the corpus folder is NULL");

    TR_AUTO(strings) names = {0};
    struct stat info;

    if (!tr_list_folder(folder, &names))
        return faulty(axis, "can't read the corpus folder '%s': %s%s", folder, strerror(errno),
                      *folder == '/' ? "" : "\n  a relative path starts at the working directory");
    for (size_t i = 0; i < names.count; i++) {
        TR_AUTOFREE char *path = tr_path(folder, names.items[i]);

        if (names.items[i][0] != '.' && stat(path, &info) == 0 && S_ISREG(info.st_mode))
            tr_strings_add(&axis->texts, names.items[i]);
    }
    if (axis->texts.count == 0)
        return faulty(axis, "the corpus folder '%s' has no files", folder);
    axis->folder = tr_copy(folder);
    return with_rows(axis, axis->texts.count);
}

static const tare_axis *combine(tare_axis *axis, const tare_axis *const *parts, size_t count)
{
    uint64_t rows = parts && count;

    axis->columns = 0;
    for (size_t i = 0; parts && i < count && rows <= TR_MOST_CASES; i++) {
        if (!parts[i] || parts[i]->fault)
            return faulty(axis, "%s", parts[i] ? parts[i]->fault : "an axis is NULL");
        if (axis->zip && parts[i]->rows != parts[0]->rows)
            return faulty(axis, "zipped axes must be equally long, but have %zu and %zu values",
                          parts[0]->rows, parts[i]->rows);
        rows = axis->zip ? parts[i]->rows : rows * parts[i]->rows;
        axis->columns += parts[i]->columns;
        *TR_PUSH(axis->parts, axis->part_count) = parts[i];
    }
    if (axis->columns > TR_MOST_AXES)
        return faulty(axis, "it has more than the limit of %d axes", TR_MOST_AXES);
    return with_rows(axis, rows);
}

const tare_axis *tare_axis_product(const tare_axis *const *axes, size_t count)
{
    return combine(new_axis(NULL), axes, count);
}

const tare_axis *tare_axis_zip(const tare_axis *const *axes, size_t count)
{
    tare_axis *axis = new_axis(NULL);

    axis->zip = true;
    return combine(axis, axes, count);
}

/* Wraps one axis of integers, all from 1 to `most`. */
static const tare_axis *wrap(tare_axis *axis, const tare_axis *inner, int64_t most,
                             const char *what)
{
    struct cell cells[TR_MOST_AXES] = {{0}};

    if (combine(axis, &inner, 1)->fault)
        return axis;
    for (size_t row = 0; row < axis->rows; row++) {
        if (tr_axis_row(inner, row, cells) != 1 || cells[0].text)
            return faulty(axis, "%s must be one axis of integers", what);
        if (cells[0].number < 1 || cells[0].number > most)
            return faulty(axis, "%s must be from 1 to %" PRId64 ", not %" PRId64, what, most,
                          cells[0].number);
    }
    return axis;
}

const tare_axis *tare_axis_threads(const tare_axis *counts)
{
    tare_axis *axis = new_axis(NULL);

    axis->threads = true;
    return wrap(axis, counts, TR_MOST_THREADS, "thread counts");
}

const tare_axis *tare_axis_fit(const tare_axis *sizes)
{
    tare_axis *axis = new_axis(NULL);

    axis->fit = true;
    if (!wrap(axis, sizes, INT64_MAX, "the sizes to fit")->fault && axis->rows < 3)
        return faulty(axis, "a fit needs 3 or more sizes, not %zu", axis->rows);
    return axis;
}

const char *tr_axis_fault(const tare_axis *axis)
{
    return axis ? axis->fault : NULL;
}

size_t tr_axis_rows(const tare_axis *axis)
{
    return axis ? axis->rows : 1;
}

size_t tr_axis_row(const tare_axis *axis, size_t row, struct cell *cells)
{
    if (!axis)
        return 0;
    if (!axis->parts) {
        cells[0] = (struct cell){.name = axis->name, .folder = axis->folder};
        if (axis->texts.count)
            cells[0].text = axis->texts.items[row];
        else if (axis->numbers)
            cells[0].number = axis->numbers[row];
        else
            cells[0].number = (int64_t)((uint64_t)axis->first + row * (uint64_t)axis->step);
        return 1;
    }

    size_t column = axis->columns;

    for (size_t i = axis->part_count; i-- > 0;) {
        const tare_axis *part = axis->parts[i];

        column -= part->columns;
        tr_axis_row(part, row % part->rows, cells + column);
        row /= axis->zip ? 1 : part->rows;
    }
    if (axis->threads)
        cells[0].threads = true;
    if (axis->fit)
        cells[0].fit = true;
    return axis->columns;
}
