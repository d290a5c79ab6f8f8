#include "catalog/statistics_loader.h"

#include <algorithm>
#include <bitset>
#include <climits>
#include <limits>

#include "types/fold.h"

namespace tufa::core {
namespace {

// Extremes serve estimates of numbers and dates alone.
std::optional<double> read_extreme(const Place& place, Type type) {
  if (!type.is_number() && !type.has_date() && !type.is(TypeId::TimestampTz)) return std::nullopt;
  if (place.value.is_number() && type.is_number()) return place.value.get<double>();
  const std::optional<Value> value =
      place.value.is_string() ? convert(Value::of_text(place.value.get_ref<const std::string&>()), type) : std::nullopt;
  place.require(value.has_value(), format("a value of type {}", to_string(type)));
  return value ? std::optional(value->to_double()) : std::nullopt;
}

// A value goes through its column's type where it can, so that it is rounded as an equal literal is.
std::optional<ValuePoint> as_point(const Json& json, Type type) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (json.is_boolean() && type.is(TypeId::Boolean)) return ValuePoint{json.get<bool>() ? 1.0 : 0.0};
  if (json.is_number() && type.is_number()) {
    const std::optional<Value> value = convert(Value::of_text(json.dump()), type);
    return ValuePoint{value ? value->to_double() : json.get<double>()};
  }
  if (!json.is_string()) return std::nullopt;
  const std::string_view text = json.get_ref<const std::string&>();
  // A label that the enum has lost since is only stale.
  if (type.is(TypeId::Varchar) || type.is(TypeId::Enum)) return ValuePoint{0, keep(text)};
  if (has_number_points(type) && equal_ignoring_case(text, "Infinity")) return ValuePoint{infinity};
  if (has_number_points(type) && equal_ignoring_case(text, "-Infinity")) return ValuePoint{-infinity};
  const std::optional<Value> value = convert(Value::of_text(text), type);
  return value ? std::optional(ValuePoint::of(*value)) : std::nullopt;
}

ValuePoint read_point(const Place& list, const Json& item, Type type) {
  if (const std::optional<ValuePoint> point = as_point(item, type)) return *point;
  fail(Code::BadCatalog, {},
       format("{} must hold values of type {}, not {}", list.path(), to_string(type),
              item.is_primitive() ? excerpt(item.dump()) : format("an {}", item.type_name())));
}

void read_common_values(const Place& place, Type type, ValueDistribution& into) {
  const auto is_pair = [](const Json& item) {
    return item.is_array() && item.size() == 2 && item[1].is_number() && item[1].get<double>() > 0;
  };
  place.require(place.value.is_array() && std::ranges::all_of(place.value, is_pair),
                "a list of [value, share of the rows], with shares above 0");
  Vec<CommonValue> common;
  common.reserve(place.value.size());
  into.common_share = 0;
  for (const Json& pair : place.value) {
    common.push_back({read_point(place, pair[0], type), pair[1].get<double>()});
    into.common_share += common.back().share;
  }
  constexpr double rounding = 0.01;
  place.require(into.common_share <= 1 + rounding, "a list whose shares add up to 1 at most");
  std::ranges::stable_sort(common, std::less(), &CommonValue::value);
  into.common = common.list();
}

std::string_view alphabet_of(List<ValuePoint> bounds) {
  std::bitset<UCHAR_MAX + 1> is_used;
  for (size_t i = 1; i < bounds.size(); ++i) {
    const std::string_view low = bounds[i - 1].text;
    const std::string_view high = bounds[i].text;
    const auto shared = static_cast<size_t>(std::ranges::mismatch(low, high).in1 - low.begin());
    for (const std::string_view rest : {low.substr(shared), high.substr(shared)}) {
      for (const char byte : rest) is_used.set(static_cast<unsigned char>(byte));
    }
  }
  std::string alphabet;
  for (size_t byte = 0; byte < is_used.size(); ++byte) {
    if (is_used[byte]) alphabet += static_cast<char>(byte);
  }
  return keep(alphabet);
}

void read_histogram(const Place& place, Type type, ValueDistribution& into) {
  place.require(place.value.is_array() && place.value.size() != 1, "a list of two or more bounds, or of none");
  Vec<ValuePoint> bounds;
  bounds.reserve(place.value.size());
  for (const Json& bound : place.value) bounds.push_back(read_point(place, bound, type));
  // PostgreSQL has text in its collation's order. Such bounds are still an even sample of the values.
  std::ranges::sort(bounds, std::less());
  into.bounds = bounds.list();
  into.alphabet = alphabet_of(into.bounds);
}

}  // namespace

void read_column_statistics(const Place& place, TableColumn& column) {
  ColumnStatistics& known = column.statistics;
  place.for_each_field([&](const Place& field) {
    if (field.is("distinct")) {
      known.distinct = field.count();
    } else if (field.is("nulls")) {
      known.nulls = field.count();
    } else if (field.is("min") || field.is("max")) {
      (field.is("min") ? known.min : known.max) = read_extreme(field, column.type);
    } else if (field.is("width")) {
      known.width = field.count();
    } else if (field.is("mostCommon") || field.is("histogram")) {
      if (!has_text_points(column.type) && !has_number_points(column.type)) return;
      // Earlier copies of the catalog share the one that is there.
      auto* changed =
          make<ValueDistribution>(known.distribution != nullptr ? *known.distribution : ValueDistribution());
      (field.is("histogram") ? read_histogram : read_common_values)(field, column.type, *changed);
      known.distribution = changed;
    } else {
      field.fail_unknown({"distinct", "nulls", "min", "max", "width", "mostCommon", "histogram"});
    }
  });
}

}  // namespace tufa::core
