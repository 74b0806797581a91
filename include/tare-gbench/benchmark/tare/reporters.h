/* A suite's own reporters. They get the rows of --benchmark_out when the whole run has ended. */
#ifndef TARE_GBENCH_REPORTERS_H
#define TARE_GBENCH_REPORTERS_H

#include "program.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <set>

namespace benchmark
{

namespace internal
{
enum Skipped { NotSkipped, SkippedWithMessage, SkippedWithError };
}

struct BenchmarkName {
    std::string function_name, args, min_time, min_warmup_time, iterations, repetitions, time_type,
        threads;

    std::string str() const
    {
        std::string whole;

        for (const std::string *part : {&function_name, &args, &min_time, &min_warmup_time,
                                        &iterations, &repetitions, &time_type, &threads})
            whole += (whole.empty() || part->empty() ? "" : "/") + *part;
        return whole;
    }
};

class BenchmarkReporter
{
  public:
    struct Context {
        const CPUInfo &cpu_info = CPUInfo::Get();
        const SystemInfo &sys_info = SystemInfo::Get();
        std::size_t name_field_width = 0;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wc++17-extensions"
        static inline const char *executable_name = nullptr;
#pragma GCC diagnostic pop
    };

    struct Run {
        static constexpr int64_t no_repetition_index = -1;
        enum RunType { RT_Iteration, RT_Aggregate };

        BenchmarkName run_name;
        RunType run_type = RT_Iteration;
        std::string aggregate_name, report_label, skip_message, error_message;
        StatisticUnit aggregate_unit = kTime;
        internal::Skipped skipped = internal::NotSkipped;
        bool error_occurred = false, report_big_o = false, report_rms = false;
        int64_t family_index = 0, per_family_instance_index = 0;
        int64_t threads = 1, repetitions = 1, repetition_index = -1;
        IterationCount iterations = 1;
        TimeUnit time_unit = kNanosecond;
        double real_accumulated_time = 0, cpu_accumulated_time = 0; /* in seconds */
        UserCounters counters;
        ComplexityN complexity_n = 0;
        BigO complexity = oNone;
        BigOFunc *complexity_lambda = nullptr;
        MemoryManager::Result memory_result; /* these three are never measured */
        double allocs_per_iter = NAN, max_heapbytes_used = NAN;

        std::string benchmark_name() const
        {
            return run_name.str() + (run_type == RT_Aggregate ? "_" + aggregate_name : "");
        }
        double GetAdjustedRealTime() const
        {
            return real_accumulated_time / seconds();
        }
        double GetAdjustedCPUTime() const
        {
            return cpu_accumulated_time / seconds();
        }
        /* What all the iterations take, if each takes one of its unit. */
        double seconds() const
        {
            return static_cast<double>(iterations) / GetTimeUnitMultiplier(time_unit);
        }
    };

    virtual ~BenchmarkReporter() = default;
    virtual bool ReportContext(const Context &context) = 0;
    virtual void ReportRunsConfig(double, bool, IterationCount)
    {
    }
    virtual void ReportRuns(const std::vector<Run> &runs) = 0;
    virtual void Finalize()
    {
    }

    static void PrintBasicContext(std::ostream *stream, const Context &context)
    {
        *stream << "Running " << tare_gbench_program() << " on " << context.cpu_info.num_cpus
                << " CPUs at " << context.cpu_info.cycles_per_second / 1e6 << " MHz\n";
        for (const auto &cache : context.cpu_info.caches)
            *stream << "  L" << cache.level << ' ' << cache.type << ' ' << cache.size / 1024
                    << " KiB\n";
    }
    void SetOutputStream(std::ostream *stream)
    {
        tare_output_ = stream;
    }
    void SetErrorStream(std::ostream *stream)
    {
        tare_errors_ = stream;
    }
    std::ostream &GetOutputStream() const
    {
        return *tare_output_;
    }
    std::ostream &GetErrorStream() const
    {
        return *tare_errors_;
    }

  private:
    std::ostream *tare_output_ = &std::cout, *tare_errors_ = &std::cerr;
};

/* It prints nothing, as tare's table is on the console already. */
class ConsoleReporter : public BenchmarkReporter
{
  public:
    enum OutputOptions { OO_None, OO_Color, OO_Tabular, OO_ColorTabular, OO_Defaults = 3 };

    explicit ConsoleReporter(OutputOptions options = OO_Defaults) : output_options_(options)
    {
    }
    bool ReportContext(const Context &context) override
    {
        name_field_width_ = context.name_field_width;
        return true;
    }
    void ReportRuns(const std::vector<Run> &runs) override
    {
        for (const Run &run : runs)
            PrintRunData(run);
    }

  protected:
    OutputOptions output_options_;
    std::size_t name_field_width_ = 0;
    UserCounters prev_counters_;
    bool printed_header_ = false;

    virtual void PrintRunData(const Run &)
    {
    }
    virtual void PrintHeader(const Run &)
    {
    }
};

/* It writes every row, whichever it was given. */
class JSONReporter : public BenchmarkReporter
{
  public:
    bool ReportContext(const Context &) override
    {
        return true;
    }
    void ReportRuns(const std::vector<Run> &) override
    {
    }
    void Finalize() override
    {
        char *text = tare_gbench_json();

        GetOutputStream() << text << std::endl;
        std::free(text);
    }
};

/* Its columns have the counters of every row, and a later run with others gets a new header. What
 * was not measured is left empty. */
class CSVReporter : public BenchmarkReporter
{
  public:
    bool ReportContext(const Context &) override
    {
        std::size_t known = counters_.size();
        double unused;

        for (std::size_t row = 0; row < tare_gbench_row_count(); row++)
            for (std::size_t i = 0; const char *key = tare_gbench_row_counter(row, i, &unused); i++)
                counters_.insert(key);
        counters_.erase("bytes_per_second");
        counters_.erase("items_per_second");
        if (headed_ == &GetOutputStream() && counters_.size() == known &&
            GetOutputStream().tellp() != 0)
            return true;
        headed_ = &GetOutputStream();
        GetOutputStream() << "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_"
                             "per_second,label,error_occurred,error_message";
        for (const auto &name : counters_)
            GetOutputStream() << ',' << quoted(name);
        GetOutputStream() << '\n';
        return true;
    }
    void ReportRuns(const std::vector<Run> &runs) override
    {
        for (const Run &run : runs) {
            bool is_time = !run.skipped && run.aggregate_unit == kTime && !run.report_big_o;

            GetOutputStream() << quoted(run.benchmark_name()) << ','
                              << (run.skipped || run.report_big_o || run.report_rms
                                      ? ""
                                      : std::to_string(run.iterations));
            put(run.GetAdjustedRealTime());
            put(run.GetAdjustedCPUTime());
            GetOutputStream() << ',' << (is_time ? GetTimeUnitString(run.time_unit) : "");
            put(run, "bytes_per_second");
            put(run, "items_per_second");
            GetOutputStream() << ',' << quoted(run.report_label) << ','
                              << (!run.skipped         ? ""
                                  : run.error_occurred ? "true"
                                                       : "false")
                              << ',' << quoted(run.skip_message);
            for (const auto &name : counters_)
                put(run, name);
            GetOutputStream() << '\n';
        }
    }

  private:
    std::set<std::string> counters_;
    const std::ostream *headed_ = nullptr;

    /* An apostrophe keeps a spreadsheet from taking text for a formula. */
    static std::string quoted(const std::string &text)
    {
        std::string field = text.find_first_of("=+-@\t\r") == 0 ? "'" : "";

        for (char letter : text)
            field.append(letter == '"' ? 2 : 1, letter);
        return text.empty() ? text : '"' + field + '"';
    }
    void put(double number)
    {
        GetOutputStream() << ',';
        if (!std::isnan(number))
            GetOutputStream() << number;
    }
    void put(const Run &run, const std::string &counter)
    {
        put(run.counters.count(counter) ? run.counters.at(counter).value : std::nan(""));
    }
};

namespace internal
{

inline BenchmarkReporter::Run RunOfRow(std::size_t row)
{
    auto text = [row](const char *key) { return std::string(tare_gbench_row_text(row, key)); };
    auto count = [row](const char *key, int64_t otherwise) {
        double number = tare_gbench_row_number(row, key);

        return number >= 0 ? static_cast<int64_t>(number) : otherwise;
    };
    BenchmarkReporter::Run run;
    double counter;

    run.run_name = {text("name.function"),        text("name.args"),       text("name.min_time"),
                    text("name.min_warmup_time"), text("name.iterations"), text("name.repetitions"),
                    text("name.time_type"),       text("name.threads")};
    run.aggregate_name = text("aggregate_name");
    run.run_type = run.aggregate_name.empty() ? run.RT_Iteration : run.RT_Aggregate;
    run.aggregate_unit = text("aggregate_unit") == "percentage" ? kPercentage : kTime;
    run.report_big_o = run.aggregate_name == "BigO";
    run.report_rms = run.aggregate_name == "RMS";
    run.report_label = text("label");
    run.error_message = text("error_message");
    run.error_occurred = !run.error_message.empty();
    run.skip_message = run.error_message + text("skip_message");
    run.skipped = run.error_occurred         ? SkippedWithError
                  : run.skip_message.empty() ? NotSkipped
                                             : SkippedWithMessage;
    run.family_index = count("family_index", 0);
    run.per_family_instance_index = count("per_family_instance_index", 0);
    run.threads = count("threads", 1);
    run.repetitions = count("repetitions", 1);
    run.repetition_index = count("repetition_index", -1);
    run.iterations = count("iterations", 1);
    run.complexity_n = count("complexity_n", 0);
    run.complexity = static_cast<BigO>(count("curve", oNone));
    for (int unit = 0; unit < TARE_GBENCH_UNITS; unit++)
        if (text("time_unit") == tare_gbench_unit_name(unit))
            run.time_unit = static_cast<TimeUnit>(unit);
    run.real_accumulated_time =
        run.seconds() * tare_gbench_row_number(row, run.report_big_o ? "real_coefficient"
                                                    : run.report_rms ? "rms"
                                                                     : "real_time");
    run.cpu_accumulated_time =
        run.seconds() * tare_gbench_row_number(row, run.report_big_o ? "cpu_coefficient"
                                                    : run.report_rms ? "rms"
                                                                     : "cpu_time");
    for (std::size_t i = 0; const char *key = tare_gbench_row_counter(row, i, &counter); i++)
        run.counters[key] = counter;
    return run;
}

/* A case's repetitions come in one call, and its aggregates in the next. */
inline void Report(BenchmarkReporter *reporter)
{
    std::vector<BenchmarkReporter::Run> runs;
    BenchmarkReporter::Context context;

    BenchmarkReporter::Context::executable_name = tare_gbench_program();
    for (std::size_t row = 0; row < tare_gbench_row_count(); row++)
        context.name_field_width = std::max(context.name_field_width,
                                            std::string(tare_gbench_row_text(row, "name")).size());
    if (!reporter->ReportContext(context))
        return;
    for (std::size_t row = 0; row < tare_gbench_row_count(); row++) {
        BenchmarkReporter::Run run = RunOfRow(row);

        if (!runs.empty() &&
            (run.run_type != runs[0].run_type || run.run_name.str() != runs[0].run_name.str())) {
            reporter->ReportRuns(runs);
            runs.clear();
        }
        if (runs.empty() && run.run_type == run.RT_Iteration)
            reporter->ReportRunsConfig(tare_gbench_row_number(row, "min_time"),
                                       tare_gbench_row_number(row, "fixed_iterations") > 0,
                                       run.iterations / run.threads);
        runs.push_back(run);
    }
    reporter->ReportRuns(runs);
    reporter->Finalize();
}

inline std::size_t RunAndReport(BenchmarkReporter *display, BenchmarkReporter *file,
                                const char *filter)
{
    std::size_t count = tare_gbench_run(filter, (display ? TARE_GBENCH_DISPLAY_REPORTER : 0) |
                                                    (file ? TARE_GBENCH_FILE_REPORTER : 0));

    if (display && tare_gbench_row_count())
        Report(display);
    if (file && FLAGS_benchmark_out.empty()) {
        tare_gbench_note("a reporter for the file", "--benchmark_out names none");
    } else if (file && tare_gbench_row_count()) {
        std::ostream &before = file->GetOutputStream();
        std::ofstream stream(FLAGS_benchmark_out);

        file->SetOutputStream(&stream);
        Report(file);
        file->SetOutputStream(&before);
        if (!stream.flush())
            tare_gbench_fail_to_write();
    }
    return count;
}

/* A plain pointer up to release 1.9, and an owner since. */
struct DefaultReporter : std::unique_ptr<BenchmarkReporter> {
    operator BenchmarkReporter *() const &
    {
        return get();
    }
    operator BenchmarkReporter *() &&
    {
        static ConsoleReporter lasting;

        return &lasting;
    }
};

} // namespace internal

inline internal::DefaultReporter CreateDefaultDisplayReporter()
{
    internal::DefaultReporter reporter;

    reporter.reset(new ConsoleReporter);
    return reporter;
}

inline std::size_t RunSpecifiedBenchmarks(BenchmarkReporter *display,
                                          BenchmarkReporter *file = nullptr)
{
    return internal::RunAndReport(display, file, nullptr);
}

inline std::size_t RunSpecifiedBenchmarks(BenchmarkReporter *display, const std::string &filter)
{
    return internal::RunAndReport(display, nullptr, filter.c_str());
}

inline std::size_t RunSpecifiedBenchmarks(BenchmarkReporter *display, BenchmarkReporter *file,
                                          const std::string &filter)
{
    return internal::RunAndReport(display, file, filter.c_str());
}

} // namespace benchmark

#endif
