#include "substrait/stencil.h"

#include "substrait/writer.h"

namespace tufa::core::substrait {
namespace {

// A mark is a field with these bytes, and then the number of its gap.
constexpr uint32_t mark_field = 2047;
constexpr std::string_view mark_start = "\xFA\x7F\x0C\xFF\xFEtufa\xFD\xFC";
constexpr size_t mark_header_bytes = 3;
constexpr size_t mark_bytes = mark_start.size() + sizeof(uint32_t);

class SubstraitStencil : public Stencil {
 public:
  SubstraitStencil(const PlanInstance& plan, const Literals& literals, const Target& target)
      : target_(target), own_values_(plan.values) {
    StencilNotes notes{literals};
    bytes_ = Writer(plan, target, &notes).write(plan.plan->stages.back());
    readings_.assign(notes.readings.begin(), notes.readings.end());
    gaps_.assign(notes.gaps.begin(), notes.gaps.end());
    size_t next_mark = bytes_.find(mark_start);
    find_marks(0, bytes_.size(), outermost, next_mark);
    std::vector<Piece> filled = pieces_;
    bytes_ = splice(own_values_, &filled);
    pieces_ = std::move(filled);
  }

  size_t size() const { return bytes_.size() + pieces_.size() * sizeof(Piece); }

  std::optional<std::string> fill(const PlanInstance& plan) const override {
    for (const auto& [slot, test] : readings_) {
      const Value& own = own_values_[slot];
      const Value& value = plan.values[slot];
      if (test != nullptr ? value.kind != own.kind || test(value) != test(own) : !identical(value, own))
        return std::nullopt;
    }
    for (const StencilNotes::Gap& gap : gaps_) {
      if (plan.values[gap.slot].kind != own_values_[gap.slot].kind) return std::nullopt;
    }
    return splice(plan.values, nullptr);
  }

 private:
  static constexpr uint32_t outermost = UINT32_MAX;

  // Bytes that may change: a gap, or the length of a message that holds one. Each comes after those around it.
  struct Piece {
    size_t begin;
    size_t end;
    uint32_t outer;
    std::optional<uint32_t> gap = {};
    int64_t length = 0;
  };

  uint64_t read_varint(size_t& at) const {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<uint8_t>(bytes_.at(at++));
      value |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) break;
    }
    return value;
  }

  void find_marks(size_t at, size_t end, uint32_t outer, size_t& next_mark) {
    Workspace::check_stack();
    while (next_mark < end) {
      if (at == next_mark) {
        uint32_t gap = 0;
        std::memcpy(&gap, &bytes_[at + mark_start.size()], sizeof gap);
        pieces_.push_back({at, at + mark_bytes, outer, gap});
        next_mark = bytes_.find(mark_start, at += mark_bytes);
        continue;
      }
      const auto type = static_cast<WireType>(read_varint(at) & 7);
      const size_t begin = at;
      if (type == WireType::Fixed32 || type == WireType::Fixed64) {
        at += type == WireType::Fixed32 ? 4 : 8;
      } else if (const uint64_t length = read_varint(at); type == WireType::Delimited) {
        if (next_mark < at + length) {
          pieces_.push_back({begin, at, outer, {}, static_cast<int64_t>(length)});
          find_marks(at, at + length, static_cast<uint32_t>(pieces_.size() - 1), next_mark);
        }
        at += length;
      }
    }
  }

  static Message written(const StencilNotes::Gap& gap, const Value& value, const Terms& terms) {
    if (!gap.is_list) return terms.literal(value, gap.type).message;
    Message options;
    for (const Value& item : value.items) options.message(pb::or_list::options, terms.literal(item, gap.type).message);
    return options;
  }

  // With `moved`, it fills every gap, and tells where the pieces then are.
  std::string splice(List<Value> values, std::vector<Piece>* moved) const {
    const Terms terms(target_);
    Vec<const Message*> changed(pieces_.size(), nullptr);
    Vec<int64_t> growth(pieces_.size(), 0);  // Of the message whose length a piece is.
    int64_t total = std::ssize(bytes_);
    for (size_t i = pieces_.size(); i-- > 0;) {
      const Piece& piece = pieces_[i];
      if (piece.gap) {
        const StencilNotes::Gap& gap = gaps_[*piece.gap];
        if (moved == nullptr && identical(values[gap.slot], own_values_[gap.slot])) continue;
        changed[i] = make<Message>(written(gap, values[gap.slot], terms));
      } else if (growth[i] != 0) {
        changed[i] = make<Message>(Message::varint(static_cast<uint64_t>(piece.length + growth[i])));
      } else {
        continue;
      }
      (piece.outer == outermost ? total : growth[piece.outer]) +=
          growth[i] + static_cast<int64_t>(changed[i]->size()) - static_cast<int64_t>(piece.end - piece.begin);
    }
    if (static_cast<size_t>(total) > most_substrait_bytes) fail_too_large();
    std::string result(static_cast<size_t>(total), '\0');
    char* out = result.data();
    size_t done = 0;
    for (size_t i = 0; i < pieces_.size(); ++i) {
      const Piece& piece = pieces_[i];
      if (moved != nullptr) {
        const size_t begin = static_cast<size_t>(out - result.data()) + piece.begin - done;
        const size_t size = changed[i] != nullptr ? changed[i]->size() : piece.end - piece.begin;
        (*moved)[i] = {begin, begin + size, piece.outer, piece.gap, piece.length + growth[i]};
      }
      if (changed[i] == nullptr) continue;
      out = std::copy(bytes_.data() + done, bytes_.data() + piece.begin, out);
      changed[i]->lay_out(out);
      out += changed[i]->size();
      done = piece.end;
    }
    std::copy(bytes_.data() + done, bytes_.data() + bytes_.size(), out);
    return result;
  }

  const Target& target_;
  List<Value> own_values_;
  std::string bytes_;
  std::vector<StencilNotes::Reading> readings_;
  std::vector<StencilNotes::Gap> gaps_;
  std::vector<Piece> pieces_;
};

}  // namespace

Message mark_gap(StencilNotes::Gap gap, StencilNotes& notes) {
  const auto number = std::bit_cast<std::array<char, sizeof(uint32_t)>>(static_cast<uint32_t>(notes.gaps.size()));
  notes.gaps.push_back(gap);
  return Message().text(mark_field,
                        std::string(mark_start.substr(mark_header_bytes)).append(number.data(), number.size()));
}

std::unique_ptr<Stencil> cut_stencil(const PlanInstance& plan, const Literals& literals, const Target& target,
                                     size_t most_bytes) {
  const std::string plain = Writer(plan, target).write(plan.plan->stages.back());
  // A query's own bytes may look like a mark.
  if (plain.find(mark_start) != std::string::npos) return std::make_unique<Stencil>();
  auto stencil = std::make_unique<SubstraitStencil>(plan, literals, target);
  if (stencil->size() > most_bytes || stencil->fill(plan) != plain) return std::make_unique<Stencil>();
  return stencil;
}

}  // namespace tufa::core::substrait
