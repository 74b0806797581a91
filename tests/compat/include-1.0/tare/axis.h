/* Datasets: the axes that turn one declaration into many cases, such as gemm/m=64/n=128.
 *
 * An axis copies its values and lives until the program ends, so cases may share one. Building one
 * never fails: a fault, such as an empty axis, is reported by tare_main before anything runs.
 * A NULL name leaves "name=" out of the cases' names. */
#ifndef TARE_AXIS_H
#define TARE_AXIS_H

#include "base.h"

typedef struct tare_axis tare_axis;

/* The values listed. TARE_THREADS also runs the body on that many threads. */
#define TARE_ARGS(...) TARE_INTS(TARE_NULL_, __VA_ARGS__)
#define TARE_INTS(name, ...) tare_axis_ints(name, TARE_LIST_(int64_t, __VA_ARGS__))
#define TARE_STRINGS(name, ...) tare_axis_strings(name, TARE_LIST_(const char *, __VA_ARGS__))
#define TARE_THREADS(...) tare_axis_threads(TARE_INTS("threads", __VA_ARGS__))

/* From first for as long as last is not passed, adding `step` or multiplying by `factor`. */
#define TARE_RANGE(name, first, last, step) tare_axis_range(name, first, last, step)
#define TARE_POWERS(name, first, last, factor) tare_axis_powers(name, first, last, factor)

/* The files in a folder, by name. Hidden files and folders are left out. */
#define TARE_FILES(name, folder) tare_axis_files(name, folder)

/* Every combination, with the last axis changing fastest; or equally long axes side by side. */
#define TARE_PRODUCT(...) tare_axis_product(TARE_LIST_(const tare_axis *, __VA_ARGS__))
#define TARE_ZIP(...) tare_axis_zip(TARE_LIST_(const tare_axis *, __VA_ARGS__))

/* Marks an axis of positive integers as the problem's size, to fit the time's growth against. */
#define TARE_FIT(axis) tare_axis_fit(axis)

/* The same as functions, for values known only at run time. */
TARE_API const tare_axis *tare_axis_ints(const char *name, const int64_t *values, size_t count);
TARE_API const tare_axis *tare_axis_strings(const char *name, const char *const *values,
                                            size_t count);
TARE_API const tare_axis *tare_axis_range(const char *name, int64_t first, int64_t last,
                                          int64_t step);
TARE_API const tare_axis *tare_axis_powers(const char *name, int64_t first, int64_t last,
                                           int64_t factor);
TARE_API const tare_axis *tare_axis_files(const char *name, const char *folder);
TARE_API const tare_axis *tare_axis_product(const tare_axis *const *axes, size_t count);
TARE_API const tare_axis *tare_axis_zip(const tare_axis *const *axes, size_t count);
TARE_API const tare_axis *tare_axis_threads(const tare_axis *counts);
TARE_API const tare_axis *tare_axis_fit(const tare_axis *sizes);

/* Expands to a pointer and a count. The leading dummy lets an empty list reach its error. */
#ifdef __cplusplus
extern "C++" {
template <typename tare_T, size_t tare_N> struct tare_list_ {
    static constexpr size_t count = tare_N;
    tare_T values[tare_N + 1];
    const tare_T *first() const
    {
        return values + 1;
    }
};
template <typename tare_T, typename... tare_A>
tare_list_<tare_T, sizeof...(tare_A)> tare_make_list_(tare_A... values)
{
    return {{tare_T(), static_cast<tare_T>(values)...}};
}
}
#define TARE_LIST_(type, ...)                                                                      \
    tare_make_list_<type>(__VA_ARGS__).first(), decltype(tare_make_list_<type>(__VA_ARGS__))::count
#else
#define TARE_LIST_(type, ...)                                                                      \
    (type[]){0, __VA_ARGS__} + 1, sizeof((type[]){0, __VA_ARGS__}) / sizeof(type) - 1
#endif

#endif
