#include <algorithm>

#include "catalog/ddl/foreign_keys.h"
#include "catalog/ddl/statements.h"
#include "catalog/ddl/table_items.h"
#include "types/type_names.h"

// An action that is not known here makes the table unusable, since it may have ended a fact. In code that may or may
// not run, an action that ends a fact is applied, and one that adds a fact is not.
namespace tufa::core {
namespace {

// Actions on storage, ownership, triggers and the like.
constexpr std::string_view harmless_actions =
    "OWNER SET RESET UNSET CLUSTER REPLICA FORCE OPTIONS COMMENT ALGORITHM LOCK AUTO_INCREMENT ROW_FORMAT "
    "AVG_ROW_LENGTH "
    "CHECKSUM COMPRESSION ENCRYPTION KEY_BLOCK_SIZE MAX_ROWS MIN_ROWS PACK_KEYS STATS_PERSISTENT STATS_AUTO_RECALC "
    "STATS_SAMPLE_PAGES DELAY_KEY_WRITE TABLESPACE DISCARD IMPORT CHECK NOCHECK DEPENDS";
// These take lists, and end the statement.
constexpr std::string_view harmless_last_actions =
    "ORDER PARTITION TRUNCATE COALESCE REORGANIZE EXCHANGE ANALYZE OPTIMIZE REBUILD REPAIR REMOVE";

bool any_constraint(const Constraint& /*constraint*/) { return true; }

class TableAlteration {
 public:
  TableAlteration(History& history, DdlCursor& in, TableDraft& draft, bool is_only)
      : history_(history), in_(in), draft_(draft), scope_{history.catalog, history.search_path}, is_only_(is_only) {}

  // False if it concerns no planner.
  bool action() {
    start_ = in_.peek().span;
    if (in_.at_any("WITH WITHOUT") && in_.at_any("CHECK NOCHECK VALIDATION", 1)) {
      checks_old_rows_ &= in_.at("WITH") && !in_.at("NOCHECK", 1);
      in_.skip();
      in_.skip();
      if (in_.at_item_end()) return false;
    }
    if (in_.at("NOCHECK")) end_foreign_keys();
    if (in_.take({"ADD"})) return add();
    if (in_.take({"DROP"})) return drop();
    if (in_.take({"ALTER"})) return alter();
    if (in_.take({"MODIFY"})) return modify();
    if (in_.at_any("ENABLE DISABLE")) return switch_on_or_off();
    if (in_.take({"CHANGE"})) {
      in_.take({"COLUMN"});
      const bool may_be_absent = in_.take({"IF", "EXISTS"});
      const Name name = in_.name();
      may_be_absent&& draft_.find(name) == nullptr ? in_.skip_item() : redefine_column(name);
    } else if (in_.take({"RENAME"})) {
      rename();
    } else if (in_.take({"SET", "SCHEMA"})) {
      history_.require_certain(start_);
      history_.rename(draft_, keep({in_.name(), draft_.table.path.back()}));
    } else if (in_.take({"VALIDATE", "CONSTRAINT"})) {
      validated_.push_back(in_.name());
    } else if (!change_family() && !change_options()) {
      return pass_over();
    }
    return true;
  }

  // Engines add constraints after all else, whatever the order of the actions.
  void finish() {
    for (ConstraintItem& item : history_.is_certain ? std::span(added_) : std::span<ConstraintItem>()) {
      item.constraint.passes_to_children &= !is_only_ || !item.constraint.is_key() || !draft_.options.is_partitioned;
      add_constraint(draft_, item);
      if (is_only_ || item.constraint.kind != Constraint::Kind::NotNull) continue;
      for (TableDraft* child : history_.descendants(draft_)) inherit_not_null(draft_, *child, item.columns[0]);
    }
    for (const ConstraintItem& item : checks_old_rows_ ? std::span(added_) : std::span<ConstraintItem>())
      add_foreign_key(history_, draft_, item);
    for (DeclaredForeignKey& key : draft_.foreign_keys) {
      if (key.holds == Constraint::Holds::ForNewRows && history_.is_certain &&
          std::ranges::count(validated_, key.name) > 0)
        key.holds = Constraint::Holds::Always;
    }
    for (Constraint& constraint : draft_.constraints) {
      const bool is_validated =
          std::ranges::any_of(validated_, [&](const Name& name) { return constraint.is_named(name); });
      if (is_validated && constraint.holds == Constraint::Holds::ForNewRows && history_.is_certain)
        constraint.holds = Constraint::Holds::Always;
    }
  }

 private:
  // Also those that this statement adds.
  void end_foreign_keys() {
    draft_.end_foreign_keys();
    checks_old_rows_ = false;
  }

  bool pass_over() {
    const bool is_last = in_.at_any(harmless_last_actions) || in_.at_any("PARTITION", 1);
    if (!is_last && !in_.at_any(harmless_actions) && !(in_.at("NO") && in_.at_any("FORCE DEPENDS", 1)))
      in_.fail_expected("an action of ALTER TABLE that tufa knows");
    is_last ? in_.skip_rest() : skip_action();
    return false;
  }

  // What is passed over must not swallow the next action.
  void skip_action() {
    for (in_.skip(); !in_.at_item_end(); in_.skip()) {
      if (in_.at("ENGINE") && in_.peek(1).kind == Tok::EQUAL && change_options()) return;
      if (in_.at_any("ALTER DROP ADD RENAME MODIFY") && in_.peek(1).kind != Tok::FINISH)
        in_.fail_expected(", before the next action");
    }
  }

  // Such a word names a column where the table has one of that name.
  bool take_keyword(std::string_view words) { return draft_.find(Name(in_.word())) == nullptr && in_.take_any(words); }

  bool at_system_period() const {
    return (in_.at("SYSTEM") && in_.at("VERSIONING", 1)) || (in_.at("PERIOD") && in_.at("FOR", 1));
  }
  bool at_partition() const {
    return in_.at("PARTITION") && draft_.find(Name("PARTITION")) == nullptr && !at_known_type(in_, scope_, 1);
  }

  // Calls `change` with the table and with each descendant that has the column.
  void for_each_holder(const Name& name, bool reaches_children, FunctionRef<void(TableDraft&, TableColumn&)> change) {
    change(draft_, draft_.get(name, in_.since(start_)));
    for (TableDraft* child : reaches_children ? history_.descendants(draft_) : std::vector<TableDraft*>()) {
      if (TableColumn* column = child->find(name)) change(*child, *column);
    }
  }

  void change_shape() {
    history_.require_certain(start_);
    if (!draft_.table.view.empty()) refuse(start_, "this change to a view", "make the view again");
  }

  bool add() {
    if (at_partition() || at_system_period()) {
      in_.skip_rest();
      return false;
    }
    if (at_constraint(in_) || in_.at("DEFAULT")) {
      added_.push_back(read_constraint(in_));
      return true;
    }
    in_.take_any("COLUMN COLUMNS");
    const bool may_exist = in_.take({"IF", "NOT", "EXISTS"});
    const bool is_list = in_.take(Tok::OPEN);
    do {
      if (is_list && at_constraint(in_)) {
        added_.push_back(read_constraint(in_));
      } else if (const ColumnItem item = read_column(in_, scope_, draft_.options);
                 !may_exist || draft_.find(item.column.name) == nullptr) {
        add_column(item);
      }
    } while (is_list && in_.take(Tok::COMMA));
    if (is_list) in_.expect(Tok::CLOSE);
    return true;
  }

  void add_column(const ColumnItem& item) {
    change_shape();
    draft_.add_column(item.column, item.span);
    TableColumn inherited = item.column;
    inherited.is_inherited = true;
    for (TableDraft* child : history_.descendants(draft_)) {
      if (child->find(inherited.name) == nullptr) child->add_column(inherited, item.span);
    }
    finish_column(item);
  }

  void finish_column(const ColumnItem& item) {
    if (item.after) draft_.move_column(item.column.name, *item.after, item.span);
    for (const ConstraintItem& constraint : item.constraints) added_.push_back(constraint);
  }

  bool drop() {
    if (at_partition() || at_system_period() || (in_.at("IF") && in_.at("PARTITION", 2))) {
      in_.skip_rest();
      return false;
    }
    if (in_.take({"PRIMARY", "KEY"})) {
      drop_constraints(of_kind(Constraint::Kind::PrimaryKey));
    } else if (in_.at("UNIQUE") && in_.peek(1).kind == Tok::OPEN) {
      drop_constraints(of_kind(Constraint::Kind::Unique));
    } else if (in_.take({"FOREIGN", "KEY"}) || take_keyword("CHECK")) {
      in_.take({"IF", "EXISTS"});
      draft_.drop_foreign_keys(DdlCursor(in_).name());
      drop_constraints(draft_.constraints_named(
          in_.name(), true, [](const Constraint& each) { return each.kind == Constraint::Kind::Other; }));
    } else if (in_.at("CONSTRAINT") || (in_.at_any("INDEX KEY") && in_.peek(1).kind != Tok::COMMA &&
                                        in_.peek(1).kind != Tok::FINISH && !in_.at_any("CASCADE RESTRICT", 1))) {
      const bool is_index = !in_.name().is("CONSTRAINT");
      const bool may_be_absent = in_.take({"IF", "EXISTS"});
      if (!is_index) draft_.drop_foreign_keys(DdlCursor(in_).name());
      drop_constraints(find_constraints(draft_, in_.name(), may_be_absent, is_index));
    } else {
      drop_column();
    }
    // It may take views with it.
    history_.catalog.has_unseen_changes |= in_.at("CASCADE");
    in_.take_any("CASCADE RESTRICT");
    if (in_.peek().kind == Tok::OPEN) in_.skip();
    return true;
  }

  std::vector<Constraint*> of_kind(Constraint::Kind kind) {
    return draft_.constraints_where([&](const Constraint& each) { return each.kind == kind; });
  }

  void drop_constraints(const std::vector<Constraint*>& dropped) { drop_with_children(history_, draft_, dropped); }

  void drop_column() {
    in_.take({"COLUMN"});
    const bool may_be_absent = in_.take({"IF", "EXISTS"});
    const Name name = in_.name();
    if (!in_.at_item_end() && !in_.at_any("CASCADE RESTRICT")) in_.fail_expected("the end of DROP COLUMN");
    if (may_be_absent && draft_.find(name) == nullptr) return;
    change_shape();
    draft_.get(name, in_.since(start_));
    drop_column_from(draft_, name);
  }

  // A child keeps a column that is also its own, or another parent's.
  void drop_column_from(TableDraft& table, const Name& name) {
    Workspace::check_stack();
    history_.forget_cubes_of(table.table);
    table.drop_column(name);
    for (const TableId id : table.children) {
      TableDraft& child = history_.edit(id);
      TableColumn* column = child.find(name);
      const auto has_it = [&](TableId parent) { return history_.edit(parent).find(name) != nullptr; };
      if (column == nullptr || std::ranges::any_of(child.parents, has_it)) continue;
      if (is_only_) column->is_inherited = false;
      if (column->is_inherited || table.options.is_partitioned) drop_column_from(child, name);
    }
  }

  bool alter() {
    if (in_.take({"CONSTRAINT"})) return change_enforcement();
    if (take_keyword("INDEX CHECK")) {
      in_.skip_item();
      return false;
    }
    in_.take({"COLUMN"});
    DdlCursor at_name = in_;
    const Name name = in_.name();
    if (in_.take({"SET", "NOT", "NULL"})) {
      added_.push_back({{.kind = Constraint::Kind::NotNull}, keep({name}), {}, in_.since(start_)});
    } else if (in_.take({"DROP", "NOT", "NULL"})) {
      for_each_holder(name, !is_only_, [](TableDraft& table, TableColumn& column) { table.allow_null(column); });
    } else if (in_.take({"TYPE"}) || in_.take({"SET", "DATA", "TYPE"}) || in_.take({"SET", "TYPE"})) {
      retype_column(name);
    } else if (in_.at("SET") && in_.at_any("VISIBLE INVISIBLE", 1)) {
      change_shape();
      draft_.get(name, in_.since(start_)).is_invisible = in_.at("INVISIBLE", 1);
      in_.skip_item();
    } else if (in_.take({"DROP", "EXPRESSION"})) {
      for_each_holder(name, !is_only_, [](TableDraft& /*table*/, TableColumn& column) { column.is_generated = false; });
      in_.take({"IF", "EXISTS"});
    } else if (at_known_type(in_, scope_)) {
      // SQL Server's form.
      redefine_column(name, at_name);
      in_.skip_item();
    } else {
      const bool is_harmless =
          in_.at("DROP") ? in_.at_any("DEFAULT IDENTITY COMMENT MASKING MASKED PERSISTED", 1)
                         : in_.at_any("SET ADD RESET RESTART OPTIONS COMMENT") && !in_.at_any("NOT NULL NULLABLE", 1);
      if (!is_harmless) in_.fail_expected("an action of ALTER COLUMN that tufa knows");
      skip_action();
      return false;
    }
    return true;
  }

  void retype_column(const Name& name) {
    change_shape();
    TableColumn like;
    read_column_type(in_, scope_, like);
    if (std::string_view collation; take_collation(in_, collation)) like.type = with_collation(like.type, collation);
    if (in_.at("USING")) in_.skip_item();
    history_.forget_cubes_of(draft_.table);
    for_each_holder(name, true, [&](TableDraft& table, TableColumn& column) {
      like.is_generated = column.is_generated;
      table.retype_column(column, like);
    });
  }

  bool modify() {
    if (in_.take({"CONSTRAINT"})) return change_enforcement();
    in_.take({"COLUMN"});
    const bool may_be_absent = in_.take({"IF", "EXISTS"});
    const Name name = DdlCursor(in_).name();
    if (may_be_absent && draft_.find(name) == nullptr) {
      in_.skip_item();
    } else {
      redefine_column(name);
    }
    return true;
  }

  void redefine_column(const Name& old_name) { redefine_column(old_name, in_); }

  // The new definition is whole: a NOT NULL that it does not repeat is gone.
  void redefine_column(const Name& old_name, DdlCursor& in) {
    change_shape();
    if (draft_.find(old_name) == nullptr && !at_known_type(in, scope_, 1)) in.fail_expected("a column and its type");
    const ColumnItem item = read_column(in, scope_, draft_.options);
    history_.forget_cubes_of(draft_.table);
    for_each_holder(old_name, true, [&](TableDraft& table, TableColumn& column) {
      table.allow_null(column);
      table.retype_column(column, item.column);
      table.rename_column(old_name, item.column.name, item.span);
    });
    finish_column(item);
  }

  // Whether a constraint that is switched on again holds for the old rows differs between engines.
  bool change_enforcement() {
    draft_.drop_foreign_keys(DdlCursor(in_).name());
    const std::vector<Constraint*> changed = draft_.constraints_named(in_.name(), false, any_constraint);
    Constraint stated;
    while (!in_.at_item_end()) {
      if (!take_enforcement(in_, stated)) in_.skip();
    }
    for (Constraint* constraint : changed) {
      if (stated.holds != Constraint::Holds::Always) constraint->holds = Constraint::Holds::Never;
    }
    return true;
  }

  bool switch_on_or_off() {
    const bool is_off = in_.name().is("DISABLE");
    in_.take_any("VALIDATE NOVALIDATE");
    std::vector<Constraint*> named;
    // Triggers are what enforces a foreign key in PostgreSQL, on both of its tables.
    if (is_off && in_.at_any("TRIGGER CONSTRAINT ALL")) end_foreign_keys();
    // Under row security a reader may see a row and not its parent.
    if (!is_off && in_.at("ROW") && in_.at("LEVEL", 1)) draft_.options.enforces_foreign_keys = false;
    if (!draft_.options.enforces_foreign_keys) end_foreign_keys();
    if (in_.take({"CONSTRAINT"})) named = draft_.constraints_named(in_.name(), false, any_constraint);
    if (in_.at_any("PRIMARY UNIQUE"))
      named = of_kind(in_.at("PRIMARY") ? Constraint::Kind::PrimaryKey : Constraint::Kind::Unique);
    for (Constraint* constraint : named) {
      if (is_off) constraint->holds = Constraint::Holds::Never;
    }
    in_.skip_item();
    return !named.empty();
  }

  void rename() {
    history_.require_certain(start_);
    const bool is_constraint = in_.at("TO", 2) && in_.take_any("CONSTRAINT INDEX KEY");
    if (!is_constraint && !in_.take({"COLUMN"}) && !in_.at("TO", 1)) {
      in_.take_any("TO AS");
      return rename_table(history_, draft_, in_);
    }
    const Name old_name = in_.name();
    if (!in_.take({"TO"})) in_.fail_expected("TO");
    const Name new_name = in_.name();
    if (is_constraint) draft_.drop_foreign_keys(old_name);
    if (is_constraint)
      return rename_constraints(draft_, draft_.constraints_named(old_name, false, any_constraint), old_name, new_name);
    if (!draft_.table.view.empty()) change_shape();
    history_.forget_cubes_of(draft_.table);
    for_each_holder(old_name, true, [&](TableDraft& table, TableColumn&) {
      table.rename_column(old_name, new_name, in_.since(start_));
    });
  }

  TableDraft* other_table() {
    const Span start = in_.peek().span;
    const List<Name> path = in_.path();
    const Table* table = history_.find(path, in_.since(start));
    return table != nullptr ? &history_.edit(table->id) : nullptr;
  }

  // A relative that the catalog lacks is passed over: nothing is known of it, and no query can name it.
  bool change_family() {
    if (in_.take({"INHERIT"})) {
      if (TableDraft* parent = other_table()) history_.adopt(*parent, draft_, in_.since(start_));
    } else if (in_.take({"NO", "INHERIT"})) {
      if (TableDraft* parent = other_table(); parent != nullptr && history_.is_certain)
        history_.disown(*parent, draft_);
    } else if (in_.take({"ATTACH", "PARTITION"})) {
      draft_.options.is_partitioned = true;
      if (TableDraft* child = other_table()) history_.adopt(draft_, *child, in_.since(start_));
      in_.skip_rest();
    } else if (in_.take({"DETACH", "PARTITION"})) {
      if (TableDraft* child = other_table(); child != nullptr && history_.is_certain) history_.disown(draft_, *child);
      in_.skip_rest();
    } else if (in_.take({"SWAP", "WITH"})) {
      if (TableDraft* other = other_table()) history_.concern(*other);
      refuse(start_, "SWAP WITH", "rename the two tables");
    } else if (in_.take({"OF"})) {
      const DeclaredType* type = history_.catalog.find_type(in_.path(), history_.search_path, start_);
      draft_.options.of_type = type != nullptr ? type->id : 0;
    } else if (in_.take({"NOT", "OF"})) {
      draft_.options.of_type = 0;
    } else {
      return false;
    }
    return true;
  }

  // MySQL's options need no comma between them.
  bool change_options() {
    const bool converts = in_.take({"CONVERT", "TO"});
    if (!converts && !in_.at_any("ENGINE DEFAULT CHARSET CHARACTER COLLATE")) return false;
    while (!in_.at_item_end()) {
      if (!take_table_option(in_, draft_.options)) in_.skip();
    }
    if (!draft_.options.enforces_foreign_keys) draft_.end_foreign_keys();
    if (!converts || draft_.options.collation.empty()) return true;
    change_shape();
    for (const TableColumn& column : draft_.columns()) {
      TableColumn like = column;
      like.type = with_collation(column.type, draft_.options.collation);
      if (!(like.type == column.type)) draft_.retype_column(*draft_.find(column.name), like);
    }
    return true;
  }

  History& history_;
  DdlCursor& in_;
  TableDraft& draft_;
  TypeScope scope_;
  bool is_only_;
  bool checks_old_rows_ = true;
  std::vector<ConstraintItem> added_;
  std::vector<Name> validated_;
  Span start_;
};

// A dump may drop constraints before it makes their tables, and may alter a sequence as if it were a table.
void check_absent_table(History& history, const DdlCursor& in, List<Name> path, Span span) {
  if (history.catalog.has_unseen_changes || !history.is_certain || in.at_any(harmless_actions)) return;
  // A whole schema may be the platform's, and in none of the files.
  const auto in_its_schema = [&](const Table* table) { return table->schema() == history.schema_of(path); };
  if (!history.schema_of(path).empty() && history.catalog.tables_named(path.back(), 1).empty() &&
      std::ranges::none_of(history.catalog.tables(), in_its_schema))
    return;
  try {
    history.catalog.get(path, span);
  } catch (const Failure& unknown) {
    if (in.at("ADD") || (unknown.hint.starts_with("did you mean") && !in.at("RENAME"))) throw;
  }
}

}  // namespace

Outcome alter_table(History& history, DdlCursor& in, const ScriptStatement& statement) {
  if (DdlCursor ahead = in; is_one_of(statement.object, "VIEW") && !in.at("IF")) {
    ahead.path();
    if (ahead.at("AS") || ahead.peek().kind == Tok::OPEN) return create_view(history, in, statement);
  }
  DdlCursor at_start = in;
  const bool may_be_absent = in.take({"IF", "EXISTS"});
  const bool is_only = in.peek(1).kind != Tok::DOT && in.take({"ONLY"});
  if (in.at("ALL") && in.at("IN", 1)) return Outcome::OfNoConcern;
  const Span start = in.peek().span;
  const List<Name> path = in.path();
  const Table* table = history.find(path, in.since(start));
  // PostgreSQL renames an index so too.
  if (table == nullptr && in.at("RENAME") && in.at("TO", 1) &&
      history.has_constraint(path.back(), history.schema_of(path)))
    return alter_index(history, at_start, statement);
  if (table == nullptr) {
    if (!may_be_absent) check_absent_table(history, in, path, in.since(start));
    return Outcome::UnknownTable;
  }
  in.take(Tok::STAR);
  TableAlteration alteration(history, in, history.concern(history.edit(table->id)), is_only);
  // If it is off the search path, the engine may have found none.
  history.is_certain &= !may_be_absent || history.find_strictly(path) == table;
  DdlCursor after_first = in;
  after_first.skip_item();
  bool concerns_planner = false;
  try {
    do {
      concerns_planner |= alteration.action();
    } while (in.take(Tok::COMMA));
  } catch (Failure& failure) {
    // Engines take some actions in another order than is written, so a name that is missing or taken may be no mistake.
    if (!after_first.at_end() && !history.source.is_strict &&
        (failure.code == Code::DuplicateName || failure.code == Code::UnknownColumn))
      failure.code = Code::Unsupported;
    throw;
  }
  if (!in.at_end()) in.fail_expected(", or the end of the statement");
  alteration.finish();
  return concerns_planner ? Outcome::Applied : Outcome::OfNoConcern;
}

}  // namespace tufa::core
