#include "emit/json.h"

#include "emit/json_writer.h"
#include "emit/plan_description.h"

namespace tufa::core {
namespace {

// Writes a plan's description as it comes, so one of these serves for every object.
class JsonFields {
 public:
  template <class Field, class T>
  void set(Field /*field*/, const T& value) {
    json.key(Field::key);
    write(value);
  }

  template <class Field>
  void list(Field /*field*/, const auto& items, auto&& value_of) {
    json.key(Field::key).array(items, [&](const auto& item) { write(value_of(item)); });
  }

  template <class Field>
  void object(Field /*field*/, auto&& fill) {
    json.key(Field::key).object([&] { fill(*this); });
  }

  template <class Field>
  void objects(Field /*field*/, const auto& items, auto&& fill) {
    json.key(Field::key).objects(items, [&](const auto& item) { fill(*this, item); });
  }

  template <class Field>
  void rows(Field /*field*/, const auto& all, auto&& fill) {
    json.key(Field::key).array(all, [&](const auto& row) {
      json.objects(row, [&](const auto& item) { fill(*this, item); });
    });
  }

  // `op` comes first for people; the other fields follow the inputs, whose columns they refer to.
  template <class Operator>
  void op(std::type_identity<Operator> /*type*/, FunctionRef<void()> inputs, auto&& fill) {
    set(field<&physical::Node::op>, Word{physical::op_name<Operator>});
    inputs();
    fill(*this);
  }

  JsonWriter json;

 private:
  void write(bool truth) { json.boolean(truth); }
  void write(int64_t number) { json.number(number); }
  void write(double number) { json.real(number); }
  void write(std::string_view text) { json.text(text); }
  void write(Word word) { json.word(word.text); }
  // The names of fields, labels and opaque types are the user's text.
  void write(Type type) { type.is_primitive() ? json.word(type_texts_.of(type)) : json.text(type_texts_.of(type)); }
  void write(lowered::Ordinals ordinals) {
    json.array(ordinals, [&](uint32_t ordinal) { json.number(ordinal); });
  }

  [[gnu::noinline]] void write(const LiteralField& literal) {
    if (literal.value == nullptr)
      return literal.expr.op == Op::Null ? json.null() : json.boolean(literal.expr.op == Op::True);
    const auto write_value = [&](const Value& value) {
      if (value.kind == Value::Kind::Text) return json.text(value.text);
      json.word(to_string(value, literal.expr.type.element()));
    };
    literal.value->kind == Value::Kind::Array ? json.array(literal.value->items, write_value)
                                              : write_value(*literal.value);
  }

  TypeTexts type_texts_;
};

}  // namespace

std::string plan_json(const PlanInstance& plan, bool with_sql) {
  JsonFields out;
  out.json.object([&] { PlanDescription(plan, with_sql).describe(out); });
  return out.json.finish();
}

}  // namespace tufa::core
