/* Optimisation barriers, which keep the compiler from removing or hoisting the measured work.
 *
 * tare_clobber() completes every store to memory that other code could see, and makes the compiler
 * forget what that memory holds.
 *
 * TARE_KEEP(x) does that too, and makes the compiler produce x: any expression, evaluated once.
 * If x is a variable and not const, the compiler also forgets its value, so pass it the inputs as
 * well as the result. Scalars stay in their registers, and larger objects are not copied. */
#ifndef TARE_BARRIER_H
#define TARE_BARRIER_H

#include "base.h"

#define TARE_INLINE_ static inline __attribute__((always_inline, unused))

TARE_INLINE_ void tare_clobber(void)
{
    __asm__ __volatile__("" : : : "memory");
}

/* One exact constraint for each class of value: given a choice, clang goes through memory. */
#if defined(__SSE2__)
#define TARE_FLOAT_REGISTER_ "+x"
#elif defined(__aarch64__)
#define TARE_FLOAT_REGISTER_ "+w"
#else
#define TARE_FLOAT_REGISTER_ "+m"
#endif

/* __builtin_classify_type gives 1 to 5 for integers and pointers, 8 for floats, 12 and 13 for
 * structs and unions. */
#define TARE_IS_WORD_(class, size) ((class) >= 1 && (class) <= 5 && (size) <= sizeof(void *))
#define TARE_IS_FLOAT_(class, size) ((class) == 8 && ((size) == 4 || (size) == 8))

/* Neither language can ask whether an expression is a variable, so its spelling is asked: a name,
 * perhaps with members or in brackets. Any other scalar is first given a variable of its own. */
#define TARE_SPELL_(...) #__VA_ARGS__
#define TARE_FOLD_(value) (__builtin_constant_p(value) ? (value) : 0)
#define TARE_LACKS_(text, c) TARE_FOLD_(__builtin_strchr(text, c) == TARE_NULL_)
#define TARE_NO_CALL_(t) (TARE_LACKS_(&(t)[1], '(') && TARE_LACKS_(t, '?') && TARE_LACKS_(t, '='))
#define TARE_IS_NAME_(t)                                                                           \
    (TARE_NO_CALL_(t) && (TARE_LACKS_(t, '(') || !TARE_LACKS_(&(t)[sizeof(t) - 2], ')')) &&        \
     TARE_LACKS_(t, '+') && TARE_LACKS_(t, '-') && TARE_LACKS_(t, '*') && TARE_LACKS_(t, '/') &&   \
     TARE_LACKS_(t, '%') && TARE_LACKS_(t, '&') && TARE_LACKS_(t, '|') && TARE_LACKS_(t, '^') &&   \
     TARE_LACKS_(t, '~') && TARE_LACKS_(t, '!') && TARE_LACKS_(t, '<') && TARE_LACKS_(t, '>') &&   \
     TARE_LACKS_(t, ',') && TARE_LACKS_(t, '['))

#ifdef __cplusplus

extern "C++" {
template <typename tare_T> TARE_INLINE_ void tare_keep_(const volatile tare_T &object, long)
{
    __asm__ __volatile__("" : : "r"(&object) : "memory");
}
template <bool> struct tare_when_ {
};
template <> struct tare_when_<true> {
    typedef int type;
};
template <typename tare_T> struct tare_is_ {
    static const bool enumeration = __is_enum(tare_T);
    static const bool record = __is_class(tare_T) || __is_union(tare_T);
};
template <typename tare_T, bool = tare_is_<tare_T>::enumeration> struct tare_class_ {
    enum { word = 0, real = 0 };
};
template <typename tare_T> struct tare_class_<tare_T, true> {
    enum { word = sizeof(tare_T) <= sizeof(void *), real = 0 };
};
template <typename tare_T> struct tare_class_<const tare_T, true> : tare_class_<void> {
};
template <typename tare_T> struct tare_class_<tare_T *, false> {
    enum { word = 1, real = 0 };
};
#define TARE_CLASS_(type, is_word)                                                                 \
    template <> struct tare_class_<type> {                                                         \
        enum { word = (is_word) && sizeof(type) <= sizeof(void *), real = !(is_word) };            \
    }
TARE_CLASS_(bool, 1);
TARE_CLASS_(char, 1);
TARE_CLASS_(signed char, 1);
TARE_CLASS_(unsigned char, 1);
TARE_CLASS_(wchar_t, 1);
#ifdef __cpp_char8_t
TARE_CLASS_(char8_t, 1);
#endif
TARE_CLASS_(char16_t, 1);
TARE_CLASS_(char32_t, 1);
TARE_CLASS_(short, 1);
TARE_CLASS_(unsigned short, 1);
TARE_CLASS_(int, 1);
TARE_CLASS_(unsigned, 1);
TARE_CLASS_(long, 1);
TARE_CLASS_(unsigned long, 1);
TARE_CLASS_(long long, 1);
TARE_CLASS_(unsigned long long, 1);
TARE_CLASS_(float, 0);
TARE_CLASS_(double, 0);
template <typename tare_T>
TARE_INLINE_ void tare_keep_(tare_T &word,
                             typename tare_when_<tare_class_<tare_T>::word != 0>::type)
{
    __asm__ __volatile__("" : "+r"(word) : : "memory");
}
template <typename tare_T>
TARE_INLINE_ void tare_keep_(tare_T &real,
                             typename tare_when_<tare_class_<tare_T>::real != 0>::type)
{
    __asm__ __volatile__("" : TARE_FLOAT_REGISTER_(real) : : "memory");
}
template <typename tare_T, bool tare_plain = true> struct tare_bare_ {
    typedef tare_T type;
    static const bool changeable = tare_plain;
};
template <typename tare_T> struct tare_bare_<const tare_T> : tare_bare_<tare_T, false> {
};
template <typename tare_T> struct tare_bare_<volatile tare_T> : tare_bare_<tare_T, false> {
};
template <typename tare_T> struct tare_bare_<const volatile tare_T> : tare_bare_<tare_T, false> {
};
template <typename tare_T, bool tare_plain>
struct tare_bare_<tare_T *__restrict, tare_plain> : tare_bare_<tare_T *, tare_plain> {
};
template <typename tare_T> tare_T &tare_some_();
template <typename tare_T> TARE_INLINE_ void tare_keep_either_(tare_T &whole, bool, long)
{
    tare_keep_(whole, 0);
}
/* A scalar is no class, and can be assigned, as an array or a function can't. A fixed part of a
 * known object may be in a register, out of the clobber's reach, so it counts as a variable. */
template <typename tare_T, typename tare_U = typename tare_bare_<tare_T>::type,
          typename = typename tare_when_<!tare_is_<tare_U>::record>::type,
          typename = decltype(tare_some_<tare_U>() = tare_some_<tare_U>())>
TARE_INLINE_ void tare_keep_either_(tare_T &scalar, bool named, int)
{
    if (tare_bare_<tare_T>::changeable &&
        (named || __builtin_object_size(const_cast<tare_U *>(&scalar), 2) != 0)) {
        tare_keep_(scalar, 0);
    } else {
        tare_U copy = scalar;

        tare_keep_(copy, 0);
    }
}
/* Inside, a temporary has a name, and so can take the same ways as a variable. */
template <typename tare_T> TARE_INLINE_ void tare_keep_any_(bool named, tare_T &&value)
{
    tare_keep_either_(value, named, 0);
}
}
#define TARE_KEEP(...) tare_keep_any_(TARE_IS_NAME_(TARE_SPELL_(__VA_ARGS__)), __VA_ARGS__)

#else

#define TARE_IS_NUMBER_(x) (__builtin_classify_type(x) == 1 || __builtin_classify_type(x) == 8)
/* Only a constant times zero is a null pointer, which takes the other branch's type. */
#define TARE_IS_CONSTANT_(x)                                                                       \
    (TARE_IS_NUMBER_(x) &&                                                                         \
     _Generic(1 ? (void *)((long)__builtin_choose_expr(TARE_IS_NUMBER_(x), x, 0) * 0) : (int *)0,  \
              int * : 1, default : 0))
/* An array or a function decays to another type, and a function's can't be made const. */
#define TARE_KEEPS_TYPE_(x) __builtin_types_compatible_p(__typeof__(x), __typeof__((void)0, (x)))
#define TARE_TYPE_(x) __typeof__(__builtin_choose_expr(TARE_KEEPS_TYPE_(x), x, 0))
#define TARE_IS_CHANGEABLE_(x)                                                                     \
    (!TARE_IS_CONSTANT_(x) && TARE_KEEPS_TYPE_(x) &&                                               \
     !__builtin_types_compatible_p(__typeof__(x) *, TARE_TYPE_(x) const *))
#define TARE_OBJECT_(wanted, x, otherwise)                                                         \
    __builtin_choose_expr(wanted, __builtin_choose_expr(tare_own_, (x), tare_copy_), otherwise)

#define TARE_KEEP(...) TARE_KEEP_((__VA_ARGS__), TARE_SPELL_(__VA_ARGS__))
#define TARE_KEEP_(x, text)                                                                        \
    __extension__({                                                                                \
        enum {                                                                                     \
            tare_class_ = __builtin_classify_type(x),                                              \
            tare_own_ = tare_class_ == 12 || tare_class_ == 13                                     \
                            ? TARE_NO_CALL_(text)                                                  \
                            : TARE_IS_NAME_(text) && TARE_IS_CHANGEABLE_(x),                       \
            tare_word_ = TARE_IS_WORD_(tare_class_, sizeof(__typeof__((void)0, (x)))),             \
            tare_real_ = TARE_IS_FLOAT_(tare_class_, sizeof(__typeof__((void)0, (x)))),            \
            tare_other_ = !tare_word_ && !tare_real_                                               \
        };                                                                                         \
        __attribute__((unused)) __typeof__((void)0,                                                \
                                           __builtin_choose_expr(tare_own_, 0, (x))) tare_copy_ =  \
            __builtin_choose_expr(tare_own_, 0, (x));                                              \
        __attribute__((unused)) int tare_no_word_ = 0;                                             \
        __attribute__((unused)) float tare_no_real_ = 0;                                           \
        __builtin_choose_expr(tare_word_, ({                                                       \
                                  __asm__ __volatile__(                                            \
                                      ""                                                           \
                                      : "+r"(TARE_OBJECT_(tare_word_, x, tare_no_word_))           \
                                      :                                                            \
                                      : "memory");                                                 \
                              }),                                                                  \
                              (void)0);                                                            \
        __builtin_choose_expr(tare_real_, ({                                                       \
                                  __asm__ __volatile__(""                                          \
                                                       : TARE_FLOAT_REGISTER_(TARE_OBJECT_(        \
                                                           tare_real_, x, tare_no_real_))          \
                                                       :                                           \
                                                       : "memory");                                \
                              }),                                                                  \
                              (void)0);                                                            \
        __builtin_choose_expr(tare_other_, ({                                                      \
                                  __asm__ __volatile__(                                            \
                                      ""                                                           \
                                      :                                                            \
                                      : "r"(&TARE_OBJECT_(tare_other_, x, tare_no_word_))          \
                                      : "memory");                                                 \
                              }),                                                                  \
                              (void)0);                                                            \
    })

#endif

#endif
