#include "functions.h"

#include <fmt/format.h>

#include <array>
#include <span>

namespace engine {
namespace {

namespace runtime = tufa::runtime;

struct Function {
  std::string name;
  double out_of;  // What its rank is a part of. Zero for a distinct count.
  bool takes_states = false;
  bool gives_state = false;
};

// What DuckDB keeps for a group. It has an accumulator from its first value on.
struct Group {
  runtime::Accumulator* accumulator = nullptr;
  double rank = 0;
};

Group& group_of(duckdb_aggregate_state state) { return *reinterpret_cast<Group*>(state); }

template <class Work>
void guarded(duckdb_function_info info, Work work) {
  try {
    return work(*static_cast<const Function*>(duckdb_aggregate_function_get_extra_info(info)));
  } catch (const Failure& failure) {
    Task::current->error = failure.error;
  } catch (const std::exception& error) {
    Task::current->error = {"ENGINE_ERROR", error.what()};
  }
  duckdb_aggregate_function_set_error(info, "an accumulator failed");
}

// A column of DuckDB's, as the batches that an accumulator takes.
class Values {
 public:
  explicit Values(duckdb_vector vector) : vector_(vector), type_(duckdb_vector_get_column_type(vector)) {
    if (id_ == DUCKDB_TYPE_DECIMAL) {
      scale_ = duckdb_decimal_scale(type_);
      id_ = duckdb_decimal_internal_type(type_);
    }
    if (id_ == DUCKDB_TYPE_LIST) items_ = std::make_unique<Values>(duckdb_list_vector_get_child(vector));
  }

  void add_to(runtime::Accumulator& accumulator, idx_t row) const {
    if (!is_valid(vector_, row)) return;
    const auto add = [&](auto value) { checked(accumulator.add(std::span<const decltype(value)>(&value, 1))); };
    if (items_ != nullptr) {
      const auto [first, count] = item<duckdb_list_entry>(vector_, row);
      for (idx_t i = first; i < first + count; ++i) items_->add_to(accumulator, i);
    } else if (id_ == DUCKDB_TYPE_VARCHAR || id_ == DUCKDB_TYPE_BLOB) {
      add(view_of(item<duckdb_string_t>(vector_, row)));
    } else if (id_ == DUCKDB_TYPE_DOUBLE || id_ == DUCKDB_TYPE_FLOAT) {
      add(id_ == DUCKDB_TYPE_DOUBLE ? item<double>(vector_, row) : item<float>(vector_, row));
    } else {
      const int64_t value = integer_at(row);
      checked(accumulator.add(runtime::Integers{{&value, 1}, scale_}));
    }
  }

 private:
  int64_t integer_at(idx_t row) const {
    switch (id_) {
      case DUCKDB_TYPE_BOOLEAN:
      case DUCKDB_TYPE_TINYINT: return item<int8_t>(vector_, row);
      case DUCKDB_TYPE_SMALLINT: return item<int16_t>(vector_, row);
      case DUCKDB_TYPE_DATE:
      case DUCKDB_TYPE_INTEGER: return item<int32_t>(vector_, row);
      case DUCKDB_TYPE_UTINYINT: return item<uint8_t>(vector_, row);
      case DUCKDB_TYPE_USMALLINT: return item<uint16_t>(vector_, row);
      case DUCKDB_TYPE_UINTEGER: return item<uint32_t>(vector_, row);
      case DUCKDB_TYPE_TIME:
      case DUCKDB_TYPE_TIMESTAMP:
      case DUCKDB_TYPE_TIMESTAMP_TZ:
      case DUCKDB_TYPE_BIGINT: return item<int64_t>(vector_, row);
      case DUCKDB_TYPE_HUGEINT: {
        const auto [low, high] = item<duckdb_hugeint>(vector_, row);
        if (high == static_cast<int64_t>(low) >> 63) return static_cast<int64_t>(low);
        [[fallthrough]];
      }
      default:
        fail("UNSUPPORTED_BY_WORKERS",
             Task::current->name + " has a value that is not text, bytes or a number of 64 bits");
    }
  }

  duckdb_vector vector_;
  LogicalType type_;
  duckdb_type id_ = duckdb_get_type_id(type_);
  int scale_ = 0;
  std::unique_ptr<Values> items_;
};

// After the value come a percentile's rank and then any parameters, which are the same in every row.
Group start_group(const Function& function, duckdb_data_chunk input) {
  const idx_t params_at = function.out_of > 0 ? 2 : 1;
  std::string params;
  if (duckdb_data_chunk_get_column_count(input) > params_at)
    params = view_of(item<duckdb_string_t>(duckdb_data_chunk_get_vector(input, params_at), 0));
  Task& task = *Task::current;
  auto found = task.aggregators.find({function.name, params});
  if (found == task.aggregators.end()) {
    const Limits& limits = task.limits[function.name];
    const runtime::Aggregator::Options options{runtime::format_for(function.name).value_or(runtime::Format::ValueSet),
                                               params,
                                               function.name + " in the Aggregate of " + task.name,
                                               task.budget,
                                               limits.groups,
                                               limits.value_bytes};
    found =
        task.aggregators.emplace(std::pair(function.name, params), checked(runtime::Aggregator::create(options))).first;
  }
  const double rank = function.out_of > 0 ? item<double>(duckdb_data_chunk_get_vector(input, 1), 0) : 0;
  return {new runtime::Accumulator(checked(found->second.start())), rank};
}

void update(duckdb_function_info info, duckdb_data_chunk input, duckdb_aggregate_state* states) {
  guarded(info, [&](const Function& function) {
    duckdb_vector first = duckdb_data_chunk_get_vector(input, 0);
    const Values values(first);
    for (idx_t row = 0; row < duckdb_data_chunk_get_size(input); ++row) {
      if (!is_valid(first, row)) continue;
      Group& group = group_of(states[row]);
      if (group.accumulator == nullptr) group = start_group(function, input);
      function.takes_states ? checked(group.accumulator->merge_serialized(view_of(item<duckdb_string_t>(first, row))))
                            : values.add_to(*group.accumulator, row);
    }
  });
}

void destroy(duckdb_aggregate_state* states, idx_t count) {
  for (idx_t i = 0; i < count; ++i) delete std::exchange(group_of(states[i]).accumulator, nullptr);
}

// Outside a window, DuckDB has no more use for the source.
void combine(duckdb_function_info info, duckdb_aggregate_state* sources, duckdb_aggregate_state* targets, idx_t count) {
  guarded(info, [&](const Function& /*function*/) {
    for (idx_t i = 0; i < count; ++i) {
      Group& source = group_of(sources[i]);
      Group& target = group_of(targets[i]);
      if (target.accumulator == nullptr) std::swap(source, target);
      if (source.accumulator != nullptr) checked(target.accumulator->merge(*source.accumulator));
      destroy(&sources[i], 1);
    }
  });
}

// As text, which the stage's SQL casts to the call's type without losing a digit.
std::optional<std::string> quantile_text(const Group& group, double out_of) {
  const std::optional<runtime::Quantile> quantile = checked(group.accumulator->quantile(group.rank, out_of));
  if (!quantile) return std::nullopt;
  if (!quantile->unscaled) return fmt::format("{}", quantile->value);
  std::string digits = fmt::format("{:+0{}}", *quantile->unscaled, quantile->scale + 2);
  return quantile->scale == 0 ? digits : digits.insert(digits.size() - quantile->scale, ".");
}

void finalize(duckdb_function_info info, duckdb_aggregate_state* states, duckdb_vector result, idx_t count,
              idx_t offset) {
  guarded(info, [&](const Function& function) {
    duckdb_vector_ensure_validity_writable(result);
    for (idx_t i = 0; i < count; ++i) {
      const Group& group = group_of(states[i]);
      std::optional<std::string> bytes;
      if (function.out_of == 0 && !function.gives_state) {
        item<int64_t>(result, offset + i) =
            group.accumulator == nullptr ? 0 : checked(group.accumulator->distinct_count());
        continue;
      }
      if (group.accumulator != nullptr)
        bytes = function.gives_state ? checked(group.accumulator->serialize()) : quantile_text(group, function.out_of);
      if (bytes) duckdb_vector_assign_string_element_len(result, offset + i, bytes->data(), bytes->size());
      duckdb_validity_set_row_validity(duckdb_vector_get_validity(result), offset + i, bytes.has_value());
    }
  });
}

void register_function(duckdb_connection connection, const Function& function) {
  const std::string name = function.name + (function.takes_states  ? "_merge"
                                            : function.gives_state ? "_accumulate"
                                                                   : "_direct");
  const Owned<duckdb_aggregate_function_set, duckdb_destroy_aggregate_function_set> overloads(
      duckdb_create_aggregate_function_set(name.c_str()));
  for (const bool has_params : {false, true}) {
    const Owned<duckdb_aggregate_function, duckdb_destroy_aggregate_function> overload(
        duckdb_create_aggregate_function());
    const auto takes = [&](duckdb_type type) {
      duckdb_aggregate_function_add_parameter(overload, LogicalType(duckdb_create_logical_type(type)));
    };
    takes(function.takes_states ? DUCKDB_TYPE_BLOB : DUCKDB_TYPE_ANY);
    if (function.out_of > 0) takes(DUCKDB_TYPE_DOUBLE);
    if (has_params) takes(DUCKDB_TYPE_VARCHAR);
    const duckdb_type result = function.gives_state  ? DUCKDB_TYPE_BLOB
                               : function.out_of > 0 ? DUCKDB_TYPE_VARCHAR
                                                     : DUCKDB_TYPE_BIGINT;
    duckdb_aggregate_function_set_name(overload, name.c_str());
    duckdb_aggregate_function_set_return_type(overload, LogicalType(duckdb_create_logical_type(result)));
    duckdb_aggregate_function_set_special_handling(overload);
    duckdb_aggregate_function_set_extra_info(overload, new Function(function),
                                             [](void* info) { delete static_cast<Function*>(info); });
    duckdb_aggregate_function_set_functions(
        overload, [](duckdb_function_info) -> idx_t { return sizeof(Group); },
        [](duckdb_function_info, duckdb_aggregate_state state) { new (state) Group(); }, update, combine, finalize);
    duckdb_aggregate_function_set_destructor(overload, destroy);
    duckdb_add_aggregate_function_to_set(overloads, overload);
  }
  if (duckdb_register_aggregate_function_set(connection, overloads) != DuckDBSuccess)
    fail("ENGINE_ERROR", "DuckDB refuses the function " + name);
}

}  // namespace

void register_accumulators(duckdb_connection connection) {
  const auto functions = std::to_array<Function>({{"DISTINCTCOUNT", 0},
                                                  {"DISTINCTCOUNTMV", 0},
                                                  {"DISTINCTCOUNTSMARTHLL", 0},
                                                  {"APPROX_COUNT_DISTINCT", 0},
                                                  {"PERCENTILE", 100},
                                                  {"PERCENTILEMV", 100},
                                                  {"PERCENTILESMARTTDIGEST", 100},
                                                  {"APPROX_PERCENTILE", 1}});
  for (const Function& function : functions) {
    register_function(connection, function);
    register_function(connection, {.name = function.name, .out_of = function.out_of, .takes_states = true});
    register_function(connection, {.name = function.name, .out_of = function.out_of, .gives_state = true});
  }
}

}  // namespace engine
