/* What a body uses: its state, counters and the barriers. */
#ifndef TARE_GBENCH_STATE_H
#define TARE_GBENCH_STATE_H

#include "runtime.h"

#include <iterator>
#include <map>
#include <string>

#define BENCHMARK_UNUSED __attribute__((unused))
#define BENCHMARK_ALWAYS_INLINE __attribute__((always_inline))
#define BENCHMARK_BUILTIN_EXPECT(value, usual) __builtin_expect(value, usual)

namespace benchmark
{

typedef int64_t IterationCount;
typedef int64_t ComplexityN;

template <class T> inline BENCHMARK_ALWAYS_INLINE void DoNotOptimize(const T &value)
{
    TARE_KEEP(value);
}

/* Given a plain name, TARE_KEEP would write back even to an element of an array. */
template <class T> inline BENCHMARK_ALWAYS_INLINE void DoNotOptimize(T &&value)
{
    TARE_KEEP(static_cast<T &>(value));
}

inline BENCHMARK_ALWAYS_INLINE void ClobberMemory()
{
    tare_clobber();
}

namespace internal
{

class Benchmark;

/* A member up to release 1.5, and a function since. */
struct MemberOrCall {
    int value;

    operator int() const
    {
        return value;
    }
    int operator()() const
    {
        return value;
    }
};

/* A body that reads this before its loop ends must be held to it, and so is called anew for each
 * batch. That is slower, and this class is how the others are spared it. A copy is a reading, and
 * can be changed as an integer can. */
class MaxIterations
{
  public:
    explicit MaxIterations(tare_gbench_thread *thread) : thread_(thread)
    {
    }
    MaxIterations(const MaxIterations &other) : value_(other)
    {
    }
    MaxIterations &operator=(IterationCount value)
    {
        value_ = value;
        return *this;
    }
    operator IterationCount &() const
    {
        if (BENCHMARK_BUILTIN_EXPECT(thread_ != nullptr, false)) {
            value_ = tare_gbench_max_iterations(thread_);
            thread_ = nullptr;
        }
        return value_;
    }

  private:
    mutable tare_gbench_thread *thread_ = nullptr; /* until it is read */
    mutable IterationCount value_ = 0;
};

} // namespace internal

class Counter
{
  public:
    enum Flags {
        kDefaults = 0,
        kIsRate = TARE_GBENCH_RATE,
        kAvgThreads = TARE_GBENCH_BY_THREADS,
        kIsIterationInvariant = TARE_GBENCH_EACH_ITERATION,
        kAvgIterations = TARE_GBENCH_BY_ITERATIONS,
        kInvert = TARE_GBENCH_INVERT,
        kAvgThreadsRate = kAvgThreads | kIsRate,
        kIsIterationInvariantRate = kIsIterationInvariant | kIsRate,
        kAvgIterationsRate = kAvgIterations | kIsRate
    };
    enum OneK { kIs1000 = 1000, kIs1024 = 1024 };

    double value;
    Flags flags;
    OneK oneK;

    Counter(double amount = 0, Flags how = kDefaults, OneK thousand = kIs1000)
        : value(amount), flags(how), oneK(thousand)
    {
    }
    Counter(const internal::MaxIterations &count)
        : Counter(static_cast<double>(static_cast<IterationCount>(count)))
    {
    }
    operator double &()
    {
        return value;
    }
    operator const double &() const
    {
        return value;
    }
};

constexpr Counter::Flags operator|(Counter::Flags first, Counter::Flags second)
{
    return static_cast<Counter::Flags>(static_cast<int>(first) | static_cast<int>(second));
}

typedef std::map<std::string, Counter> UserCounters;

class State
{
  public:
    /* The count stays in the iterator, and so in a register. */
    class StateIterator
    {
      public:
        struct BENCHMARK_UNUSED Value {
        };
        typedef std::forward_iterator_tag iterator_category;
        typedef Value value_type, reference, pointer;
        typedef std::ptrdiff_t difference_type;

        explicit StateIterator(tare_gbench_thread *thread) : thread_(thread)
        {
        }
        BENCHMARK_ALWAYS_INLINE Value operator*() const
        {
            return Value();
        }
        BENCHMARK_ALWAYS_INLINE StateIterator &operator++()
        {
            left_ = tare_opaque_(left_) - 1;
            return *this;
        }
        BENCHMARK_ALWAYS_INLINE bool operator!=(const StateIterator &) const
        {
            return BENCHMARK_BUILTIN_EXPECT(left_ != 0, true) ||
                   (left_ = static_cast<uint64_t>(tare_gbench_next(thread_))) != 0;
        }

      private:
        mutable uint64_t left_ = 0;
        tare_gbench_thread *thread_;
    };

    const internal::MaxIterations max_iterations;
    const internal::MemberOrCall thread_index, threads;
    UserCounters counters;

    /* What follows starts a cache line, so that the code before can't move the loop within one. */
    BENCHMARK_ALWAYS_INLINE StateIterator begin()
    {
        if (thread_->begun && !skipped())
            tare_gbench_skip(thread_, true, "the body has a second loop over its state");
        ranged_ = true;
        __asm__ __volatile__(".p2align 6");
        return StateIterator(thread_);
    }
    StateIterator end()
    {
        return StateIterator(thread_);
    }
    BENCHMARK_ALWAYS_INLINE bool KeepRunning()
    {
        return KeepRunningBatch(1);
    }
    BENCHMARK_ALWAYS_INLINE bool KeepRunningBatch(IterationCount block)
    {
        IterationCount left = left_ - block;

        if (BENCHMARK_BUILTIN_EXPECT(left < 0 || block < 1, false) &&
            (left = tare_gbench_next_block(thread_, block, left)) < 0) {
            left_ = 0;
            return false;
        }
        left_ = static_cast<IterationCount>(tare_opaque_(static_cast<uint64_t>(left)));
        return true;
    }

    /* Inside a range-for it is 0, as it is in Google Benchmark. */
    IterationCount iterations() const
    {
        return ranged_ && !thread_->finished ? 0 : thread_->begun - left_;
    }

    int64_t range(std::size_t index = 0) const
    {
        if (BENCHMARK_BUILTIN_EXPECT(index < arg_count_, true))
            return args_[index];
        tare_gbench_skip(thread_, true, "range() asks for an argument that the case lacks");
        return 1;
    }
    int64_t range_x() const
    {
        return range(0);
    }
    int64_t range_y() const
    {
        return range(1);
    }
    std::size_t range_size() const
    {
        return arg_count_;
    }
    std::string name() const
    {
        return thread_->name;
    }

    void PauseTiming()
    {
        tare_gbench_pause(thread_, true);
    }
    void ResumeTiming()
    {
        tare_gbench_pause(thread_, false);
    }
    void SetIterationTime(double seconds)
    {
        tare_gbench_add_time(thread_, seconds);
    }

    void SkipWithMessage(const std::string &message)
    {
        left_ = 0;
        tare_gbench_skip(thread_, false, message.c_str());
    }
    void SkipWithError(const std::string &message)
    {
        left_ = 0;
        tare_gbench_skip(thread_, true, message.c_str());
    }
    bool skipped() const
    {
        return thread_->skipped;
    }
    bool error_occurred() const
    {
        return thread_->failed;
    }

    void SetBytesProcessed(int64_t bytes)
    {
        counters["bytes_per_second"] =
            Counter(static_cast<double>(bytes), Counter::kIsRate, Counter::kIs1024);
    }
    void SetItemsProcessed(int64_t items)
    {
        counters["items_per_second"] = Counter(static_cast<double>(items), Counter::kIsRate);
    }
    int64_t bytes_processed() const
    {
        return counted("bytes_per_second");
    }
    int64_t items_processed() const
    {
        return counted("items_per_second");
    }
    void SetComplexityN(ComplexityN size)
    {
        size_ = size;
    }
    ComplexityN complexity_length_n() const
    {
        return size_;
    }
    void SetLabel(const std::string &label)
    {
        tare_gbench_label(thread_, label.c_str());
    }

  private:
    friend class internal::Benchmark;

    tare_gbench_thread *thread_;
    const int64_t *args_; /* bodies read these in their loops, so they are kept near */
    std::size_t arg_count_;
    IterationCount left_ = 0; /* of the batch, for KeepRunning */
    ComplexityN size_ = 0;
    bool ranged_ = false;

    explicit State(tare_gbench_thread *thread)
        : max_iterations(thread), thread_index{thread->index}, threads{thread->count},
          thread_(thread), args_(thread->args), arg_count_(thread->arg_count)
    {
    }
    int64_t counted(const char *key) const
    {
        auto found = counters.find(key);

        return found == counters.end() ? 0 : static_cast<int64_t>(found->second.value);
    }
    void report() const
    {
        for (const auto &counter : counters)
            tare_gbench_count(thread_, counter.first.c_str(), counter.second, counter.second.flags);
        tare_gbench_end_call(thread_, size_);
    }
};

class ScopedPauseTiming
{
  public:
    explicit ScopedPauseTiming(State &state) : paused_(state)
    {
        paused_.PauseTiming();
    }
    ~ScopedPauseTiming()
    {
        paused_.ResumeTiming();
    }
    ScopedPauseTiming(const ScopedPauseTiming &) = delete;
    ScopedPauseTiming &operator=(const ScopedPauseTiming &) = delete;

  private:
    State &paused_;
};

} // namespace benchmark

#endif
