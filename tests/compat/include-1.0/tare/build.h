/* Records how the file that declares a case was compiled, as far as the preprocessor can tell.
 * It can't tell -O2 from -O3: define TARE_BUILD_FLAGS as a string to record the rest. */
#ifndef TARE_BUILD_H
#define TARE_BUILD_H

#if defined(__clang__)
#define TARE_COMPILER_ "clang " __clang_version__
#else
#define TARE_COMPILER_ "gcc " __VERSION__
#endif

/* Gives `text` if `macro` is defined as 1, and nothing otherwise. */
#define TARE_IF_(macro, text) TARE_IF_VALUE_(macro, text)
#define TARE_IF_VALUE_(value, text) TARE_IF_PICK_(TARE_IF_IS_##value text, "", "")
#define TARE_IF_IS_1 "",
#define TARE_IF_PICK_(...) TARE_IF_SECOND_(__VA_ARGS__)
#define TARE_IF_SECOND_(first, second, ...) second

#if !defined(__OPTIMIZE__)
#define TARE_LEVEL_ "unoptimised"
#elif defined(__OPTIMIZE_SIZE__)
#define TARE_LEVEL_ "optimised-for-size"
#else
#define TARE_LEVEL_ "optimised"
#endif

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define TARE_SANITIZER_ " sanitizer"
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) ||                         \
    __has_feature(memory_sanitizer)
#define TARE_SANITIZER_ " sanitizer"
#endif
#endif
#ifndef TARE_SANITIZER_
#define TARE_SANITIZER_ ""
#endif

#ifdef NDEBUG
#define TARE_NDEBUG_ " NDEBUG"
#else
#define TARE_NDEBUG_ ""
#endif

#ifdef TARE_BUILD_FLAGS
#define TARE_STATED_ " " TARE_BUILD_FLAGS
#else
#define TARE_STATED_ ""
#endif

/* clang-format off */
#define TARE_FLAGS_                                                                                \
    TARE_LEVEL_ TARE_SANITIZER_ TARE_NDEBUG_                                                       \
    TARE_IF_(__FAST_MATH__, " fast-math")                                                          \
    TARE_IF_(__SSE4_2__, " sse4.2")                                                                \
    TARE_IF_(__AVX__, " avx")                                                                      \
    TARE_IF_(__AVX2__, " avx2")                                                                    \
    TARE_IF_(__FMA__, " fma")                                                                      \
    TARE_IF_(__AVX512F__, " avx512f")                                                              \
    TARE_IF_(__ARM_FEATURE_DOTPROD, " dotprod")                                                    \
    TARE_IF_(__ARM_FEATURE_SVE, " sve")                                                            \
    TARE_STATED_
/* clang-format on */

#endif
