/* A registered benchmark with its arguments and options, and fixtures. */
#ifndef TARE_GBENCH_FAMILY_H
#define TARE_GBENCH_FAMILY_H

#include "state.h"

#include <exception>
#include <functional>
#include <memory>
#include <vector>

namespace benchmark
{

class Benchmark;

const char kDefaultMinTimeStr[] = "0.5s";

enum TimeUnit { kNanosecond, kMicrosecond, kMillisecond, kSecond };
enum BigO { oNone, o1, oN, oNSquared, oNCubed, oLogN, oNLogN, oAuto, oLambda };
enum StatisticUnit { kTime, kPercentage };

typedef double BigOFunc(ComplexityN);
typedef double StatisticsFunc(const std::vector<double> &);
typedef std::function<void(const State &)> callback_function;

struct ThreadRunnerBase {
    virtual ~ThreadRunnerBase() = default;
    virtual void RunThreads(const std::function<void(int)> &work) = 0;
};
typedef std::function<std::unique_ptr<ThreadRunnerBase>(int)> threadrunner_factory;

/* Both are empty if the ends are the wrong way round, or the step leads nowhere. */
inline std::vector<int64_t> CreateRange(int64_t first, int64_t last, int factor)
{
    int64_t values[TARE_GBENCH_LONGEST_RANGE];

    return std::vector<int64_t>(values, values + tare_gbench_range(first, last, factor, values));
}

inline std::vector<int64_t> CreateDenseRange(int64_t first, int64_t last, int step)
{
    std::vector<int64_t> values;

    for (bool more = step > 0; more && first <= last;
         more = !__builtin_add_overflow(first, step, &first))
        values.push_back(first);
    return values;
}

namespace internal
{

typedef void Function(State &);
using benchmark::threadrunner_factory;

/* Suites declare this class ahead, or its successor benchmark::Benchmark, so both are classes. The
 * successor adds nothing, and a pointer to it serves for either. */
class Benchmark
{
  public:
    virtual ~Benchmark() = default;
    virtual void Run(State &state) = 0;

    benchmark::Benchmark *Name(const std::string &name)
    {
        SetName(name);
        return tare_self_();
    }
    const char *GetName() const
    {
        return tare_name_.c_str();
    }
    benchmark::Benchmark *Apply(const std::function<void(benchmark::Benchmark *)> &change)
    {
        change(tare_self_());
        return tare_self_();
    }

    /* ---- Arguments ---- */

    benchmark::Benchmark *Args(const std::vector<int64_t> &row)
    {
        tare_rows_.push_back(row);
        return tare_self_();
    }
    benchmark::Benchmark *Arg(int64_t value)
    {
        return Args({value});
    }
    benchmark::Benchmark *ArgPair(int64_t first, int64_t second)
    {
        return Args({first, second});
    }
    /* The first argument changes fastest. */
    benchmark::Benchmark *ArgsProduct(const std::vector<std::vector<int64_t>> &lists)
    {
        std::size_t count = 1;

        for (const auto &list : lists)
            count *= list.size();
        for (std::size_t number = 0; number < count; number++) {
            std::size_t rest = number;

            tare_rows_.emplace_back();
            for (const auto &list : lists) {
                tare_rows_.back().push_back(list[rest % list.size()]);
                rest /= list.size();
            }
        }
        return tare_require_(count > 0, "a range or a list of its arguments is empty");
    }
    benchmark::Benchmark *Ranges(const std::vector<std::pair<int64_t, int64_t>> &ranges)
    {
        std::vector<std::vector<int64_t>> lists(ranges.size());

        for (std::size_t i = 0; i < ranges.size(); i++)
            lists[i] = CreateRange(ranges[i].first, ranges[i].second, tare_factor_);
        return ArgsProduct(lists);
    }
    benchmark::Benchmark *Range(int64_t first, int64_t last)
    {
        return ArgsProduct({CreateRange(first, last, tare_factor_)});
    }
    benchmark::Benchmark *RangePair(int64_t first, int64_t last, int64_t other_first,
                                    int64_t other_last)
    {
        return Ranges({{first, last}, {other_first, other_last}});
    }
    benchmark::Benchmark *DenseRange(int64_t first, int64_t last, int step = 1)
    {
        return ArgsProduct({CreateDenseRange(first, last, step)});
    }
    benchmark::Benchmark *RangeMultiplier(int factor)
    {
        tare_factor_ = factor;
        return tare_require_(factor > 1, "RangeMultiplier needs 2 or more");
    }
    benchmark::Benchmark *ArgNames(const std::vector<std::string> &names)
    {
        tare_arg_names_ = names;
        return tare_self_();
    }
    benchmark::Benchmark *ArgName(const std::string &name)
    {
        return ArgNames({name});
    }
    int ArgsCnt() const
    {
        return !tare_rows_.empty()        ? static_cast<int>(tare_rows_[0].size())
               : !tare_arg_names_.empty() ? static_cast<int>(tare_arg_names_.size())
                                          : -1;
    }
    const char *GetArgName(int index) const
    {
        return tare_arg_names_.at(static_cast<std::size_t>(index)).c_str();
    }

    /* ---- Threads ---- */

    benchmark::Benchmark *Threads(int count)
    {
        tare_threads_.push_back(count > 0 ? count : 1);
        return tare_require_(count > 0, "a case needs 1 or more threads");
    }
    benchmark::Benchmark *ThreadRange(int fewest, int most)
    {
        for (int64_t count : CreateRange(fewest, most, 2))
            Threads(static_cast<int>(count));
        return tare_require_(fewest <= most, "its range of threads is empty");
    }
    benchmark::Benchmark *DenseThreadRange(int fewest, int most, int step = 1)
    {
        for (int64_t count : CreateDenseRange(fewest, most - 1, step))
            Threads(static_cast<int>(count));
        Threads(most);
        return tare_require_(fewest <= most && step > 0, "its range of threads is empty");
    }
    benchmark::Benchmark *ThreadPerCpu()
    {
        tare_gbench_machine machine;

        tare_gbench_describe_machine(&machine);
        return Threads(machine.cpus);
    }
    benchmark::Benchmark *ThreadRunner(const threadrunner_factory &)
    {
        return tare_require_(false,
                             "ThreadRunner is not supported, as tare starts a case's threads");
    }

    /* ---- Running ---- */

    benchmark::Benchmark *Setup(const callback_function &setup)
    {
        tare_setup_ = setup;
        return tare_self_();
    }
    benchmark::Benchmark *Teardown(const callback_function &teardown)
    {
        tare_teardown_ = teardown;
        return tare_self_();
    }
    benchmark::Benchmark *MinTime(double seconds)
    {
        tare_family_.min_time = seconds > 0 ? seconds : 0;
        return tare_require_(seconds >= 0, "MinTime is negative");
    }
    benchmark::Benchmark *MinWarmUpTime(double seconds)
    {
        tare_family_.min_warmup_time = seconds;
        return tare_self_();
    }
    benchmark::Benchmark *Iterations(IterationCount count)
    {
        tare_family_.iterations = count > 0 ? count : 0;
        return tare_require_(count >= 0, "Iterations is negative");
    }
    benchmark::Benchmark *Repetitions(int count)
    {
        tare_family_.repetitions = count;
        return tare_require_(count >= 0, "Repetitions is negative");
    }
    benchmark::Benchmark *MeasureProcessCPUTime()
    {
        tare_family_.process_time = true;
        return tare_self_();
    }
    benchmark::Benchmark *UseRealTime()
    {
        tare_family_.real_time = true;
        return tare_self_();
    }
    benchmark::Benchmark *UseManualTime()
    {
        tare_family_.manual_time = true;
        return tare_self_();
    }

    /* ---- Reporting ---- */

    benchmark::Benchmark *Unit(TimeUnit unit)
    {
        tare_family_.unit = unit;
        return tare_self_();
    }
    TimeUnit GetTimeUnit() const
    {
        return static_cast<TimeUnit>(tare_family_.unit < 0 ? tare_gbench_default_unit()
                                                           : tare_family_.unit);
    }
    benchmark::Benchmark *ReportAggregatesOnly(bool only = true)
    {
        tare_family_.aggregates_only = only;
        return tare_self_();
    }
    /* tare's table has one row for a case in any event. */
    benchmark::Benchmark *DisplayAggregatesOnly(bool = true)
    {
        return tare_self_();
    }
    benchmark::Benchmark *Complexity(BigO curve = oAuto)
    {
        tare_family_.curve = static_cast<tare_gbench_curve>(curve);
        return tare_require_(curve != oLambda || tare_family_.own_curve,
                             "Complexity lacks its function");
    }
    benchmark::Benchmark *Complexity(BigOFunc *curve)
    {
        tare_family_.own_curve = curve;
        return Complexity(oLambda);
    }
    benchmark::Benchmark *ComputeStatistics(const std::string &name, StatisticsFunc *function,
                                            StatisticUnit unit = kTime)
    {
        auto compute = [](const tare_gbench_statistic *self, const double *values,
                          std::size_t count) {
            return reinterpret_cast<StatisticsFunc *>(self->function)(
                std::vector<double>(values, values + count));
        };

        tare_statistic_names_.push_back(name);
        tare_statistics_.push_back(
            {nullptr, unit == kPercentage, compute, reinterpret_cast<void (*)()>(function)});
        return tare_self_();
    }

    /* Hands it over to the library. */
    benchmark::Benchmark *tare_gbench_add_(const char *file, std::size_t line, const char *flags)
    {
        tare_family_.owner = this;
        tare_family_.list = [](void *owner) {
            static_cast<Benchmark *>(owner)->tare_list_cases_();
        };
        tare_family_.run = [](void *owner, tare_gbench_step step, tare_gbench_thread *thread) {
            static_cast<Benchmark *>(owner)->tare_run_guarded_(step, thread);
        };
        tare_family_.destroy = [](void *owner) { delete static_cast<Benchmark *>(owner); };
        tare_family_.file = file;
        tare_family_.line = line;
        tare_family_.compiler = TARE_COMPILER_;
        tare_family_.flags = flags;
        tare_gbench_add_family(&tare_family_);
        return tare_self_();
    }

  protected:
    explicit Benchmark(std::string name) : tare_name_(std::move(name))
    {
        tare_family_.unit = tare_family_.aggregates_only = TARE_GBENCH_UNSET;
    }
    void SetName(const std::string &name)
    {
        tare_name_ = name;
    }

  private:
    /* A fixture's body sees these names, in place of any globals that share them. */
    tare_gbench_family tare_family_ = {};
    std::string tare_name_;
    std::vector<std::vector<int64_t>> tare_rows_;
    std::vector<std::string> tare_arg_names_;
    std::vector<const char *> tare_arg_texts_;
    std::vector<std::string> tare_statistic_names_;
    std::vector<tare_gbench_statistic> tare_statistics_;
    std::vector<int> tare_threads_;
    int tare_factor_ = 8;
    callback_function tare_setup_, tare_teardown_;

    benchmark::Benchmark *tare_self_()
    {
        return reinterpret_cast<benchmark::Benchmark *>(this);
    }
    benchmark::Benchmark *tare_require_(bool holds, const char *refusal)
    {
        if (!holds && !tare_family_.refusal)
            tare_family_.refusal = refusal;
        return tare_self_();
    }
    void tare_list_cases_()
    {
        for (std::size_t i = 0; i < tare_statistics_.size(); i++)
            tare_statistics_[i].name = tare_statistic_names_[i].c_str();
        tare_family_.statistics = tare_statistics_.data();
        tare_family_.statistic_count = tare_statistics_.size();
        tare_arg_texts_.clear();
        for (const auto &name : tare_arg_names_)
            tare_arg_texts_.push_back(name.c_str());
        tare_family_.name = tare_name_.c_str();
        tare_family_.arg_names = tare_arg_texts_.data();
        tare_family_.arg_name_count = tare_arg_texts_.size();
        for (std::size_t i = 0; i == 0 || i < tare_rows_.size(); i++)
            for (int count : tare_threads_.empty() ? std::vector<int>{0} : tare_threads_)
                tare_gbench_add_case(tare_rows_.empty() ? nullptr : tare_rows_[i].data(),
                                     tare_rows_.empty() ? 0 : tare_rows_[i].size(), count);
    }
    void tare_run_step_(tare_gbench_step step, tare_gbench_thread *thread)
    {
        const callback_function &callback =
            step == TARE_GBENCH_SETUP ? tare_setup_ : tare_teardown_;
        State state(thread);

        if (step == TARE_GBENCH_BODY) {
            Run(state);
            state.report();
        } else if (callback) {
            callback(state);
        }
    }
    void tare_run_guarded_(tare_gbench_step step, tare_gbench_thread *thread)
    {
#ifdef __cpp_exceptions
        try {
            tare_run_step_(step, thread);
        } catch (const std::exception &exception) {
            std::string reason = std::string("it threw an exception: ") + exception.what();

            tare_gbench_skip(thread, true, reason.c_str());
        } catch (...) {
            tare_gbench_skip(thread, true, "it threw something that is not a std::exception");
        }
#else
        tare_run_step_(step, thread);
#endif
    }
};

} // namespace internal

class Benchmark : public internal::Benchmark
{
  protected:
    explicit Benchmark(std::string name) : internal::Benchmark(std::move(name))
    {
    }
};

namespace internal
{

template <class Body> class LambdaBenchmark : public benchmark::Benchmark
{
  public:
    LambdaBenchmark(const std::string &name, Body body)
        : benchmark::Benchmark(name), body_(std::move(body))
    {
    }
    void Run(State &state) override
    {
        body_(state);
    }

  private:
    Body body_;
};

typedef LambdaBenchmark<Function *> FunctionBenchmark;

inline benchmark::Benchmark *RegisterBenchmarkInternal(Benchmark *family,
                                                       const char *file = __builtin_FILE(),
                                                       std::size_t line = __builtin_LINE())
{
    return family->tare_gbench_add_(file, line, TARE_FLAGS_);
}

inline benchmark::Benchmark *RegisterBenchmarkInternal(std::unique_ptr<Benchmark> family,
                                                       const char *file = __builtin_FILE(),
                                                       std::size_t line = __builtin_LINE())
{
    return RegisterBenchmarkInternal(family.release(), file, line);
}

template <class T, class... Values> std::unique_ptr<T> make_unique(Values &&...values)
{
    return std::unique_ptr<T>(new T(std::forward<Values>(values)...));
}

} // namespace internal

/* Default arguments can't follow a pack, so these cases have no file and line. */
template <class Body> Benchmark *RegisterBenchmark(const std::string &name, Body &&body)
{
    typedef internal::LambdaBenchmark<typename std::decay<Body>::type> Family;

    return internal::RegisterBenchmarkInternal(new Family(name, std::forward<Body>(body)), nullptr,
                                               0);
}

inline Benchmark *RegisterBenchmark(const std::string &name, internal::Function *body)
{
    return internal::RegisterBenchmarkInternal(new internal::FunctionBenchmark(name, body), nullptr,
                                               0);
}

template <class Body, class... Values>
Benchmark *RegisterBenchmark(const std::string &name, Body &&body, Values &&...values)
{
    return RegisterBenchmark(name, [=](State &state) { body(state, values...); });
}

inline void ClearRegisteredBenchmarks()
{
    tare_gbench_clear();
}

class Fixture : public Benchmark
{
  public:
    Fixture() : Benchmark("")
    {
    }
    void Run(State &state) override
    {
        SetUp(state);
        BenchmarkCase(state);
        TearDown(state);
    }

    virtual void SetUp(const State &)
    {
    }
    virtual void TearDown(const State &)
    {
    }
    virtual void SetUp(State &state)
    {
        SetUp(static_cast<const State &>(state));
    }
    virtual void TearDown(State &state)
    {
        TearDown(static_cast<const State &>(state));
    }

  protected:
    virtual void BenchmarkCase(State &state) = 0;
};

} // namespace benchmark

#endif
