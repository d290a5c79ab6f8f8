#include <algorithm>
#include <iomanip>
#include <sstream>

#include "cli/commands.h"
#include "cli/json.h"
#include "cli/query_log.h"
#include "cli/session.h"

namespace tufa::cli {
namespace {

// A number keeps its own digits, which a double might not hold.
std::string values_of(const TemplateSlot& slot, const char* separator) {
  std::string text;
  for (const std::string& value : slot.values)
    text.append(text.empty() ? "" : separator).append(slot.is_text ? dump(value) : value);
  return text;
}

std::string as_json(const Template& normalized, bool has_guards) {
  std::string literals;
  Json guards = Json::array();
  size_t position = 0;
  for (const TemplateSlot& slot : normalized.slots) {
    literals.append(literals.empty() ? "" : ",").append(values_of(slot, ","));
    if (!slot.guards.empty())
      guards.push_back({{"literal", position}, {"count", slot.values.size()}, {"dependsOn", slot.guards}});
    position += slot.values.size();
  }
  return "{\"template\":" + dump(normalized.text) + ",\"literals\":[" + literals + "]" +
         (has_guards ? ",\"guards\":" + dump(guards) : "") + "}";
}

std::string as_text(const Template& normalized, bool has_guards) {
  std::string text = normalized.text;
  for (const TemplateSlot& slot : normalized.slots) {
    text += "\n  " + values_of(slot, ", ");
    for (const std::string& guard : slot.guards) text += (&guard == slot.guards.data() ? "  guarded: " : "; ") + guard;
    if (has_guards && slot.guards.empty()) text += "  free";
  }
  return text;
}

// Without a catalog there is no plan, and so no guards, but there is still a template.
Result<std::string> normalize(const std::string& sql, const Planner& planner, const Arguments& arguments) {
  const Result<Template> guarded = planner.normalize_with_guards(sql);
  const Result<Template> normalized = guarded ? guarded : planner.normalize(sql);
  if (!normalized) return normalized.error();
  if (arguments.wants_json()) return as_json(*normalized, static_cast<bool>(guarded));
  const bool explains = !guarded && !arguments.catalogs.empty();
  return as_text(*normalized, static_cast<bool>(guarded)) +
         (explains ? "\n  guards unknown: " + guarded.error().message : "");
}

class Summary {
 public:
  explicit Summary(const Session& session)
      : planner_(session.planner),
        cached_(session.planner_with_cache(true)),
        has_catalog_(!session.arguments.catalogs.empty()) {}

  // With a catalog the queries go through a real cache, guards and evictions included. Otherwise every repeat counts.
  Result<std::string> add_query(const std::string& sql) {
    const Result<Template> normalized = cached_.normalize(sql);
    if (!normalized) return normalized.error();
    if (!has_catalog_) {
      add_repeat(normalized->text);
    } else {
      cached_.set_catalog(planner_.catalog());  // The script may have changed it.
      const Result<Plan> plan = cached_.plan(sql);
      add(normalized->text, plan && plan->from_cache());
    }
    return std::string();
  }

  void add_log(const std::string& text, const std::string& path) {
    for_each_log_record(text, path, [&](const Json& record) {
      record.contains("error") ? add(record["template"], false) : add_repeat(record["template"]);
    });
  }

  std::string render(bool as_json) const {
    std::vector<std::pair<std::string, Count>> rows(counts_.begin(), counts_.end());
    std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second.queries; });
    const double rate =
        total_.queries == 0 ? 0 : static_cast<double>(total_.hits) / static_cast<double>(total_.queries);
    Json json{{"queries", total_.queries}, {"expectedHitRate", rate}, {"templates", Json::array()}};
    std::ostringstream text;
    text << " queries     hits  template\n";
    for (const auto& [key, count] : rows) {
      json["templates"].push_back({{"template", key}, {"count", count.queries}, {"hits", count.hits}});
      text << std::setw(8) << count.queries << std::setw(9) << count.hits << "  " << key << '\n';
    }
    text << total_.queries << " queries, " << rows.size() << " templates, expected hit rate " << std::fixed
         << std::setprecision(1) << 100 * rate << '%';
    return as_json ? dump(json) : text.str();
  }

 private:
  struct Count {
    size_t queries = 0;
    size_t hits = 0;
  };

  void add_repeat(const std::string& key) { add(key, counts_.contains(key)); }
  void add(const std::string& key, bool is_hit) {
    for (Count* count : {&counts_[key], &total_}) {
      ++count->queries;
      count->hits += is_hit ? 1 : 0;
    }
  }

  const Planner& planner_;
  Planner cached_;
  bool has_catalog_;
  std::map<std::string, Count> counts_;
  Count total_;
};

void summarize(Session& session) {
  Summary summary(session);
  const Answer add_query = [&](const std::string& sql) { return summary.add_query(sql); };
  for (const std::string& script : session.arguments.queries) session.run_script(script, "", add_query);
  for (const std::string& path : session.arguments.inputs) {
    std::string text;
    read_input(path, [&](std::string_view bytes) { text += bytes; });
    is_query_log(text) ? summary.add_log(text, path) : session.run_script(text, path, add_query);
  }
  print(summary.render(session.arguments.wants_json()), session.arguments.wants_json());
}

}  // namespace

int run_normalize(const Arguments& arguments) {
  Session session(arguments);
  session.script.answers_all = true;
  if (arguments.summary) {
    summarize(session);
  } else {
    session.for_each_statement([&](const std::string& sql) { return normalize(sql, session.planner, arguments); });
  }
  return session.finish();
}

}  // namespace tufa::cli
