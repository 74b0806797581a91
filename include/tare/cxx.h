/* The workings of BENCHMARK and TARE_ADD in C++: a body may be any callable, and an exception fails
 * its case. Nothing here is for programs to use. */
#ifndef TARE_H
#include "../tare.h" /* which includes this file again, after what it needs */
#elif defined(__cplusplus) && !defined(TARE_CXX_H)
#define TARE_CXX_H

extern "C++" {
#include <exception>
#include <new>
#include <type_traits>

typedef void (*tare_function_)(tare_state *);

/* A misused call leaves by longjmp, so nothing between here and the case may have a destructor. */
static inline __attribute__((unused)) void
tare_guard_(tare_state *tare_own, tare_function_ tare_step, const char *tare_part)
{
#ifdef __cpp_exceptions
    try {
        tare_step(tare_own);
    } catch (const std::exception &tare_thrown) {
        tare_fail(tare_own, "%s threw an exception: %s", tare_part, tare_thrown.what());
    } catch (const char *tare_thrown) {
        tare_fail(tare_own, "%s threw an exception: %s", tare_part, tare_thrown ? tare_thrown : "");
    } catch (...) {
        tare_fail(tare_own, "%s threw something that is not a std::exception, and has no what()",
                  tare_part);
    }
#else
    (void)tare_part;
    tare_step(tare_own);
#endif
}

/* It stands for the body, which is usually inlined here, so it starts a cache line as one does. */
template <typename tare_T> __attribute__((aligned(64))) void tare_call_(tare_state *tare_own)
{
    (void)(*static_cast<tare_T *>(tare_callable_(tare_own)))(tare_own);
}

/* Room that is never freed. Before C++17, `new` doesn't align a captured vector of AVX. */
TARE_INLINE_ void *tare_room_(size_t tare_size, size_t tare_alignment)
{
    char *tare_room = static_cast<char *>(::operator new(tare_size + tare_alignment));

    return tare_room + -reinterpret_cast<uintptr_t>(tare_room) % tare_alignment;
}

/* A function, or a lambda that can become one, is the case's own body, which profiles name. */
struct tare_body_ {
    tare_function_ function;
    void *callable = nullptr;

    /* For what has no type to deduce: the name of a template or of overloads, and NULL. */
    tare_body_(tare_function_ tare_given) : function(tare_given)
    {
    }

    /* NOLINTBEGIN(bugprone-forwarding-reference-overload): a tare_body_ fits neither */
    template <typename tare_A,
              typename tare_when_<std::is_convertible<tare_A, tare_function_>::value>::type = 0>
    tare_body_(tare_A &&tare_given) : function(static_cast<tare_A &&>(tare_given))
    {
    }

    template <typename tare_A,
              typename tare_when_<!std::is_convertible<tare_A, tare_function_>::value>::type = 0,
              typename tare_T = typename std::decay<tare_A>::type,
              typename = decltype(tare_some_<tare_T>()(tare_some_<tare_state *>()))>
    tare_body_(tare_A &&tare_given)
        : function(tare_call_<tare_T>), callable(::new (tare_room_(sizeof(tare_T), alignof(tare_T)))
                                                     tare_T(static_cast<tare_A &&>(tare_given)))
    {
    }
    /* NOLINTEND(bugprone-forwarding-reference-overload) */
};

/* In C++11 a struct with defaults takes no designators, so g++ is told not to miss the rest. */
#if __cplusplus >= 201402L
#define TARE_OPTION_(member) decltype(tare_case::member) member = {}
#define TARE_QUIETLY_(...) __VA_ARGS__
#else
#define TARE_OPTION_(member) decltype(tare_case::member) member
#define TARE_QUIETLY_(...)                                                                         \
    _Pragma("GCC diagnostic push")                                                                 \
        _Pragma("GCC diagnostic ignored \"-Wmissing-field-initializers\"")                         \
            __VA_ARGS__ _Pragma("GCC diagnostic pop")
#endif

struct tare_options_ {
    tare_body_ body;
    TARE_OPTION_(args);
    TARE_OPTION_(setup);
    TARE_OPTION_(teardown);
    TARE_OPTION_(baseline);
    TARE_OPTION_(needs);
    TARE_OPTION_(tags);
    TARE_OPTION_(user);
    TARE_OPTION_(cold);
    TARE_OPTION_(time);
    TARE_OPTION_(iterations);
    TARE_OPTION_(whole_name);
    TARE_OPTION_(once);
};

static_assert(sizeof(tare_options_) + sizeof(tare_case::guard_) ==
                  sizeof(tare_case) - offsetof(tare_case, body),
              "each option of tare_case belongs in tare_options_ and tare_add_");

TARE_INLINE_ void tare_add_(const char *tare_name, const char *tare_file, size_t tare_line,
                            const char *tare_flags, const tare_options_ &tare_given)
{
    tare_case tare_made;

    tare_made.size = sizeof tare_made;
    tare_made.name = tare_name;
    tare_made.file = tare_file;
    tare_made.line = tare_line;
    tare_made.compiler = TARE_COMPILER_;
    tare_made.flags = tare_flags;
    tare_made.body = tare_given.body.function;
    tare_made.args = tare_given.args;
    tare_made.setup = tare_given.setup;
    tare_made.teardown = tare_given.teardown;
    tare_made.baseline = tare_given.baseline;
    tare_made.needs = tare_given.needs;
    tare_made.tags = tare_given.tags;
    tare_made.user = tare_given.user;
    tare_made.cold = tare_given.cold;
    tare_made.time = tare_given.time;
    tare_made.iterations = tare_given.iterations;
    tare_made.whole_name = tare_given.whole_name;
    tare_made.once = tare_given.once;
    tare_made.callable_ = tare_given.body.callable;
    tare_made.guard_ = tare_guard_;
    tare_register(&tare_made);
}
}

/* The compiler, and not the preprocessor, finds where the body ends, so it may hold commas. As one
 * expression, this also keeps temporary strings alive until they have been copied. */
#define TARE_ADD_(text, ...)                                                                       \
    do {                                                                                           \
        TARE_QUIETLY_(__extension__ tare_add_((text), __FILE__, __LINE__, TARE_FLAGS_,             \
                                              tare_options_{.body = __VA_ARGS__});)                \
    } while (0)

#endif
