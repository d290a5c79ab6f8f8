#include <nlohmann/json.hpp>

#include "base/errors.h"
#include "base/failure.h"
#include "base/workspace.h"
#include "emit/json_writer.h"
#include "emit/plan_fields.h"

namespace tufa::physical {
namespace {

using Json = nlohmann::json;

template <class T>
constexpr bool is_optional = false;
template <class T>
constexpr bool is_optional<std::optional<T>> = true;

struct Reader {
  std::string_view key;

  [[noreturn]] void reject(std::string_view problem) const {
    core::fail(core::Code::BadPlan, {}, core::format("{} {}", key, problem));
  }

  template <class T>
  void take(const Json& json, bool has_type, T& into) const {
    if (!has_type) reject("has the wrong type");
    json.get_to(into);
  }
  void read(const Json& json, bool& into) const { take(json, json.is_boolean(), into); }
  void read(const Json& json, int64_t& into) const { take(json, json.is_number_integer(), into); }
  void read(const Json& json, double& into) const { take(json, json.is_number(), into); }
  void read(const Json& json, std::string& into) const { take(json, json.is_string(), into); }

  void read(const Json& json, Literal& into) const {
    if (json.is_boolean()) return read(json, into.emplace<bool>());
    if (json.is_string()) return read(json, into.emplace<std::string>());
    if (!json.is_null()) read(json, into.emplace<std::vector<std::string>>());
  }

  void read(const Json& json, OpOf<Node>& into) const {
    std::string name;
    read(json, name);
    const bool is_known = [&]<size_t... index>(std::index_sequence<index...>) {
      return ((name == op_names[index] && (emplace_op<index>(into.node), true)) || ...);
    }(std::make_index_sequence<op_names.size()>());
    if (!is_known) reject(core::format("{} is unknown", core::excerpt(name)));
  }

  template <class T>
  void read(const Json& json, std::optional<T>& into) const {
    read(json, into.emplace());
  }

  template <class T>
  void read(const Json& json, std::vector<T>& into) const {
    if (!json.is_array()) reject("must be a list");
    for (const Json& item : json) read(item, into.emplace_back());
  }

  template <class T>
  void read(const Json& json, T& into) const {
    core::Workspace::check_stack();
    if (!json.is_object()) reject("must be an object");
    for_each_field(into, [&]<class Member>(std::string_view name, Member& member) {
      const Json* found = find(json, name, is_optional<Member>);
      if (found != nullptr) Reader{name}.read(*found, member);
    });
  }

  const Json* find(const Json& object, std::string_view name, bool may_lack) const {
    const auto found = object.find(name);
    if (found == object.end() && !may_lack) reject(core::format("lacks {}", name));
    return found == object.end() ? nullptr : &*found;
  }
};

struct Writer {
  core::JsonWriter json;

  void write(std::monostate /*null*/) { json.null(); }
  void write(bool value) { json.boolean(value); }
  void write(int64_t value) { json.number(value); }
  void write(double value) { json.real(value); }
  void write(const std::string& value) { json.text(value); }
  void write(const OpOf<const Node>& op) { json.word(op_name_of(op.node)); }
  void write(const Literal& literal) {
    std::visit([&](const auto& value) { write(value); }, literal);
  }

  template <class T>
  void write(const std::vector<T>& items) {
    json.array(items, [&](const T& item) { write(item); });
  }

  template <class T>
  void write(const T& value) {
    core::Workspace::check_stack();
    json.object(
        [&] { for_each_field(value, [&](std::string_view name, const auto& member) { field(name, member); }); });
  }

  template <class T>
  void field(std::string_view name, const T& member) {
    json.key(name);
    write(member);
  }
  template <class T>
  void field(std::string_view name, const std::optional<T>& member) {
    if (member) field(name, *member);
  }
};

}  // namespace

Result<Plan> Plan::from_json(std::string_view json) {
  return core::guarded({}, [&] {
    core::Arena unused;
    const core::Workspace for_its_stack_check(unused);
    const Json document = Json::parse(json, nullptr, false);
    const Reader reader{"the plan"};
    if (document.is_discarded()) reader.reject("is not valid JSON");
    Plan plan;
    if (document.contains("version") && document["version"] != plan.version)
      reader.reject(core::format("has version {}, and this release reads version {}",
                                 core::excerpt(document["version"].is_primitive() ? document["version"].dump() : "..."),
                                 plan.version));
    reader.read(document, plan);
    return plan;
  });
}

Result<std::string> Plan::to_json() const {
  return core::guarded({}, [&] {
    core::Arena unused;
    const core::Workspace for_its_stack_check(unused);
    Writer writer;
    writer.write(*this);
    return writer.json.finish();
  });
}

}  // namespace tufa::physical
