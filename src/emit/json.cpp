#include "emit/json.h"

#include "emit/json_writer.h"
#include "emit/plan_description.h"
#include "plan/traverse.h"

namespace tufa::core {
namespace {

void write_literal(const Value& literal, Type type, JsonWriter& json) {
  const auto write_value = [&](const Value& value) {
    if (value.kind == Value::Kind::Text) return json.text(value.text);
    json.word(to_string(value, type.element()));
  };
  literal.kind == Value::Kind::Array ? json.array(literal.items, write_value) : write_value(literal);
}

struct LiteralPlace {
  size_t begin;
  size_t end;
  Slot slot;
  Type type;
};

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
  std::vector<LiteralPlace>* places = nullptr;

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
    const size_t begin = json.size();
    write_literal(*literal.value, literal.expr.type, json);
    if (places != nullptr) places->push_back({begin, json.size(), literal.expr.id, literal.expr.type});
  }

  TypeTexts type_texts_;
};

class JsonStencil : public Stencil {
 public:
  JsonStencil(const PlanInstance& plan, const Literals& literals) : own_(plan) {
    JsonFields out;
    out.places = &places_;
    out.json.object([&] { PlanDescription(plan, false).describe(out); });
    bytes_ = out.json.finish();
    bytes_.shrink_to_fit();
    std::erase_if(places_, [&](const LiteralPlace& place) { return !literals.varies(place.slot); });
    const auto quote_literals = [&](const Call& call) {
      for_each_expr(call, [&](const Expr& expr) { add_quoted(expr); });
    };
    for (const Call* call : plan.plan->approximated) quote_literals(call->approximation->original);
    for (const lowered::Unbounded& each : plan.plan->unbounded) {
      if (each.call != nullptr) quote_literals(*each.call);
    }
  }

  size_t size() const { return bytes_.size() + places_.size() * sizeof(LiteralPlace); }

  std::optional<std::string> fill(const PlanInstance& plan) const override {
    const auto is_own = [&](Slot slot) { return identical(plan.values[slot], own_.values[slot]); };
    if (!std::ranges::equal(plan.options, own_.options) ||
        !std::ranges::equal(plan.option_warnings, own_.option_warnings) || !std::ranges::all_of(quoted_, is_own))
      return std::nullopt;
    constexpr size_t spare_bytes = 64;
    JsonWriter json(bytes_.size() + spare_bytes);
    const std::string_view bytes = bytes_;
    size_t done = 0;
    for (const LiteralPlace& place : places_) {
      if (is_own(place.slot)) continue;
      json.resume(bytes.substr(done, place.begin - done));
      write_literal(plan.values[place.slot], place.type, json);
      done = place.end;
    }
    json.resume(bytes.substr(done));
    return json.finish();
  }

 private:
  void add_quoted(const Expr& expr) {
    Workspace::check_stack();
    if (expr.op == Op::Literal) quoted_.push_back(expr.id);
    for (const Expr* arg : expr.args) add_quoted(*arg);
  }

  PlanInstance own_;
  std::string bytes_;
  std::vector<LiteralPlace> places_;
  std::vector<Slot> quoted_;  // Those in the text of a call that the plan names.
};

}  // namespace

std::unique_ptr<Stencil> json_stencil(const PlanInstance& plan, const Literals& literals, size_t most_bytes) {
  auto stencil = std::make_unique<JsonStencil>(plan, literals);
  if (stencil->size() > most_bytes) return std::make_unique<Stencil>();
  return stencil;
}

std::string plan_json(const PlanInstance& plan, bool with_sql) {
  JsonFields out;
  out.json.object([&] { PlanDescription(plan, with_sql).describe(out); });
  return out.json.finish();
}

}  // namespace tufa::core
