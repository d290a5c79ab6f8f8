#include "binder/bind.h"
#include "binder/conversion.h"

namespace tufa::core {

Source bind_pivot(const ast::Source& syntax, Relations /*lateral*/, Block& /*block*/) { refuse(syntax.span, "PIVOT"); }

}  // namespace tufa::core
