#pragma once

#include <limits>

#include "plan/estimates.h"

// The one measure by which plans are compared: rows that operators handle, bytes that cross an exchange, and bytes that
// are held, each with a weight that the engine can set. It is over all workers together.
namespace tufa::core {

inline constexpr double impossible = std::numeric_limits<double>::infinity();

// Some rows, and the size of each.
struct Volume {
  double rows;
  double row_bytes;

  double bytes() const { return rows * row_bytes; }
};

// A row costs a word besides its values. `values` is as estimate_width gives it.
constexpr double bytes_of_row(double values) { return 8 * (values + 1); }
// Of those of its columns that are `needed`.
Volume estimate_volume(const Node& node, const ColumnSet& needed, Query& query);

class Costs {
 public:
  explicit Costs(const Options& options)
      : per_row_(options.cost_per_row),
        per_byte_moved_(options.single_node ? 0 : options.cost_per_byte_moved),
        per_byte_held_(options.cost_per_byte_held),
        workers_(options.parallelism()),
        most_broadcast_(static_cast<double>(options.broadcast_rows)) {}

  double handling(double rows) const { return rows * per_row_; }
  // A scan or a filter does far less for a row than a hash table does.
  double reading(double rows) const { return handling(rows) / 4; }
  double moving(Volume volume) const { return volume.bytes() * per_byte_moved_; }
  double holding(Volume volume) const { return volume.bytes() * per_byte_held_; }
  // For a second reader.
  double keeping(Volume volume) const { return handling(2 * volume.rows) + holding(volume); }

  // What a join's hash table costs where each worker has its share of both sides. It is built of the smaller.
  double building(Volume a, Volume b) const { return std::min(a.bytes(), b.bytes()) * per_byte_held_; }
  // The same where each has all of one side.
  double building_with_copies(Volume copied, Volume other) const { return building(copies_of(copied), other); }
  double broadcasting(Volume volume) const { return moving(copies_of(volume)); }
  // Each worker sends its own Bloom filter to every worker.
  double exchanging_filters(int64_t bytes) const { return broadcasting({workers_, static_cast<double>(bytes)}); }
  bool may_broadcast(Volume volume) const { return volume.rows <= most_broadcast_; }

 private:
  Volume copies_of(Volume volume) const { return {volume.rows * workers_, volume.row_bytes}; }

  double per_row_;
  double per_byte_moved_;
  double per_byte_held_;
  double workers_;
  double most_broadcast_;
};

// Whether statistics show that grouping each worker's rows by `keys` costs less than it saves, which is `saved_per_row`
// for each row that it takes away. The groups must also stay far below numGroupsLimit, which only the query's own
// aggregates should reach.
bool partial_aggregate_pays(Columns keys, const Node& input, double saved_per_row, Query& query);

// What the operator itself costs, without its inputs.
double estimate_cost(const Node& node, Query& query);

}  // namespace tufa::core
