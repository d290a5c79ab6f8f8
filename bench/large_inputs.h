#pragma once

#include <pthread.h>

#include <functional>
#include <string>
#include <vector>

// Queries and catalogs that grow in one direction each. The benchmark times them, and a test checks that they plan.
namespace tufa::bench {

struct LargeInput {
  std::string ddl;
  std::string sql;
};

struct Shape {
  const char* name;
  int size;
  LargeInput (*make)(int size);
};

// `pattern` for 1 to `count`, with # for the number and @ for the one before it.
inline std::string repeated(const std::string& pattern, const std::string& separator, int count) {
  std::string text;
  for (int i = 1; i <= count; ++i) {
    if (i > 1) text += separator;
    for (const char c : pattern)
      text += c == '#' ? std::to_string(i) : c == '@' ? std::to_string(i - 1) : std::string(1, c);
  }
  return text;
}

inline LargeInput over_one_table(std::string sql) { return {"CREATE TABLE t (x BIGINT, y BIGINT)", std::move(sql)}; }

inline std::vector<Shape> large_shapes() {
  return {
      {"in_list", 100'000,
       [](int n) { return over_one_table("SELECT y FROM t WHERE x IN (" + repeated("#", ", ", n) + ")"); }},
      {"or_terms", 20'000,
       [](int n) { return over_one_table("SELECT y FROM t WHERE " + repeated("(x = # AND y > @)", " OR ", n)); }},
      {"sum_terms", 20'000, [](int n) { return over_one_table("SELECT " + repeated("x * #", " - ", n) + " FROM t"); }},
      {"union_branches", 2000,
       [](int n) { return over_one_table(repeated("SELECT x FROM t WHERE y = #", " UNION ALL ", n)); }},
      {"columns", 5000,
       [](int n) {
         return LargeInput{"CREATE TABLE t (" + repeated("c# INT", ", ", n) + ")",
                           "SELECT " + repeated("d# + 1", ", ", n) + " FROM (SELECT " +
                               repeated("SUM(c#) AS d#", ", ", n) + " FROM t) s"};
       }},
      {"tables", 10'000,
       [](int n) { return LargeInput{repeated("CREATE TABLE t# (x INT, y INT)", ";", n), "SELECT x FROM t7"}; }},
      {"with_chain", 150,
       [](int n) {
         return over_one_table("WITH w0 AS (SELECT x, y FROM t), " +
                               repeated("w# AS (SELECT a.x, b.y FROM w@ a JOIN w@ b ON a.y = b.x)", ", ", n) +
                               " SELECT * FROM w" + std::to_string(n));
       }},
  };
}

inline void run_with_stack(size_t bytes, std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);
  pthread_t thread{};
  const auto call = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  if (pthread_create(&thread, &attributes, call, &work) != 0) std::abort();
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

}  // namespace tufa::bench
