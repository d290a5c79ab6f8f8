// Usage: tufa_benchmarks [Google Benchmark's flags] [CATALOG... QUERIES]
#include <benchmark/benchmark.h>
#include <tufa/tufa.h>

#include <regex>

#include "base/files.h"
#include "bench/large_inputs.h"
#include "cli/variations.h"
#include "parser/scanner.h"

namespace tufa::bench {
namespace {

// From the catalog's text to the plan's JSON.
void plan_large(benchmark::State& state, const Shape& shape) {
  const LargeInput input = shape.make(static_cast<int>(state.range(0)));
  run_with_stack(size_t{512} * 1024, [&] {
    while (state.KeepRunning()) {
      Catalog catalog;
      catalog.add_ddl(input.ddl).value();
      benchmark::DoNotOptimize(Planner(catalog).plan(input.sql).value().to_json().value());
    }
  });
}

using Queries = std::vector<std::string>;

void plan_in_turn(benchmark::State& state, const std::shared_ptr<Planner>& planner, const Queries& queries) {
  for (size_t next = 0; state.KeepRunning(); next = next + 1 == queries.size() ? 0 : next + 1)
    planner->plan(queries[next]).value();
  state.SetItemsProcessed(state.iterations());
}

// Tokens and nothing more, into memory that is already there.
void scan(benchmark::State& state, const std::string& sql) {
  std::vector<char> buffer(size_t{1} << 20);
  while (state.KeepRunning()) {
    core::Arena arena(buffer.data(), buffer.size(), SIZE_MAX);
    const core::Workspace workspace(arena);
    benchmark::DoNotOptimize(core::Scanner(sql).next_statement().tokens.size());
  }
}

void register_queries(const Queries& files) {
  Catalog catalog;
  for (size_t i = 0; i + 1 < files.size(); ++i) catalog.add_file(files[i]).value();
  const auto with_cache = [&] { return Planner(catalog, Settings::parse("query.plan.cache.enabled=true").value()); };
  const auto fresh = std::make_shared<Planner>(catalog);
  const auto cached = std::make_shared<Planner>(with_cache());
  StatementReader reader;
  reader.feed(core::read_file(files.back()));
  reader.finish();
  for (int number = 1; const std::optional<Statement> statement = reader.next(); ++number) {
    const std::string name = "/" + std::to_string(number);
    const Queries varied = cli::variations(statement->text, with_cache);
    // A comment in front, and other spacing throughout, make the text new, though not its template.
    Queries respaced;
    for (const std::string& sql : varied) respaced.push_back("/**/" + std::regex_replace(sql, std::regex("\n"), "\n "));
    cached->plan(statement->text).value();
    benchmark::RegisterBenchmark("scan" + name, scan, statement->text);
    benchmark::RegisterBenchmark("fresh" + name, plan_in_turn, fresh, varied);
    benchmark::RegisterBenchmark("hit" + name, plan_in_turn, cached, varied);
    benchmark::RegisterBenchmark("respaced_hit" + name, plan_in_turn, cached, respaced);
    if (number > 1) continue;
    benchmark::RegisterBenchmark("parallel_hit", plan_in_turn, cached, varied)
        ->MinTime(0.3)
        ->Threads(1)
        ->Threads(2)
        ->UseRealTime();
    benchmark::RegisterBenchmark("parallel_fresh", plan_in_turn, fresh, varied)
        ->MinTime(0.3)
        ->Threads(1)
        ->Threads(2)
        ->UseRealTime();
  }
}

}  // namespace
}  // namespace tufa::bench

int main(int argc, char** argv) try {
  using namespace tufa::bench;
  benchmark::Initialize(&argc, argv);
  if (argc > 1) register_queries({argv + 1, argv + argc});
  for (const Shape& shape : argc > 1 ? std::vector<Shape>() : large_shapes()) {
    benchmark::RegisterBenchmark(shape.name, plan_large, shape)
        ->Arg(shape.size)
        ->Arg(int64_t{10} * shape.size)
        ->Unit(benchmark::kMillisecond)
        ->UseRealTime();
  }
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
