#include "check/checker.h"

#include <algorithm>
#include <map>

#include "base/errors.h"
#include "check/definitions.h"
#include "check/file_statements.h"
#include "check/warning_search.h"
#include "check/working_catalog.h"

namespace tufa::core {
namespace {

// Without a span, it is at the statement's first word.
Error error_in(const FileStatement& statement, std::string_view code, Span span, std::string message,
               std::string hint = {}) {
  const Span start{statement.outline.begin, statement.outline.begin};
  Error error =
      placed_error({{}, span.known() ? span : start, std::move(message), std::move(hint)}, statement.sql.text);
  error.code = code;
  return error;
}

Error in_file(Error error, const FileStatement& statement) {
  return statement.start.locate(statement.sql.locate(std::move(error)));
}

bool makes(const ModelUse& use) { return use.effect == NameChange::Effect::Make; }

class Checker {
 public:
  Checker(const std::vector<SqlFile>& files, const Snapshot& snapshot)
      : files_(files), snapshot_(snapshot), catalog_(*snapshot.catalog), diagnostics_(files.size()) {}

  CheckReport run() {
    for (size_t file = 0; file < files_.size(); ++file) {
      linked_.files.emplace_back();
      if (!files_[file].is_in_catalog) {
        linked_.files.back() = split_file(files_[file], file);
        continue;
      }
      for (const LoadedView& view : loaded_views(files_[file], file, *snapshot_.catalog)) check_loaded_view(view);
    }
    link_models(linked_, *snapshot_.catalog, snapshot_.options);
    for (const FileStatement* statement : schedule(linked_)) check(*statement);
    check_views_again();
    const auto place = [](const Diagnostic& each) { return std::pair(each.detail.line, each.detail.column); };
    for (std::vector<Diagnostic>& of_file : diagnostics_) {
      std::ranges::stable_sort(of_file, {}, place);
      std::ranges::move(of_file, std::back_inserter(report_.diagnostics));
    }
    return std::move(report_);
  }

 private:
  struct MadeView {
    const FileStatement* statement;
    size_t changes_before;
  };

  void check(const FileStatement& statement) {
    ++report_.statements;
    catalog_.enter_file(statement.file);
    follow_transaction(statement);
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
    } else if (error && statement.sql.text.substr(statement.outline.begin).starts_with('\\')) {
      error->hint = "psql's commands are not followed here; give a dump as a catalog";
    }
    for (const ModelUse& use : statement.uses) {
      if (use.effect && (error || use.effect != NameChange::Effect::Alter) && !is_foreign(use, statement))
        use.model->fault = error ? fault : nullptr;
    }
    if (error) add(Diagnostic::Severity::Error, *error, statement);
  }

  void follow_transaction(const FileStatement& statement) {
    if (statement.rolls_back_to) catalog_.restore(*statement.rolls_back_to);
    if (statement.is_rolled_back_to) catalog_.save(statement.index);
  }

  // The catalog knows what the view's names mean by now. Its own text gives the better place, if it has the same fault.
  void check_loaded_view(const LoadedView& loaded) {
    ++report_.statements;
    const FileStatement& statement = loaded.statement;
    const Catalog& catalog = *snapshot_.catalog;
    const Result<void> stored = guarded(statement.sql.text, [&] {
      check_stored_view(catalog, *loaded.view, loaded.scannable, statement.outline, snapshot_);
    });
    const Result<void> written = guarded(statement.sql.text, [&] {
      if (statement.outline.query.known()) add_warnings(plan(loaded.scannable, statement.outline, catalog), statement);
    });
    if (stored) return;
    const bool is_same = !written && stored.error().message.ends_with(written.error().message);
    add(Diagnostic::Severity::Error, is_same ? written.error() : stored.error(), statement);
  }

  // A later statement may have dropped or changed what a view reads.
  void check_views_again() {
    for (const auto& [id, made] : views_) {
      const FileStatement& statement = *made.statement;
      if (made.changes_before == changes_) continue;
      catalog_.enter_file(statement.file);
      const Table* view = catalog_.get().find_by_id(id);
      if (view == nullptr || view->view.empty()) continue;
      const Result<void> planned = guarded(statement.sql.text, [&] {
        check_stored_view(catalog_.get(), *view, statement.sql.text, statement.outline, snapshot_);
      });
      if (planned) continue;
      Error error = planned.error();
      error.hint = "a later statement changes what it reads";
      add(Diagnostic::Severity::Error, error, statement);
    }
  }

  std::optional<Error> run(const FileStatement& statement) {
    const Outline& outline = statement.outline;
    const std::string& sql = statement.sql.text;
    const Result<void> done = guarded(sql, [&] {
      if (outline.kind != Outline::Kind::Query) check_non_query(sql, outline, snapshot_);
      const bool has_query = outline.kind == Outline::Kind::Query || outline.query.known();
      const std::vector<Warning> warnings = has_query ? plan(sql, outline, catalog_.get()) : std::vector<Warning>();
      if (outline.is_definition()) define(statement);
      add_warnings(warnings, statement);
      Arena arena;
      const Workspace workspace(arena);
      if (outline.begin > 0) add_warnings(unknown_options(options_of(sql, outline), snapshot_.options), statement);
    });
    return done ? std::nullopt : std::optional(done.error());
  }

  std::vector<Warning> plan(std::string_view sql, const Outline& outline, const Catalog& catalog) const {
    WarningSearch search(outline.kind);
    return search.finish(*compile_statement(sql, outline, catalog, snapshot_, search.mode()));
  }

  void define(const FileStatement& statement) {
    // A DROP of another file's model is for before it is made or after it is read. An IF NOT EXISTS does nothing.
    const auto is_left_out = [&](const ObjectName& name) {
      return std::ranges::any_of(statement.uses, [&](const ModelUse& use) {
        return use.name.span.begin == name.span.begin && is_foreign(use, statement);
      });
    };
    const auto left_out =
        static_cast<size_t>(std::ranges::count_if(statement.outline.changes, is_left_out, &NameChange::name));
    if (left_out > 0 && (statement.outline.kind != Outline::Kind::Drop || left_out == statement.outline.changes.size()))
      return;
    const std::string sql =
        left_out == 0 ? statement.sql.text : without_dropped_names(statement.sql.text, statement.outline, is_left_out);
    std::vector<WorkingCatalog::PrivateName> made_private;
    for (const ModelUse& use : statement.uses) {
      if (use.effect && use.model->is_private && !catalog_.is_private(use.model->key))
        made_private.push_back({&use.name, use.model->key});
    }
    const bool changes_table = std::ranges::any_of(statement.outline.changes, [&](const NameChange& change) {
      return change.effect == NameChange::Effect::Alter || table_named(change.name) != nullptr;
    });
    catalog_.change(made_private, [this, sql](Catalog& catalog, List<const Table*> hidden) {
      apply_definition(catalog, sql, outline_of(sql), snapshot_, hidden);
    });
    if (statement.undone_from) return;
    changes_ += changes_table ? 1 : 0;
    if (statement.outline.kind != Outline::Kind::CreateView || statement.outline.is_temporary) return;
    if (const Table* view = table_named(statement.outline.changes[0].name)) views_[view->id] = {&statement, changes_};
  }

  const Table* table_named(const ObjectName& name) const {
    Arena arena;
    const Workspace workspace(arena);
    return catalog_.get().find_exactly(name.path());
  }

  // Whether it makes or drops what another file makes.
  static bool is_foreign(const ModelUse& use, const FileStatement& statement) {
    return use.effect && use.model->maker != nullptr && use.model->maker->file != statement.file &&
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
    return format("{}:{}", files_[statement.file].name, in_file(error_in(statement, {}, {}, {}), statement).line);
  }

  void add_warnings(const std::vector<Warning>& warnings, const FileStatement& statement) {
    for (const auto& [code, span, message, hint] : warnings) {
      const Error warning = error_in(statement, warning_code_names[static_cast<size_t>(code)], span, message, hint);
      // An earlier statement's SET has had its warning there.
      if (warning.line > statement.sql.added_lines) add(Diagnostic::Severity::Warning, warning, statement);
    }
  }

  void add(Diagnostic::Severity severity, Error error, const FileStatement& statement) {
    if (error.line == 0) error = error_in(statement, error.code, {}, error.message, error.hint);
    error.file = files_[statement.file].name;
    diagnostics_[statement.file].push_back({severity, in_file(std::move(error), statement)});
  }

  const std::vector<SqlFile>& files_;
  const Snapshot& snapshot_;
  LinkedFiles linked_;
  WorkingCatalog catalog_;
  size_t changes_ = 0;  // To tables and views that were there.
  std::map<TableId, MadeView> views_;
  std::vector<std::vector<Diagnostic>> diagnostics_;  // By file.
  CheckReport report_;
};

}  // namespace

CheckReport check_files(const std::vector<SqlFile>& files, const Snapshot& snapshot) {
  return Checker(files, snapshot).run();
}

}  // namespace tufa::core
