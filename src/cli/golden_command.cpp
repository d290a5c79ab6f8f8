#include <fstream>
#include <iostream>

#include "cli/commands.h"
#include "cli/json.h"
#include "cli/session.h"

namespace tufa::cli {
namespace {

struct Outcome {
  std::string file;
  GoldenBlock block;
};

// XML cannot hold bytes that are not UTF-8, most control characters, U+FFFE or U+FFFF, even as references.
std::string as_xml(const std::string& bytes) {
  const auto text = Json::parse(dump(bytes)).get<std::string>();
  std::string xml;
  for (const char c : text) {
    if (c == '<' || c == '>' || c == '&' || c == '"' || c == '\t' || c == '\r') {
      xml += "&#" + std::to_string(c) + ";";
      continue;
    }
    xml += static_cast<unsigned char>(c) < ' ' && c != '\n' ? '?' : c;
    if (xml.ends_with("\xEF\xBF\xBE") || xml.ends_with("\xEF\xBF\xBF")) xml.replace(xml.size() - 3, 3, "?");
  }
  return xml;
}

void write_junit(const std::string& path, const std::vector<Outcome>& outcomes, size_t failed) {
  std::ofstream xml(path);
  if (!xml) fail_io("cannot write " + path);
  xml << R"(<?xml version="1.0" encoding="UTF-8"?>)" << "\n<testsuite name=\"tufa golden\" tests=\"" << outcomes.size()
      << "\" failures=\"" << failed << "\">\n";
  for (const auto& [file, block] : outcomes) {
    xml << "  <testcase classname=\"" << as_xml(file) << "\" name=\"line " << block.line << "\" file=\"" << as_xml(file)
        << "\" line=\"" << block.line << "\">";
    if (!block.failure.empty()) xml << "<failure>" << as_xml(block.failure) << "</failure>";
    xml << "</testcase>\n";
  }
  xml << "</testsuite>\n";
  xml.close();
  if (!xml) fail_io("cannot write " + path);
}

}  // namespace

int run_golden(const Arguments& arguments) {
  const Planner planner = make_planner(arguments);
  std::vector<Outcome> outcomes;
  bool any_unreadable = false;
  for (const std::string& path : arguments.inputs) {
    for (const std::string& file : or_exit(find_golden_files(path))) {
      const auto select = [&](size_t line, std::string_view block) {
        return (file + ":" + std::to_string(line) + "\n").append(block).find(arguments.filter) != std::string::npos;
      };
      const Result<std::vector<GoldenBlock>> blocks = run_golden_file(file, planner, {arguments.update, select});
      any_unreadable |= !blocks;
      for (const GoldenBlock& block :
           blocks ? *blocks : std::vector<GoldenBlock>{{1, blocks.error().to_string() + "\n"}})
        outcomes.push_back({file, block});
    }
  }
  if (outcomes.empty()) throw UsageError{{"BAD_SETTING", "no block matches --filter " + arguments.filter}};
  size_t failed = 0;
  size_t updated = 0;
  for (const auto& [file, block] : outcomes) {
    updated += block.updated ? 1 : 0;
    failed += block.failure.empty() ? 0 : 1;
    if (!block.failure.empty()) std::cout << file << ':' << block.line << ": failed\n" << block.failure;
  }
  std::cout << outcomes.size() - failed << " passed, " << failed << " failed";
  std::cout << (arguments.update ? ", " + std::to_string(updated) + " updated\n" : "\n");
  if (!arguments.junit.empty()) write_junit(arguments.junit, outcomes, failed);
  return any_unreadable ? misused : failed > 0 ? refused : planned;
}

}  // namespace tufa::cli
