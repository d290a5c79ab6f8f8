#pragma once

#include "plan/query.h"

// A TIMESTAMP WITH TIME ZONE is an instant. What its day or its hour is depends on the setting timeZone, and the binder
// spells that out: in a plan, a CAST to or from an instant means UTC, any other zone is an argument of TIMEZONE, and no
// function but that one is given an instant to take apart. So a plan does not depend on the zone of an engine's
// session.
namespace tufa::core {

constexpr bool is_instant(Type type) { return type.is(TypeId::TimestampTz); }

// What the clocks of the query's zone show at that instant.
const Expr* local_time(const Expr* instant, Query& query);
// The instant at which they show that date or timestamp.
const Expr* instant_of(const Expr* local, Query& query);

// A conversion to or from an instant. Null for one that needs no zone.
const Expr* convert_with_zone(const Expr* value, Type type, Span span, Query& query);

// value AT TIME ZONE zone.
const Expr* at_time_zone(const Expr* value, const Expr* zone, Span span, Query& query);

// For operands of which one is an instant.
const Expr* instant_arithmetic(Op op, const Expr* left, const Expr* right, Span span, Query& query);
// A function of timestamps, called with an instant. Null where it has no such signature.
const Expr* call_with_instants(List<const Function*> candidates, Exprs args, Span span, Query& query);

}  // namespace tufa::core
