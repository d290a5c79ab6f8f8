#include "runtime/exact.h"

#include "runtime/bytes.h"

namespace tufa::runtime::detail {
namespace {

constexpr std::string_view collection_mark = "TF";
constexpr uint8_t collection_version = 1;
constexpr int largest_scale = 38;

template <class Use>
decltype(auto) with_span(const Batch& batch, Use&& use) {
  if (const auto* integers = std::get_if<Integers>(&batch)) return use(integers->values);
  const auto* doubles = std::get_if<Doubles>(&batch);
  return doubles != nullptr ? use(*doubles) : use(std::get<Texts>(batch));
}

template <class Use>
void for_each_word(const Batch& numbers, Use use) {
  if (const auto* integers = std::get_if<Integers>(&numbers)) {
    for (const int64_t value : integers->values) use(word_of(value));
  } else {
    for (const double value : std::get<Doubles>(numbers)) use(word_of(value));
  }
}

template <class T>
std::vector<T> words_as(std::span<const uint64_t> words) {
  std::vector<T> values(words.size());
  std::ranges::transform(words, values.begin(), [](uint64_t word) { return std::bit_cast<T>(word); });
  return values;
}

uint32_t checksum_of(std::string_view bytes) { return static_cast<uint32_t>(murmur(bytes).h1); }

}  // namespace

size_t size_of(const Batch& batch) {
  return with_span(batch, [](auto values) { return values.size(); });
}

Batch slice_of(const Batch& batch, size_t first, size_t count) {
  if (const auto* integers = std::get_if<Integers>(&batch))
    return Integers{integers->values.subspan(first, count), integers->scale};
  if (const auto* doubles = std::get_if<Doubles>(&batch)) return doubles->subspan(first, count);
  return std::get<Texts>(batch).subspan(first, count);
}

double to_double(int64_t unscaled, int scale) {
  return scale == 0 ? static_cast<double>(unscaled) : static_cast<double>(unscaled) / std::pow(10, scale);
}

ValueKind ValueKind::of(const Batch& batch) {
  const auto* integers = std::get_if<Integers>(&batch);
  const int scale = integers != nullptr ? integers->scale : 0;
  if (scale < 0 || scale > largest_scale)
    core::fail(core::Code::TypeMismatch, {}, core::format("a scale is from 0 to {}, not {}", largest_scale, scale));
  return {static_cast<uint8_t>(batch.index()), static_cast<uint8_t>(scale)};
}

void ValueKind::visit_words(std::span<const uint64_t> words, VisitBatch visit) const {
  alternative == 0 ? visit(Integers{words_as<int64_t>(words), scale}) : visit(Doubles(words_as<double>(words)));
}

std::string_view ValueSet::view_of(const Text& text) {
  uint32_t length = 0;
  std::memcpy(&length, text.get(), sizeof(length));
  return {text.get() + sizeof(length), length};
}

void ValueSet::add_word(uint64_t word, Account& account) {
  has_zero_ |= word == 0;
  const uint64_t hash = SlotHash()(word);
  if (word != 0 && !words_.contains(hash, [&](uint64_t known) { return known == word; }))
    words_.insert(hash, word, account);
}

void ValueSet::add_text(std::string_view text, Account& account) {
  const uint64_t hash = std::hash<std::string_view>()(text);
  if (texts_.contains(hash, [&](const Text& known) { return view_of(known) == text; })) return;
  if (text.size() > UINT32_MAX) core::fail(core::Code::LimitExceeded, {}, "a value of a set has 4 GiB or more");
  const auto length = static_cast<uint32_t>(text.size());
  account.charge(static_cast<int64_t>(sizeof(length) + length));
  Text copy = std::make_unique_for_overwrite<char[]>(sizeof(length) + length);
  std::memcpy(copy.get(), &length, sizeof(length));
  std::ranges::copy(text, copy.get() + sizeof(length));
  texts_.insert(hash, std::move(copy), account);
}

void ValueSet::add(const Batch& values, Account& account) {
  kind_ = ValueKind::of(values);
  const auto* texts = std::get_if<Texts>(&values);
  if (texts == nullptr) return for_each_word(values, [&](uint64_t word) { add_word(word, account); });
  for (const std::string_view text : *texts) add_text(text, account);
}

void ValueSet::visit_values(VisitBatch visit) const {
  if (texts_.size() > 0) {
    std::vector<std::string_view> texts;
    texts_.for_each([&](const Text& text) { texts.push_back(view_of(text)); });
    std::ranges::sort(texts);
    return visit(Texts(texts));
  }
  std::vector<uint64_t> words(has_zero_ ? 1 : 0);
  words_.for_each([&](uint64_t word) { words.push_back(word); });
  std::ranges::sort(words);
  kind_.visit_words(words, visit);
}

void ValueList::add(const Batch& values, Account& account) {
  kind_ = ValueKind::of(values);
  account.reserve(words_, words_.size() + size_of(values));
  for_each_word(values, [&](uint64_t word) { words_.push_back(word); });
}

Quantile ValueList::value_at(size_t position) const {
  const auto nth = [&](auto values, auto is_below) {
    std::ranges::nth_element(values, values.begin() + static_cast<ptrdiff_t>(position), is_below);
    return values[position];
  };
  if (kind_.alternative != 0)
    return {nth(words_as<double>(words_), [](double a, double b) { return std::strong_order(a, b) < 0; })};
  const int64_t unscaled = nth(words_as<int64_t>(words_), std::less());
  return {to_double(unscaled, kind_.scale), unscaled, kind_.scale};
}

bool is_collection(std::string_view bytes) { return bytes.starts_with(collection_mark); }

std::string write_collection(Collection collection, const Batch& values) {
  std::string out(collection_mark);
  put(out, collection_version, collection, ValueKind::of(values), uint64_t{size_of(values)});
  if (const auto* texts = std::get_if<Texts>(&values)) {
    for (const std::string_view text : *texts) {
      put(out, static_cast<uint32_t>(text.size()));
      out += text;
    }
  } else {
    for_each_word(values, [&](uint64_t word) { put(out, word); });
  }
  put(out, checksum_of(out));
  return out;
}

void read_collection(Collection collection, std::string_view bytes, VisitBatch visit) {
  ByteReader in(bytes, collection == Collection::Set ? "a set of values" : "a list of values");
  in.require(in.take(collection_mark.size()) == collection_mark, "they are of another format");
  in.require(in.read<uint8_t>() == collection_version, "its version is unknown");
  in.require(in.read<Collection>() == collection, "they are of another format");
  const auto kind = in.read<ValueKind>();
  const auto count = in.read<uint64_t>();
  const bool has_texts = kind.alternative == 2 && collection == Collection::Set;
  in.require((kind.alternative <= 1 || has_texts) && kind.scale <= largest_scale, "its kind of value is unknown");
  std::vector<std::string_view> texts;
  while (has_texts && texts.size() < count) texts.push_back(in.take(in.read<uint32_t>()));
  const std::vector<uint64_t> words = in.read_all<uint64_t>(has_texts ? 0 : count);
  const uint32_t checksum = checksum_of(bytes.substr(0, bytes.size() - in.left()));
  in.require(in.read<uint32_t>() == checksum, "the checksum is wrong");
  in.require_end();
  has_texts ? visit(Texts(texts)) : kind.visit_words(words, visit);
}

}  // namespace tufa::runtime::detail
