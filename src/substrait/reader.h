#pragma once

#include <map>

#include "extensions/workbench.h"
#include "substrait/fields.h"
#include "substrait/schema.h"

namespace tufa::core::substrait {

// Makes a relation of a binary plan through the builder, so that it gets all of SQL's checks.
class Reader {
 public:
  explicit Reader(const Handles& handles) : handles_(handles), builder_(handles.builder()) {}

  Operator read(std::string_view bytes);

 private:
  using Values = std::vector<Expression>;

  // Substrait names a column by its place, and may choose among them anywhere. So that takes no operator here.
  struct Rows {
    Operator op;
    Values fields;
    int64_t anchor = 0;  // By which an outer reference may name it.
  };

  // Whose meaning a function's name has.
  enum class Origin : uint8_t { Standard, DataFusion, Tufa, Unknown };

  struct Declared {
    Origin origin;
    std::string_view file;
    std::string name;  // In lower case, without a signature.
  };

  // What scalar, aggregate and window functions have alike.
  struct Invoked {
    const Declared* function;
    Values args = {};
    std::vector<std::string> words = {};  // Its enum arguments, in upper case.
    std::map<std::string, std::string> options = {};
    std::optional<Type> result = {};

    bool asks_for(const std::string& option, std::string_view value) const;
    [[noreturn]] void refuse_it(std::string_view why = {}) const;
  };

  // In reader.cpp.
  void read_extensions(const Fields& plan);
  Operator read_root(const Fields& root);
  Rows read_reference(int64_t ordinal);
  Type type_of(const Expression& value) const { return handles_.expr_of(value)->type; }
  // The value of a literal that is not NULL.
  const Value* constant_of(const Expression& value) const;
  Operator shown(const Rows& rows);
  static Rows all_of(const Operator& op) { return {op, op.columns()}; }

  // In read_types.cpp. With `names`, it takes those of any fields from their front. Nothing for an unknown type.
  std::optional<Type> read_type(const Fields& type, List<std::string_view>* names = nullptr) const;
  Type known_type(const Fields& type) const;
  Expression read_literal(const Fields& literal);
  Expression constant(const Value& value, Type type);
  Expression cast(const Expression& value, Type to);

  // In read_expressions.cpp. A window function adds a column to `input`.
  Expression read_expression(const Fields& expression, Rows& input);
  Values read_all(List<Fields> expressions, Rows& input);
  Expression read_selection(const Fields& selection, Rows& input);
  Expression read_choice(const Fields& choice, bool has_subject, Rows& input);
  Expression read_in_list(const Fields& list, bool has_rows, Rows& input);
  Expression read_cast(const Fields& cast, Rows& input);
  Expression read_subquery(const Fields& subquery, Rows& input);
  Operator read_inner_query(const Fields& rel, const Rows& input);
  Expression row_of(const Values& values) { return values.size() == 1 ? values[0] : builder_.call("ROW", values); }
  std::vector<Ordering> read_order(List<Fields> keys, Rows& input);

  // In read_functions.cpp.
  Invoked read_invocation(int64_t anchor, List<Fields> arguments, List<Fields> options, const Fields& result,
                          Rows& input);
  Expression read_scalar_function(const Fields& function, Rows& input);
  Expression call_own(const Invoked& call);
  Expression call_by_name(const Invoked& call);
  std::optional<Expression> call_with_arguments_changed(const Invoked& call);
  Expression extract(const Invoked& call);
  Expression as_declared(const Expression& value, const Invoked& call);
  void require_declared_by_engine(const Invoked& call) const;

  // In read_calls.cpp.
  FunctionCall to_call(const Invoked& call, int64_t phase, int64_t invocation, std::vector<Ordering> order) const;
  Expression finish_call(const Expression& column, const Invoked& call);
  struct Groupings {
    Values keys;
    std::vector<std::vector<size_t>> sets;
  };
  Groupings read_groupings(const Fields& rel, Rows& input);
  Expression number_of_set(const Groupings& groupings, const Expression& absent);
  Rows read_aggregate(const Fields& rel, Rows input);
  Expression read_window_function(const Fields& function, const Fields& window, uint32_t partition_field,
                                  uint32_t sort_field, Rows& input);
  std::pair<view::FrameEdge, std::optional<Expression>> read_bound(const Fields& bound, view::FrameEdge unbounded,
                                                                   Rows& input);

  // In read_relations.cpp.
  Rows read_rel(const Fields& rel);
  Rows read_operator(uint32_t kind, const Fields& rel);
  Rows read_over_input(uint32_t kind, const Fields& rel, Rows input);
  Rows read_fetch(const Fields& rel, const Rows& input);
  Rows read_set(const Fields& rel);
  Rows filtered(Rows input, const Fields& condition);
  static Values chosen(const Values& fields, List<int64_t> places);
  // With a column for each field.
  Rows computed(const Rows& rows);

  // In read_tables.cpp.
  Rows read_table(const Fields& rel);
  Rows read_named_table(const Fields& table, List<TableColumn> schema);
  Rows scan_unlisted(List<Name> path, List<TableColumn> schema);
  Rows read_virtual_table(const Fields& table, List<TableColumn> schema);

  // In read_joins.cpp.
  Rows read_join(uint32_t kind, const Fields& rel);
  Values read_join_keys(const Fields& rel, Rows& left, Rows& right);
  Expression mark_of(const Rows& other, const Values& conjuncts);
  Rows joined(const Rows& left, const Rows& right, const Values& conjuncts, pb::JoinType type);

  Handles handles_;
  Builder builder_;
  bool is_from_datafusion_ = false;
  int64_t version_ = 0;  // The minor number.
  std::string_view session_zone_;
  std::map<int64_t, Declared> functions_;

  List<Fields> relations_;
  // Each that has been referred to. It has no `shared` while it is being read.
  struct Referred {
    Shared* shared = nullptr;
    Bound bound = {};
  };
  std::map<int64_t, Referred> referred_;

  // The row that each query around the current one is at, outermost first.
  struct OuterRow {
    const Values* fields;
    int64_t anchor;  // Of the relation, or 0.
  };
  std::vector<OuterRow> outer_rows_;
};

// Whether it is among those that spaces separate.
bool has_word(std::string_view words, std::string_view word);
// Whether a Type rules out NULL.
bool is_required(const Fields& type);
// The next of a schema's names.
std::string_view take_name(List<std::string_view>& names);
// Refuses one that changes the meaning. An optimization may be ignored.
void check_no_enhancement(const Fields& message, uint32_t field);

}  // namespace tufa::core::substrait
