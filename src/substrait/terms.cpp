#include "substrait/terms.h"

#include <array>

#include "substrait/schema.h"

namespace tufa::core::substrait {
namespace {

// Of a call or a cast.
constexpr size_t usual_bytes = 104;

// As a function's signature has it.
std::string_view short_name(Type type) {
  switch (type.id) {
    case TypeId::Boolean: return "bool";
    case TypeId::TinyInt: return "i8";
    case TypeId::SmallInt: return "i16";
    case TypeId::Null:
    case TypeId::Integer: return "i32";
    case TypeId::BigInt: return "i64";
    case TypeId::Decimal: return "dec";
    case TypeId::Real: return "fp32";
    case TypeId::Double: return "fp64";
    case TypeId::Varchar: return "str";
    case TypeId::Date: return "date";
    case TypeId::Timestamp: return "pts";
    default: return "any";
  }
}

std::string_view signature_of(const Spelling& spelling, List<Term> args) {
  if (args.empty()) return {};
  // The parts for optional arguments that are left out are left out too. Each has three letters.
  if (spelling.signature.starts_with("any_")) return spelling.signature.substr(0, 4 * args.size() - 1);
  if (!spelling.signature.empty()) return spelling.signature;
  std::string signature;
  for (ptrdiff_t i = 0; !spelling.words.empty() && i <= std::ranges::count(spelling.words, ' '); ++i)
    signature += "req_";
  for (const Term& arg : args) signature.append(short_name(arg.type)) += '_';
  return keep(std::string_view(signature).substr(0, signature.size() - 1));
}

constexpr char tag_of(uint32_t field, WireType type = WireType::Delimited) {
  return static_cast<char>(field << 3 | static_cast<uint32_t>(type));
}

// The references to the columns whose ordinals take one byte, since most of a plan is those.
constexpr uint32_t near_column_bytes = 10;
constexpr auto near_columns = [] {
  std::array<std::array<char, Message::chunk>, 128> all{};
  for (size_t ordinal = 0; ordinal < all.size(); ++ordinal) {
    all[ordinal] = {tag_of(pb::expression::selection),
                    8,
                    tag_of(pb::selection::direct),
                    4,
                    tag_of(pb::segment::struct_field),
                    2,
                    tag_of(pb::step::position, WireType::Varint),
                    static_cast<char>(ordinal),
                    tag_of(pb::selection::root),
                    0};
  }
  return all;
}();

Message option_of(std::string_view name, std::string_view preference) {
  return Message().text(pb::option::name, name).text(pb::option::preference, preference);
}

}  // namespace

void add_inner_names(Type type, uint32_t field, Message& into) {
  for (const Field& child : type.children()) {
    if (type.is(TypeId::Row)) into.text(field, child.name);
    add_inner_names(child.type, field, into);
  }
}

Term Terms::column(uint32_t ordinal, Type type, bool nullable) {
  if (ordinal < near_columns.size())
    return {Message(near_columns[ordinal].data(), near_column_bytes, 4), type, nullable, ordinal};
  const Message reference =
      Message()
          .message(pb::selection::direct, pb::segment::struct_field, Message().number(pb::step::position, ordinal))
          .message(pb::selection::root, {});
  return {Message().message(pb::expression::selection, reference), type, nullable, ordinal};
}

Term Terms::cast(const Term& value, Type to) const {
  const auto as_written = [](Type type) {
    type.is_huge_integer = false;
    return type.is(TypeId::Null) ? TypeId::Integer : type;
  };
  if (same_representation(as_written(value.type), as_written(to))) return value;
  if (value.constant != nullptr && value.constant.is_null()) return null(to);
  const bool is_small_integer = value.constant != nullptr && value.type.is_integer() && to.is_integer() &&
                                value.constant->exact >= INT8_MIN && value.constant->exact <= INT8_MAX;
  if (is_small_integer) return literal(*value.constant, to);
  return forced_cast(value, to);
}

Term Terms::forced_cast(const Term& value, Type to, bool or_null) const {
  // By way of one more digit after the point, which it rounds off rightly.
  if (target.miscasts_to_fewer_digits && value.type.is(TypeId::Decimal) && to.is(TypeId::Decimal) &&
      to.scale == value.type.scale && to.precision < value.type.precision)
    return forced_cast(forced_cast(value, Type::decimal(max_precision, to.scale + 1)), to);
  Message cast(usual_bytes);
  cast.message(pb::cast::type, type(to, value.nullable || or_null))
      .message(pb::cast::input, value.message)
      .number(pb::cast::failure_behavior, or_null ? pb::ReturnNull : pb::ThrowException);
  return {cast.enclose(pb::expression::cast), to, value.nullable || or_null};
}

Term Terms::choose(List<Term> parts) {
  Message choice;
  bool nullable = parts.back().nullable;
  for (size_t i = 0; i + 1 < parts.size(); i += 2) {
    choice.message(
        pb::if_then::clauses,
        Message().message(pb::clause::condition, parts[i].message).message(pb::clause::result, parts[i + 1].message));
    nullable |= parts[i + 1].nullable;
  }
  choice.message(pb::if_then::otherwise, parts.back().message);
  return {choice.enclose(pb::expression::if_then), parts.back().type, nullable, {}, nullptr, true};
}

uint32_t Terms::anchor_of(Extension extension, std::string_view name, std::string_view signature) {
  const Declared* known = std::ranges::find_if(functions_, [&](const Declared& each) {
    return each.extension == extension && each.name == name && each.signature == signature;
  });
  const auto anchor = static_cast<uint32_t>(known - functions_.begin()) + 1;
  if (known == functions_.end()) functions_.push_back({extension, name, signature});
  return anchor;
}

Invocation Terms::invoke(const Spelling* spelling, std::string_view name, Type result, List<Term> args) {
  if (spelling == nullptr) {
    name = name.substr(0, name.find(' '));
    if (!target.is_specification)
      target.cannot_say(args.empty() ? std::string(name) : format("{} of {}", name, to_string(args[0].type)));
    return {anchor_of(Extension::Tufa, keep(lower(name)), "any_any"),
            {},
            args,
            result,
            Spelling::MayBeNull | Spelling::IsToldItsType};
  }
  if ((spelling->flags & Spelling::NarrowCounts) != 0) {
    Vec<Term> narrow(args);
    for (size_t i = 1; i < args.size(); ++i) {
      if (i == 1 || !spelling->signature.ends_with("any")) narrow[i] = cast(args[i], TypeId::Integer);
    }
    args = narrow.list();
  }
  const std::string_view signature = target.is_specification ? signature_of(*spelling, args) : "";
  return {anchor_of(spelling->extension, spelling->spelled, signature), spelling->words, args,
          spelling->result == TypeId::Null ? result : spelling->result, spelling->flags};
}

void Terms::add_arguments(const Invocation& invocation, uint32_t arguments, uint32_t options, Message& call) const {
  if ((invocation.flags & Spelling::IsToldItsType) != 0)
    call.message(arguments, pb::argument::type, type(invocation.result, true));
  if (!invocation.words.empty()) {
    for (const std::string_view word : split(invocation.words, ' ')) {
      target.is_specification ? call.message(arguments, Message().text(pb::argument::word, word))
                              : call.message(arguments, pb::argument::value, text(word).message);
    }
  }
  for (const Term& arg : invocation.args) call.message(arguments, pb::argument::value, arg.message);
  if ((invocation.flags & Spelling::ChecksOverflow) != 0 && invocation.args[0].type.is_exact())
    call.message(options, option_of("overflow", "ERROR"));
  if ((invocation.flags & Spelling::AcceptsNulls) != 0)
    call.message(options, option_of("null_handling", "ACCEPT_NULLS"));
}

Term Terms::converted(const Term& result, const Invocation& invocation, Type wanted) const {
  return (invocation.flags & Spelling::AnyResult) != 0 ? forced_cast(result, wanted) : cast(result, wanted);
}

Term Terms::scalar_call(const Invocation& invocation, Type wanted, List<Term> args) const {
  const bool nullable = (invocation.flags & Spelling::MayBeNull) != 0 ||
                        ((invocation.flags & Spelling::NeverNull) == 0 && std::ranges::any_of(args, &Term::nullable));
  Message call(usual_bytes);
  call.number(pb::scalar_function::reference, invocation.anchor)
      .message(pb::scalar_function::output_type, type(invocation.result, nullable));
  add_arguments(invocation, pb::scalar_function::arguments, pb::scalar_function::options, call);
  const Term result{call.enclose(pb::expression::scalar_function), invocation.result, nullable};
  return (invocation.flags & Spelling::AnyResult) == 0 && invocation.result == wanted
             ? result
             : converted(result, invocation, wanted);
}

Term Terms::call(std::string_view name, Type result, List<Term> args) {
  Term term =
      scalar_call(invoke(target.find(name, args.empty() ? Type() : args[0].type), name, result, args), result, args);
  term.is_choice = name == "COALESCE";
  return term;
}

Term Terms::own_call(std::string_view name, Type result, List<Term> args) {
  return scalar_call(invoke(nullptr, name, result, args), result, args);
}

Invocation Terms::invoke_declared(std::string_view name, Type result, List<Term> args) {
  if (target.is_minimal) target.cannot_say(format("the engine's own function {}", name));
  const Spelling spelling{name, 0, Extension::Declared, keep(lower(name)), Spelling::MayBeNull};
  return invoke(&spelling, name, result, args);
}

Term Terms::declared_call(std::string_view name, Type result, List<Term> args) {
  return scalar_call(invoke_declared(name, result, args), result, args);
}

// An engine makes a chain of a long list, and recurses along it. So the list is written as a balanced tree.
Term Terms::connect(std::string_view name, List<Term> operands) {
  if (operands.size() <= 1) return operands.empty() ? truth(name == "AND") : operands[0];
  const size_t widest = target.is_specification ? SIZE_MAX : target.is_minimal ? 2 : 32;
  if (operands.size() <= widest) return call(name, TypeId::Boolean, operands);
  const size_t share = (operands.size() + widest - 1) / widest;
  Vec<Term> parts;
  for (size_t i = 0; i < operands.size(); i += share)
    parts.push_back(connect(name, operands.subspan(i, std::min(share, operands.size() - i))));
  return call(name, TypeId::Boolean, parts.list());
}

Message Terms::unknown_type() {
  constexpr uint32_t nullability = 3;
  // An engine goes by the table's own types, but has to parse these.
  if (!target.is_specification) return type(TypeId::Varbinary, true);
  has_unknown_type_ = true;
  return Message().message(pb::type::user_defined, Message().number(pb::first, 1).number(nullability, pb::Nullable));
}

void Terms::declare_in(Message& plan) const {
  uint32_t listed = 0;
  const auto declare = [&](uint32_t kind, Extension extension, uint32_t anchor, std::string_view name) {
    const uint32_t file = static_cast<uint32_t>(extension) + 1;
    if ((listed >> file & 1) == 0) {
      plan.message(target.has_urns() ? pb::plan::extension_urns : pb::plan::extension_uris,
                   Message()
                       .number(pb::extension_file::anchor, file)
                       .text(pb::extension_file::name, extension_name(extension, target.has_urns())));
    }
    listed |= 1U << file;
    plan.message(pb::plan::extensions, kind,
                 Message()
                     .number(target.has_urns() ? pb::declared::urn : pb::declared::uri, file)
                     .number(pb::declared::anchor, anchor)
                     .text(pb::declared::name, name));
  };
  if (has_unknown_type_) declare(pb::declaration::type, Extension::Tufa, 1, "other");
  uint32_t anchor = 0;
  std::string name;
  for (const Declared& function : functions_) {
    name = function.name;
    if (target.is_specification) name.append(":").append(function.signature);
    declare(pb::declaration::function, function.extension, ++anchor, name);
  }
}

}  // namespace tufa::core::substrait
