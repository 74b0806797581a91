/* The macros that register benchmarks. A name is spelled by the macro that the user wrote, or for
 * a fixture by one further in, which decides whether the user's own macros are expanded in it. */
#ifndef TARE_GBENCH_MACROS_H
#define TARE_GBENCH_MACROS_H

#include "family.h"

#define BENCHMARK_HAS_CXX11
#define BENCHMARK_EXPORT
#define BENCHMARK_OVERRIDE override
#define BENCHMARK_NOEXCEPT noexcept
#define BENCHMARK_DEPRECATED_MSG(message) __attribute__((deprecated(message)))
#define BENCHMARK_UNREACHABLE() __builtin_unreachable()
#define BENCHMARK_DISABLE_DEPRECATED_WARNING                                                       \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wdeprecated-declarations\"")
#define BENCHMARK_RESTORE_DEPRECATED_WARNING _Pragma("GCC diagnostic pop")
#ifdef __clang__
#define BENCHMARK_DONT_OPTIMIZE __attribute__((optnone))
#else
#define BENCHMARK_DONT_OPTIMIZE __attribute__((optimize(0)))
#endif

/* Suites build macros of their own from these. */
#define BENCHMARK_PRIVATE_CONCAT(a, b, c) TARE_JOIN_(TARE_JOIN_(a, b), c)
#define BENCHMARK_PRIVATE_NAME(...) TARE_JOIN_(tare_gbench_added_, __COUNTER__)
#define BENCHMARK_PRIVATE_UNIQUE_ID __COUNTER__
#define BENCHMARK_PRIVATE_DECLARE(...)                                                             \
    BENCHMARK_UNUSED static ::benchmark::internal::Benchmark *const BENCHMARK_PRIVATE_NAME()

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types */

#define TARE_GBENCH_ADD_(...)                                                                      \
    BENCHMARK_PRIVATE_DECLARE() =                                                                  \
        (new __VA_ARGS__)->tare_gbench_add_(__FILE__, __LINE__, TARE_FLAGS_)
#define TARE_GBENCH_FUNCTION_(name, ...)                                                           \
    TARE_GBENCH_ADD_(::benchmark::internal::FunctionBenchmark(name, __VA_ARGS__))

#undef BENCHMARK
#define BENCHMARK(...) TARE_GBENCH_FUNCTION_(#__VA_ARGS__, __VA_ARGS__)
#define BENCHMARK_NAMED(body, name) TARE_GBENCH_FUNCTION_(#body "/" #name, body)
#define BENCHMARK_WITH_ARG(body, value) BENCHMARK(body)->Arg(value)
#define BENCHMARK_WITH_ARG2(body, first, second) BENCHMARK(body)->ArgPair(first, second)
#define BENCHMARK_WITH_UNIT(body, unit) BENCHMARK(body)->Unit(unit)
#define BENCHMARK_RANGE(body, ...) BENCHMARK(body)->Range(__VA_ARGS__)
#define BENCHMARK_RANGE2(body, ...) BENCHMARK(body)->RangePair(__VA_ARGS__)

#define BENCHMARK_TEMPLATE(body, ...)                                                              \
    TARE_GBENCH_FUNCTION_(#body "<" #__VA_ARGS__ ">", body<__VA_ARGS__>)
#define BENCHMARK_TEMPLATE1(body, a) TARE_GBENCH_FUNCTION_(#body "<" #a ">", body<a>)
#define BENCHMARK_TEMPLATE2(body, a, b) TARE_GBENCH_FUNCTION_(#body "<" #a "," #b ">", body<a, b>)

#define BENCHMARK_CAPTURE(body, name, ...)                                                         \
    TARE_GBENCH_FUNCTION_(#body "/" #name, [](::benchmark::State &st) { body(st, __VA_ARGS__); })
#define BENCHMARK_TEMPLATE1_CAPTURE(body, a, name, ...)                                            \
    BENCHMARK_CAPTURE(body<a>, name, __VA_ARGS__)
#define BENCHMARK_TEMPLATE2_CAPTURE(body, a, b, name, ...)                                         \
    TARE_GBENCH_FUNCTION_(#body "<" #a "," #b ">/" #name,                                          \
                          [](::benchmark::State &st) { body<a, b>(st, __VA_ARGS__); })

/* ---- Fixtures. Suites name a case's class, as in `friend class Fixture_Case_Benchmark`. ---- */

#define TARE_GBENCH_CLASS_(fixture, method) fixture##_##method##_Benchmark
#define TARE_GBENCH_DECLARE_(type, name, ...)                                                      \
    class type : public __VA_ARGS__                                                                \
    {                                                                                              \
      public:                                                                                      \
        type()                                                                                     \
        {                                                                                          \
            this->SetName(name);                                                                   \
        }                                                                                          \
                                                                                                   \
      protected:                                                                                   \
        void BenchmarkCase(::benchmark::State &) override;                                         \
    };
#define TARE_GBENCH_PLAIN_(fixture, method)                                                        \
    TARE_GBENCH_DECLARE_(TARE_GBENCH_CLASS_(fixture, method), #fixture "/" #method, fixture)
#define TARE_GBENCH_TYPED_(fixture, method, ...)                                                   \
    TARE_GBENCH_DECLARE_(TARE_GBENCH_CLASS_(fixture, method),                                      \
                         #fixture "<" #__VA_ARGS__ ">/" #method, fixture<__VA_ARGS__>)
#define TARE_GBENCH_TYPED2_(fixture, method, a, b)                                                 \
    TARE_GBENCH_DECLARE_(TARE_GBENCH_CLASS_(fixture, method), #fixture "<" #a "," #b ">/" #method, \
                         fixture<a, b>)
#define TARE_GBENCH_BODY_(fixture, method) void TARE_GBENCH_CLASS_(fixture, method)::BenchmarkCase
#define TARE_GBENCH_ADDED_BODY_(fixture, method)                                                   \
    BENCHMARK_REGISTER_F(fixture, method);                                                         \
    TARE_GBENCH_BODY_(fixture, method)

#define BENCHMARK_PRIVATE_CONCAT_NAME TARE_GBENCH_CLASS_
#define BENCHMARK_PRIVATE_DECLARE_F TARE_GBENCH_PLAIN_
#define BENCHMARK_TEMPLATE_PRIVATE_DECLARE_F TARE_GBENCH_TYPED_
#define BENCHMARK_TEMPLATE1_PRIVATE_DECLARE_F TARE_GBENCH_TYPED_
#define BENCHMARK_TEMPLATE2_PRIVATE_DECLARE_F TARE_GBENCH_TYPED2_
#define BENCHMARK_PRIVATE_REGISTER_F TARE_GBENCH_ADD_

#define BENCHMARK_REGISTER_F(fixture, method) TARE_GBENCH_ADD_(TARE_GBENCH_CLASS_(fixture, method))

#define BENCHMARK_DEFINE_F(fixture, method)                                                        \
    TARE_GBENCH_PLAIN_(fixture, method) TARE_GBENCH_BODY_(fixture, method)
#define BENCHMARK_TEMPLATE_DEFINE_F(fixture, method, ...)                                          \
    TARE_GBENCH_TYPED_(fixture, method, __VA_ARGS__) TARE_GBENCH_BODY_(fixture, method)
#define BENCHMARK_TEMPLATE1_DEFINE_F BENCHMARK_TEMPLATE_DEFINE_F
#define BENCHMARK_TEMPLATE2_DEFINE_F(fixture, method, a, b)                                        \
    TARE_GBENCH_TYPED2_(fixture, method, a, b) TARE_GBENCH_BODY_(fixture, method)

#define BENCHMARK_F(fixture, method)                                                               \
    TARE_GBENCH_PLAIN_(fixture, method) TARE_GBENCH_ADDED_BODY_(fixture, method)
#define BENCHMARK_TEMPLATE_F(fixture, method, ...)                                                 \
    TARE_GBENCH_TYPED_(fixture, method, __VA_ARGS__) TARE_GBENCH_ADDED_BODY_(fixture, method)
#define BENCHMARK_TEMPLATE1_F BENCHMARK_TEMPLATE_F
#define BENCHMARK_TEMPLATE2_F(fixture, method, a, b)                                               \
    TARE_GBENCH_TYPED2_(fixture, method, a, b) TARE_GBENCH_ADDED_BODY_(fixture, method)

/* One body for many instances of a fixture, in which `Base` is the fixture. */
#define TARE_GBENCH_METHOD_(fixture, method) fixture##_##method##_BenchmarkTemplate
#define BENCHMARK_TEMPLATE_METHOD_F(fixture, method)                                               \
    template <class... Types>                                                                      \
    class TARE_GBENCH_METHOD_(fixture, method) : public fixture<Types...>                          \
    {                                                                                              \
      protected:                                                                                   \
        typedef fixture<Types...> Base;                                                            \
        void BenchmarkCase(::benchmark::State &) override;                                         \
    };                                                                                             \
    template <class... Types> void TARE_GBENCH_METHOD_(fixture, method)<Types...>::BenchmarkCase
#define TARE_GBENCH_INSTANCE_(fixture, method, ...)                                                \
    TARE_GBENCH_ADD_(TARE_GBENCH_METHOD_(fixture, method) < __VA_ARGS__ >)                         \
        ->Name(#fixture "<" #__VA_ARGS__ ">/" #method)
#define BENCHMARK_TEMPLATE_INSTANTIATE_F(...) TARE_GBENCH_INSTANCE_(__VA_ARGS__)

/* NOLINTEND(bugprone-macro-parentheses) */

#define BENCHMARK_MAIN()                                                                           \
    int main(int argc, char **argv)                                                                \
    {                                                                                              \
        return tare_gbench_main(argc, argv);                                                       \
    }

#endif
