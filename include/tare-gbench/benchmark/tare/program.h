/* What a suite's own main calls, and what it can ask about the machine. */
#ifndef TARE_GBENCH_PROGRAM_H
#define TARE_GBENCH_PROGRAM_H

#include "flags.h"

#include <limits>

namespace benchmark
{

inline void PrintDefaultHelp()
{
    tare_gbench_help();
}

inline void Initialize(int *argc, char **argv, void (*help)() = PrintDefaultHelp)
{
    tare_gbench_initialize(argc, argv, help);
}

inline bool ReportUnrecognizedArguments(int argc, char **argv)
{
    return tare_gbench_report_unknown(argc, argv);
}

inline void Shutdown()
{
}

inline void MaybeReenterWithoutASLR(int, char **)
{
    tare_gbench_note("MaybeReenterWithoutASLR", "tare measures across random addresses");
}

inline std::string GetBenchmarkVersion()
{
    return "tare " TARE_VERSION;
}

inline int32_t GetBenchmarkVerbosity()
{
    return FLAGS_v;
}

inline std::string GetBenchmarkFilter()
{
    return FLAGS_benchmark_filter;
}

inline void SetBenchmarkFilter(const std::string &filter)
{
    FLAGS_benchmark_filter = filter;
}

inline const char *GetTimeUnitString(TimeUnit unit)
{
    return tare_gbench_unit_name(unit);
}

inline double GetTimeUnitMultiplier(TimeUnit unit)
{
    return tare_gbench_units_a_second(unit);
}

inline TimeUnit GetDefaultTimeUnit()
{
    return static_cast<TimeUnit>(tare_gbench_default_unit());
}

inline void SetDefaultTimeUnit(TimeUnit unit)
{
    tare_gbench_set_flag("time_unit", GetTimeUnitString(unit));
}

inline void AddCustomContext(const std::string &key, const std::string &value)
{
    tare_gbench_add_context(key.c_str(), value.c_str());
}

inline std::size_t RunSpecifiedBenchmarks()
{
    return tare_gbench_run(nullptr, 0);
}

inline std::size_t RunSpecifiedBenchmarks(const std::string &filter)
{
    return tare_gbench_run(filter.c_str(), 0);
}

/* Suites derive from these two. tare calls neither. */
class MemoryManager
{
  public:
    static constexpr int64_t TombstoneValue = std::numeric_limits<int64_t>::max();

    struct Result {
        int64_t num_allocs = 0, max_bytes_used = 0;
        int64_t total_allocated_bytes = TombstoneValue, net_heap_growth = TombstoneValue;
        IterationCount memory_iterations = 0;
    };

    virtual ~MemoryManager() = default;
    virtual void Start() = 0;
    virtual void Stop(Result &)
    {
    }
    virtual void Stop(Result *)
    {
    }
};

class ProfilerManager
{
  public:
    virtual ~ProfilerManager() = default;
    virtual void AfterSetupStart() = 0;
    virtual void BeforeTeardownStop() = 0;
};

inline void RegisterMemoryManager(MemoryManager *manager)
{
    if (manager)
        tare_gbench_note("RegisterMemoryManager", "use --instruments alloc");
}

inline void RegisterProfilerManager(ProfilerManager *manager)
{
    if (manager)
        tare_gbench_note("RegisterProfilerManager", "use --profile or --loop");
}

struct CPUInfo {
    struct CacheInfo {
        std::string type;
        int level, size, num_sharing; /* the last is 0, for unknown */
    };
    enum Scaling { UNKNOWN, ENABLED, DISABLED };

    int num_cpus;
    Scaling scaling = UNKNOWN;
    double cycles_per_second;
    std::vector<CacheInfo> caches;
    std::vector<double> load_avg;

    static const CPUInfo &Get()
    {
        static const CPUInfo info;

        return info;
    }

  private:
    CPUInfo()
    {
        tare_gbench_machine machine;

        tare_gbench_describe_machine(&machine);
        num_cpus = machine.cpus;
        cycles_per_second = machine.hertz;
        for (std::size_t i = 0; i < machine.cache_count; i++)
            caches.push_back(
                {machine.caches[i].type, machine.caches[i].level, machine.caches[i].size, 0});
    }
};

struct SystemInfo {
    enum class ASLR { UNKNOWN, ENABLED, DISABLED };

    std::string name;
    ASLR ASLRStatus = ASLR::UNKNOWN;

    static const SystemInfo &Get()
    {
        static const SystemInfo info;

        return info;
    }

  private:
    SystemInfo()
    {
        tare_gbench_machine machine;

        tare_gbench_describe_machine(&machine);
        name = machine.host;
    }
};

} // namespace benchmark

#endif
