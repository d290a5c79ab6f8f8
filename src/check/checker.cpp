#include "check/checker.h"

#include <algorithm>
#include <unordered_set>

#include "base/errors.h"
#include "check/definitions.h"
#include "check/schedule.h"
#include "check/warning_search.h"
#include "check/working_catalog.h"

namespace tufa::core {
namespace {

std::vector<FileStatement> split_file(const SqlFile& file, size_t position) {
  StatementReader reader;
  reader.feed(file.text);
  reader.finish();
  std::vector<FileStatement> statements;
  while (std::optional<Statement> statement = reader.next()) {
    Outline outline = outline_of(statement->text);
    statements.push_back({position, statements.size(), std::move(*statement), std::move(outline)});
  }
  return statements;
}

// Without a span, it is at the statement's first word.
Error error_in(const FileStatement& statement, std::string_view code, Span span, std::string message,
               std::string hint = {}) {
  const Span start{statement.outline.begin, statement.outline.begin};
  Error error =
      placed_error({{}, span.known() ? span : start, std::move(message), std::move(hint)}, statement.source.text);
  error.code = code;
  return error;
}

bool makes(const ModelUse& use) { return use.effect == NameChange::Effect::Make; }

class Checker {
 public:
  Checker(const std::vector<SqlFile>& files, const Snapshot& snapshot)
      : files_(files), snapshot_(snapshot), catalog_(*snapshot.catalog), diagnostics_(files.size()) {}

  CheckReport run() {
    for (const SqlFile& file : files_) linked_.files.push_back(split_file(file, linked_.files.size()));
    link_models(linked_, files_, *snapshot_.catalog, snapshot_.options);
    for (const FileStatement* statement : schedule(linked_))
      files_[statement->file].is_in_catalog ? check_loaded_view(*statement) : check(*statement);
    const auto place = [](const Diagnostic& each) { return std::pair(each.detail.line, each.detail.column); };
    for (std::vector<Diagnostic>& of_file : diagnostics_) {
      std::ranges::stable_sort(of_file, {}, place);
      std::ranges::move(of_file, std::back_inserter(report_.diagnostics));
    }
    return std::move(report_);
  }

 private:
  void check(const FileStatement& statement) {
    ++report_.statements;
    catalog_.enter_file(statement.file);
    const FileStatement* fault = &statement;
    std::optional<Error> error = conflict_of(statement);
    const ModelUse* missing = error ? nullptr : broken_use(statement, true);
    if (missing != nullptr && statement.outline.kind == Outline::Kind::Drop) return;
    if (!error && missing == nullptr) error = run(statement);
    // The column may be one that a refused statement was to add.
    if (error && error->code == name_of(Code::UnknownColumn)) missing = broken_use(statement, false);
    if (missing != nullptr) {
      fault = fault_of(*missing->model);
      error = error_in(statement, "BROKEN_DEPENDENCY", missing->name.span,
                       format("not checked: it needs {}, which depends on the refused statement at {}",
                              missing->name.shown(), place_of(*fault)));
    } else if (error && error->code == name_of(Code::UnknownTable)) {
      explain_early_use(statement, *error);
    }
    for (const ModelUse& use : statement.uses) {
      if (use.effect && (error || use.effect != NameChange::Effect::Alter) && !is_foreign(use, statement))
        use.model->fault = error ? fault : nullptr;
    }
    if (error) add(Diagnostic::Severity::Error, *error, statement);
  }

  // Only those that the catalog still has: a later statement may have replaced one.
  void check_loaded_view(const FileStatement& statement) {
    const Outline& outline = statement.outline;
    if (outline.kind != Outline::Kind::CreateView || !outline.query.known()) return;
    Arena arena;
    const Workspace workspace(arena);
    const Table* view = snapshot_.catalog->find_exactly(outline.changes[0].name.path());
    const std::string_view text = statement.source.text;
    if (view == nullptr || view->view != text.substr(outline.query.begin, outline.query.end - outline.query.begin))
      return;
    ++report_.statements;
    const Result<void> planned = guarded(text, [&] { add_warnings(plan(statement, *snapshot_.catalog), statement); });
    if (!planned) add(Diagnostic::Severity::Error, planned.error(), statement);
  }

  std::optional<Error> run(const FileStatement& statement) {
    const Outline& outline = statement.outline;
    const Result<void> done = guarded(statement.source.text, [&] {
      if (outline.kind == Outline::Kind::PassedOver)
        return check_passed_over(statement.source.text, outline, snapshot_);
      const bool has_query = outline.kind == Outline::Kind::Query || outline.query.known();
      const std::vector<Warning> warnings = has_query ? plan(statement, catalog_.get()) : std::vector<Warning>();
      if (outline.is_definition()) define(statement);
      add_warnings(warnings, statement);
    });
    return done ? std::nullopt : std::optional(done.error());
  }

  std::vector<Warning> plan(const FileStatement& statement, const Catalog& catalog) const {
    WarningSearch search(statement.outline.kind);
    return search.finish(
        *compile_statement(statement.source.text, statement.outline, catalog, snapshot_, search.mode()));
  }

  void define(const FileStatement& statement) {
    // A DROP of another file's model is for before it is made or after it is read. An IF NOT EXISTS does nothing.
    if (std::ranges::any_of(statement.uses, [&](const ModelUse& use) { return is_foreign(use, statement); })) return;
    std::vector<const ObjectName*> made_private;
    for (const ModelUse& use : statement.uses) {
      if (use.effect && use.model->is_private && !in_use_.contains(use.model)) made_private.push_back(&use.name);
    }
    catalog_.change(made_private, [this, &statement](Catalog& catalog, List<const Table*> hidden) {
      apply_definition(catalog, statement.source.text, statement.outline, snapshot_, hidden);
    });
    for (const ModelUse& use : statement.uses) {
      if (use.effect && use.model->is_private) in_use_.insert(use.model);
    }
  }

  // Whether it makes or drops what another file makes.
  static bool is_foreign(const ModelUse& use, const FileStatement& statement) {
    return use.model->maker != nullptr && use.model->maker->file != statement.file &&
           (makes(use) || statement.outline.kind == Outline::Kind::Drop);
  }

  static const FileStatement* fault_of(const Model& model) {
    return model.fault != nullptr ? model.fault : model.second_maker;
  }

  // A use of a model for which a statement was refused.
  const ModelUse* broken_use(const FileStatement& statement, bool only_if_missing) const {
    Arena arena;
    const Workspace workspace(arena);
    const auto is_missing = [&](const ObjectName& name) {
      const Result<bool> missing = guarded({}, [&] { return catalog_.get().find(name.path(), {}) == nullptr; });
      return missing && *missing;
    };
    for (const ModelUse& use : statement.uses) {
      if (fault_of(*use.model) == nullptr || makes(use) || use.name.is_type) continue;
      if (!only_if_missing || (use.model->fault != nullptr && is_missing(use.name))) return &use;
    }
    return nullptr;
  }

  // What is wrong with it among the files, whatever its own text is like.
  std::optional<Error> conflict_of(const FileStatement& statement) const {
    for (const ModelUse& use : statement.uses) {
      if (!makes(use) || !is_foreign(use, statement) || statement.outline.if_not_exists) continue;
      return error_in(statement, name_of(Code::DuplicateName), use.name.span,
                      format("{} is also made at {}", use.name.shown(), place_of(*use.model->maker)),
                      "make it in one file, or make it TEMPORARY");
    }
    if (statement.cycle.empty()) return std::nullopt;
    constexpr size_t most_shown = 8;
    std::string chain;
    for (const Wait& wait : List<Wait>(statement.cycle).first(std::min(statement.cycle.size(), most_shown)))
      chain += format("{} needs {} ({})", chain.empty() ? "it" : ", which", wait.cause->name.shown(),
                      place_of(*wait.statement));
    if (statement.cycle.size() > most_shown)
      chain += format(", and so on through {} more", statement.cycle.size() - most_shown);
    const auto has_other_statements = [&](const Wait& wait) { return wait.statement->index > 0; };
    return error_in(statement, "CYCLIC_DEPENDENCY", statement.cycle[0].cause->name.span,
                    "this is part of a cycle: " + chain,
                    std::ranges::any_of(statement.cycle, has_other_statements)
                        ? "each statement also waits for those before it in its file"
                        : "");
  }

  // Other files may come in any order, so the user may expect the same of the statements in one.
  void explain_early_use(const FileStatement& statement, Error& error) const {
    for (const ModelUse& use : statement.uses) {
      const FileStatement* maker = use.model->maker;
      if (makes(use) || maker == nullptr || maker->file != statement.file || maker->index < statement.index) continue;
      const Error there = error_in(statement, {}, use.name.span, {});
      if (there.line == error.line && there.column == error.column)
        error.hint = maker == &statement ? "it cannot read itself" : "it is made only later, at " + place_of(*maker);
    }
  }

  std::string place_of(const FileStatement& statement) const {
    return format("{}:{}", files_[statement.file].name, statement.source.locate(error_in(statement, {}, {}, {})).line);
  }

  void add_warnings(const std::vector<Warning>& warnings, const FileStatement& statement) {
    for (const auto& [code, span, message, hint] : warnings) {
      add(Diagnostic::Severity::Warning,
          error_in(statement, warning_code_names[static_cast<size_t>(code)], span, message, hint), statement);
    }
  }

  void add(Diagnostic::Severity severity, Error error, const FileStatement& statement) {
    if (error.line == 0) error = error_in(statement, error.code, {}, error.message, error.hint);
    error.file = files_[statement.file].name;
    diagnostics_[statement.file].push_back({severity, statement.source.locate(std::move(error))});
  }

  const std::vector<SqlFile>& files_;
  const Snapshot& snapshot_;
  LinkedFiles linked_;
  WorkingCatalog catalog_;
  std::unordered_set<const Model*> in_use_;           // The private ones that hide their namesakes by now.
  std::vector<std::vector<Diagnostic>> diagnostics_;  // By file.
  CheckReport report_;
};

}  // namespace

CheckReport check_files(const std::vector<SqlFile>& files, const Snapshot& snapshot) {
  return Checker(files, snapshot).run();
}

}  // namespace tufa::core
