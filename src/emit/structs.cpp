#include "emit/json.h"
#include "emit/json_writer.h"
#include "emit/plan_description.h"

namespace tufa::core {
namespace {

// The member itself, or what an optional one is to hold.
template <class T>
T& to_fill(T& member) {
  return member;
}
template <class T>
T& to_fill(std::optional<T>& member) {
  return member.emplace();
}

// Puts a plan's description in one struct of tufa/physical.h.
template <class Struct>
class StructFields {
 public:
  StructFields(Struct& it, TypeTexts& type_texts) : it_(it), type_texts_(type_texts) {}

  template <auto member>
  void set(FieldOf<member> /*field*/, const auto& value) {
    assign(to_fill(it_.*member), value);
  }

  template <auto member>
  void list(FieldOf<member> /*field*/, const auto& items, auto&& value_of) {
    auto& all = to_fill(it_.*member);
    all.reserve(items.size());
    for (const auto& item : items) assign(all.emplace_back(), value_of(item));
  }

  template <auto member>
  void object(FieldOf<member> /*field*/, auto&& fill) {
    auto inner = fields_in(to_fill(it_.*member));
    fill(inner);
  }

  template <auto member>
  void objects(FieldOf<member> /*field*/, const auto& items, auto&& fill) {
    fill_each(to_fill(it_.*member), items, fill);
  }

  template <auto member>
  void rows(FieldOf<member> /*field*/, const auto& all, auto&& fill) {
    for (const auto& row : all) fill_each((it_.*member).emplace_back(), row, fill);
  }

  template <class Operator>
  void op(std::type_identity<Operator> /*type*/, FunctionRef<void()> inputs, auto&& fill) {
    inputs();
    auto inner = fields_in(physical::emplace_op<physical::op_index<Operator>>(it_));
    fill(inner);
  }

 private:
  template <class Inner>
  StructFields<Inner> fields_in(Inner& inner) const {
    return {inner, type_texts_};
  }

  void fill_each(auto& all, const auto& items, auto&& fill) const {
    all.reserve(items.size());
    for (const auto& item : items) {
      auto inner = fields_in(all.emplace_back());
      fill(inner, item);
    }
  }

  static void assign(bool& into, bool truth) { into = truth; }
  static void assign(int64_t& into, int64_t number) { into = number; }
  static void assign(double& into, double number) { into = JsonWriter::as_written(number); }
  static void assign(std::string& into, std::string_view text) { into = text; }
  static void assign(std::string& into, Word word) { into = word.text; }
  void assign(std::string& into, Type type) const { into = type_texts_.of(type); }
  static void assign(physical::Ordinals& into, lowered::Ordinals ordinals) {
    into.assign(ordinals.begin(), ordinals.end());
  }

  static std::string counted(std::string text) {
    Workspace::charge(sizeof(std::string) + text.size());
    return text;
  }

  static void assign(physical::Literal& into, const LiteralField& literal) {
    const Type type = literal.expr.type.element();
    if (literal.value == nullptr) {
      if (literal.expr.op != Op::Null) into = literal.expr.op == Op::True;
    } else if (literal.value->kind != Value::Kind::Array) {
      into = counted(to_string(*literal.value, type));
    } else {
      auto& texts = into.emplace<std::vector<std::string>>();
      texts.reserve(literal.value->items.size());
      for (const Value& item : literal.value->items) texts.push_back(counted(to_string(item, type)));
    }
  }

  Struct& it_;
  TypeTexts& type_texts_;
};

}  // namespace

physical::Plan plan_structs(const PlanInstance& plan, bool with_sql) {
  physical::Plan structs;
  TypeTexts type_texts;
  StructFields out(structs, type_texts);
  PlanDescription(plan, with_sql).describe(out);
  return structs;
}

}  // namespace tufa::core
