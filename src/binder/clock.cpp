#include "binder/bind.h"
#include "binder/time_zones.h"
#include "types/registry.h"
#include "types/time_zone.h"

// The clock is an instant. Where the zone is UTC and the query converts to no other, a TIMESTAMP in UTC says the same,
// and every engine has that type.
namespace tufa::core {
namespace {

const Expr* read_utc_clock(std::string_view function, Span span, Query& query) {
  return make_call(keep({&builtin(function)}), {}, span, query);
}

const Expr* current_instant(Span span, Query& query) {
  return make_cast(read_utc_clock("CURRENT_TIMESTAMP", span, query), TypeId::TimestampTz);
}

}  // namespace

const Expr* bind_clock(const ast::Identifier& name, Block& block) {
  Query& query = block.query;
  if (name.name.is("CURRENT_TIMESTAMP")) {
    return block.scope.binding.clock_has_zone ? current_instant(name.span, query)
                                              : read_utc_clock("CURRENT_TIMESTAMP", name.span, query);
  }
  if (name.name.is("LOCALTIMESTAMP")) return local_time(current_instant(name.span, query), query);
  if (!name.name.is("CURRENT_DATE")) return nullptr;
  if (is_utc(query.options.time_zone)) return read_utc_clock("CURRENT_DATE", name.span, query);
  return make_cast(local_time(current_instant(name.span, query), query), TypeId::Date);
}

const Expr* bind_now(Span span, Block& block) {
  Binding& binding = block.scope.binding;
  binding.reads_now = true;
  return binding.now_is_milliseconds ? read_utc_clock("NOW", span, block.query)
                                     : bind_clock({Name("CURRENT_TIMESTAMP"), span}, block);
}

}  // namespace tufa::core
