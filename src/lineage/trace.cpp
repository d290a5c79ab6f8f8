#include "lineage/trace.h"

#include <map>
#include <ranges>
#include <set>

#include "lineage/influences.h"

namespace tufa::core {
namespace {

std::string unambiguous(std::string_view name) {
  return name.find_first_of(".\"") == std::string_view::npos ? std::string(name) : quote(name, '"');
}

// Which columns of the catalog some ids stand for. Each mention of a table has ids of its own.
class CatalogColumns {
 public:
  // By the text that they are sorted by.
  using Entry = std::pair<const std::string, Lineage::Column>;

  explicit CatalogColumns(size_t ids) : by_id_(ids, nullptr) {}

  void add(const References::Mention& mention) {
    const std::string table = qualified_name(mention.table->path);
    const auto add_one = [&](ColumnId id, const Name& name) {
      const Lineage::Column column{table, std::string(name.text)};
      by_id_[id] = &*entries_.try_emplace(column.to_string(), column).first;
    };
    for (const OutputColumn& column : mention.view_columns) add_one(column.id, column.name);
    for (size_t i = 0; mention.scan != nullptr && i < mention.scan->columns.size(); ++i)
      add_one(mention.scan->columns[i], mention.table->columns[mention.scan->ordinals[i]].name);
  }

  // Null for a computed column.
  const Entry* find(ColumnId id) const { return by_id_[id]; }

 private:
  std::map<std::string, Lineage::Column> entries_;
  Vec<const Entry*> by_id_;
};

struct ByText {
  bool operator()(const CatalogColumns::Entry* a, const CatalogColumns::Entry* b) const { return a->first < b->first; }
};

using SortedColumns = std::set<const CatalogColumns::Entry*, ByText>;
using SortedRoles = std::map<const CatalogColumns::Entry*, std::set<Lineage::Role>, ByText>;

class LineageTracer {
 public:
  explicit LineageTracer(Query& query)
      : query_(query),
        references_(*query.references),
        stored_(query.column_count()),
        own_(query.column_count()),
        graph_(*query.root, query) {}

  Lineage trace() {
    Lineage lineage;
    add_mentions(lineage);
    add_named_columns(lineage);
    SortedRoles of_rows;
    graph_.search_rows(query_.order, [&](ColumnId id, Influence influence) {
      if (stored_.find(id) != nullptr && influence) of_rows[stored_.find(id)].insert(*influence);
    });
    lineage.indirect = listed(of_rows);
    for (const ResultColumn& column : query_.result) lineage.columns.push_back(trace_column(column, of_rows));
    return lineage;
  }

 private:
  void add_mentions(Lineage& lineage) {
    std::map<std::string, bool> is_own_table;
    std::map<std::string, bool> is_own_view;
    for (const References::Mention& mention : references_.mentions) {
      const bool is_view = mention.scan == nullptr;
      (is_view ? is_own_view : is_own_table)[qualified_name(mention.table->path)] |= mention.is_own;
      if (!is_view) stored_.add(mention);
      if (mention.is_own) own_.add(mention);
    }
    for (const auto& [name, is_own] : is_own_table) {
      lineage.tables.push_back(name);
      if (is_own) lineage.named.tables.push_back(name);
    }
    for (const auto& [name, is_own] : is_own_view) {
      lineage.views.push_back(name);
      if (is_own) lineage.named.views.push_back(name);
    }
  }

  void add_named_columns(Lineage& lineage) {
    lineage.reads = listed(among(stored_, references_.columns));
    const SortedColumns named = among(own_, references_.own_columns);
    lineage.named.columns = listed(named);
    SortedColumns excluded = among(own_, references_.own_excluded_columns);
    for (const CatalogColumns::Entry* column : named) excluded.erase(column);
    lineage.named.excluded = listed(excluded);
  }

  SortedColumns among(const CatalogColumns& columns, ColumnSet ids) const {
    for (const References::Renaming& renaming : std::views::reverse(references_.renamings)) {
      if (ids.contains(renaming.to)) ids.add(renaming.from);
    }
    SortedColumns found;
    ids.for_each([&](ColumnId id) {
      if (columns.find(id) != nullptr) found.insert(columns.find(id));
    });
    return found;
  }

  Lineage::ResultColumn trace_column(const ResultColumn& column, const SortedRoles& of_rows) {
    SortedColumns sources;
    SortedRoles indirect;
    graph_.search_column(column.id, [&](ColumnId id, Influence influence) {
      const CatalogColumns::Entry* stored = stored_.find(id);
      if (stored == nullptr) return;
      const auto for_all = of_rows.find(stored);
      if (!influence) {
        sources.insert(stored);
      } else if (for_all == of_rows.end() || !for_all->second.contains(*influence)) {
        indirect[stored].insert(*influence);
      }
    });
    for (const CatalogColumns::Entry* source : sources) indirect.erase(source);
    return {std::string(column.name), listed(sources), listed(indirect)};
  }

  std::vector<Lineage::Column> listed(const SortedColumns& columns) {
    std::vector<Lineage::Column> list;
    list.reserve(columns.size());
    for (const CatalogColumns::Entry* column : columns) list.push_back(counted(*column));
    return list;
  }

  std::vector<Lineage::Indirect> listed(const SortedRoles& columns) {
    std::vector<Lineage::Indirect> list;
    list.reserve(columns.size());
    for (const auto& [column, roles] : columns) list.push_back({counted(*column), {roles.begin(), roles.end()}});
    return list;
  }

  // The lists are outside the arena, and can be as large as the square of the statement.
  const Lineage::Column& counted(const CatalogColumns::Entry& column) {
    listed_bytes_ += static_cast<int64_t>(sizeof(Lineage::Indirect) + column.first.size());
    if (const int64_t most = query_.options.planning_bytes; listed_bytes_ > most) {
      fail(Code::LimitExceeded, {}, format("the lineage is larger than {} bytes", most),
           "the setting query.max.planning.bytes is the limit");
    }
    return column.second;
  }

  const Query& query_;
  const References& references_;
  CatalogColumns stored_;  // Of tables, wherever they are named.
  CatalogColumns own_;     // Of the tables and views that the statement itself names.
  InfluenceGraph graph_;
  int64_t listed_bytes_ = 0;
};

}  // namespace

Lineage trace_lineage(Query& query) { return LineageTracer(query).trace(); }

std::string qualified_name(List<Name> path) {
  return join(path, ".", [](const Name& part) { return unambiguous(part.text); });
}

}  // namespace tufa::core

std::string tufa::Lineage::Column::to_string() const { return table + '.' + core::unambiguous(name); }
