#include <tufa/lineage.h>

#include <array>
#include <map>
#include <set>

#include "base/text.h"
#include "emit/json_writer.h"

// A Lineage as JSON, as text and for Graphviz.
namespace tufa {
namespace {

using core::format;
using core::join;
using core::printable;

using ColumnList = std::vector<Lineage::Column>;
using IndirectList = std::vector<Lineage::Indirect>;

constexpr int64_t lineage_version = 1;

std::string_view role_word(Lineage::Role role) {
  constexpr auto words = std::to_array<std::string_view>({"filter", "group", "join", "order"});
  return words.at(static_cast<size_t>(role));
}

struct TargetWords {
  std::string_view json;
  std::string_view text;
};

TargetWords target_words(Lineage::Target::Kind kind) {
  constexpr auto words = std::to_array<TargetWords>(
      {{"insert", "Inserts into"}, {"createTable", "Creates table"}, {"createView", "Creates view"}});
  return words.at(static_cast<size_t>(kind));
}

void write_list(core::JsonWriter& json, const std::vector<std::string>& names) {
  json.array(names, [&](const std::string& name) { json.text(name); });
}

void write_list(core::JsonWriter& json, const ColumnList& columns) {
  json.array(columns, [&](const Lineage::Column& column) { json.text(column.to_string()); });
}

void write_list(core::JsonWriter& json, const IndirectList& columns) {
  json.objects(columns, [&](const Lineage::Indirect& indirect) {
    json.key("column").text(indirect.column.to_string());
    json.key("roles").array(indirect.roles, [&](Lineage::Role role) { json.word(role_word(role)); });
  });
}

std::string text_line(std::string_view label, const std::vector<std::string>& names) {
  return names.empty() ? "" : printable(format("{}: {}", label, join(names, ", "))) + '\n';
}

std::vector<std::string> column_names(const ColumnList& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const Lineage::Column& column : columns) names.push_back(column.to_string());
  return names;
}

std::string lines_by_role(const IndirectList& columns, std::string_view indent) {
  std::map<Lineage::Role, std::vector<std::string>> by_role;
  for (const Lineage::Indirect& indirect : columns) {
    for (const Lineage::Role role : indirect.roles) by_role[role].push_back(indirect.column.to_string());
  }
  std::string lines;
  for (const auto& [role, names] : by_role) lines += text_line(format("{}{}", indent, role_word(role)), names);
  return lines;
}

std::vector<std::string> without_bearing(const Lineage& lineage) {
  const std::vector<std::string> reads = column_names(lineage.reads);
  std::set<std::string> rest(reads.begin(), reads.end());
  for (const Lineage::Indirect& indirect : lineage.indirect) rest.erase(indirect.column.to_string());
  for (const Lineage::ResultColumn& column : lineage.columns) {
    for (const Lineage::Column& source : column.sources) rest.erase(source.to_string());
    for (const Lineage::Indirect& indirect : column.indirect) rest.erase(indirect.column.to_string());
  }
  return {rest.begin(), rest.end()};
}

// Graphviz reads escapes and entities even between quotes.
std::string dot_text(std::string_view text) {
  std::string label = "\"";
  for (const char c : printable(text)) {
    if (c == '"' || c == '\\') label += '\\';
    label += c;
    if (c == '&') label += "amp;";
  }
  return label + '"';
}

// Nodes go by numbers, so that a user's name is never more than a label.
class LineagePicture {
 public:
  explicit LineagePicture(const Lineage& lineage) {
    std::map<std::string_view, std::string> members;
    for (const Lineage::Column& column : lineage.reads)
      members[column.table] += format("    {} [label={}];\n", node_of(column), dot_text(column.name));
    for (size_t i = 0; i < lineage.tables.size(); ++i) {
      const std::string& nodes = members[lineage.tables[i]];
      // A cluster without a node is not drawn.
      add_cluster(format("table{}", i), lineage.tables[i],
                  nodes.empty() ? format("    table{} [label=\"(rows)\", shape=plaintext];\n", i) : nodes);
    }
    add_result(lineage);
    if (!lineage.views.empty()) dot_ += format("  label={};\n", dot_text("Views: " + join(lineage.views, ", ")));
  }

  std::string finish() const { return dot_ + "}\n"; }

 private:
  void add_result(const Lineage& lineage) {
    std::string nodes = lineage.indirect.empty() ? "" : "    rows [label=\"(rows)\", shape=plaintext];\n";
    for (size_t i = 0; i < lineage.columns.size(); ++i)
      nodes += format("    result{} [label={}];\n", i, dot_text(lineage.columns[i].name));
    add_cluster("result", lineage.target ? lineage.target->name : "result", nodes);
    for (size_t i = 0; i < lineage.columns.size(); ++i) {
      for (const Lineage::Column& source : lineage.columns[i].sources)
        dot_ += format("  {} -> result{};\n", node_of(source), i);
      add_dashed_edges(lineage.columns[i].indirect, format("result{}", i));
    }
    add_dashed_edges(lineage.indirect, "rows");
  }

  void add_cluster(std::string_view id, std::string_view label, std::string_view nodes) {
    dot_ += format("  subgraph cluster_{} {{\n    label={};\n{}  }}\n", id, dot_text(label), nodes);
  }

  void add_dashed_edges(const IndirectList& columns, std::string_view to) {
    for (const Lineage::Indirect& indirect : columns) {
      dot_ += format("  {} -> {} [style=dashed, label=\"{}\"];\n", node_of(indirect.column), to,
                     join(indirect.roles, ", ", role_word));
    }
  }

  std::string node_of(const Lineage::Column& column) {
    return format("column{}", numbers_.try_emplace(column.to_string(), numbers_.size()).first->second);
  }

  std::string dot_ = "digraph lineage {\n  rankdir=LR;\n  node [shape=box];\n";
  std::map<std::string, size_t> numbers_;
};

}  // namespace

std::string Lineage::to_json() const {
  core::JsonWriter json;
  json.object([&] {
    json.key("version").number(lineage_version);
    if (target) {
      json.key("target").object([&] {
        json.key("kind").word(target_words(target->kind).json);
        json.key("name").text(target->name);
      });
    }
    write_list(json.key("tables"), tables);
    write_list(json.key("views"), views);
    json.key("columns").objects(columns, [&](const ResultColumn& column) {
      json.key("name").text(column.name);
      write_list(json.key("sources"), column.sources);
      write_list(json.key("indirect"), column.indirect);
    });
    write_list(json.key("indirect"), indirect);
    write_list(json.key("reads"), reads);
    json.key("named").object([&] {
      write_list(json.key("tables"), named.tables);
      write_list(json.key("views"), named.views);
      write_list(json.key("columns"), named.columns);
      write_list(json.key("excluded"), named.excluded);
    });
  });
  return json.finish();
}

std::string Lineage::to_text() const {
  std::string text = target ? text_line(target_words(target->kind).text, {target->name}) : "";
  text += text_line("Tables", tables) + text_line("Views", views) + "Columns:\n";
  for (const ResultColumn& column : columns) {
    const std::string sources = column.sources.empty() ? "no column" : join(column_names(column.sources), ", ");
    text += printable(format("  {} <- {}", column.name, sources)) + '\n' + lines_by_role(column.indirect, "    ");
  }
  if (!indirect.empty()) text += "Rows:\n" + lines_by_role(indirect, "  ");
  return text + text_line("Also reads", without_bearing(*this)) + text_line("Excludes", column_names(named.excluded));
}

std::string Lineage::to_dot() const { return LineagePicture(*this).finish(); }

}  // namespace tufa
