// Runs the stages in their order, each on every worker or once, and moves rows between them.
#include <algorithm>

#include "interpreter.h"

namespace interpreter {
namespace {

// By the hash of the keys, or in turn if there are none. Tables and exchanges must use the same function.
Rows share_of(const Rows& rows, view::Ordinals keys, const Task& task) {
  Rows share;
  for (size_t index = 0; index < rows.size(); ++index) {
    const size_t place = keys.empty() ? index : hash(pick(rows[index], keys));
    if (place % task.cluster.workers == task.worker) share.push_back(rows[index]);
  }
  return share;
}

}  // namespace

Rows Cluster::run(const view::Plan& plan) const {
  std::map<uint32_t, std::vector<Rows>> outputs;
  for (const view::Stage stage : plan.stages) {
    for (size_t worker = 0; worker < (stage.parallel ? workers : 1); ++worker)
      outputs[stage.id].push_back(run_node(stage.root, {*this, outputs, stage.parallel, worker}));
  }
  return outputs.at(0).front();
}

Rows Task::scan(const std::string& table) const {
  if (!cluster.tables.contains(table)) fail("no rows were given for the table " + table);
  const Table& stored = cluster.tables.at(table);
  if (stored.replicated || cluster.workers == 1) return stored.rows;
  if (!parallel) fail("a stage that runs once cannot see all of the table " + table);
  return share_of(stored.rows, stored.partitioned_by, *this);
}

Rows Task::receive(const view::Receive& input) const {
  const std::vector<Rows>& sent = outputs.at(input.stage);
  if (!input.merge_by.empty()) return merge_senders(input.merge_by, sent);
  Rows all;
  for (const Rows& rows : sent) all.insert(all.end(), rows.begin(), rows.end());
  // A network keeps no order, so no plan may count on one.
  std::ranges::reverse(all);
  switch (input.distribution) {
    case view::Distribution::Hash: return share_of(all, input.keys, *this);
    case view::Distribution::Random: return share_of(all, {}, *this);
    case view::Distribution::Local: return sent.at(worker);
    case view::Distribution::Broadcast:
    case view::Distribution::Singleton: return all;
  }
  refuse("this distribution");
}

}  // namespace interpreter
