#pragma once

#include "catalog/catalog.h"

namespace tufa::core {

// The type for a column of such values, in the current workspace. Its parts that the catalog declares stay the
// catalog's, so that a later ALTER TYPE finds them.
Type copy_of(Type type, const Catalog& catalog);

}  // namespace tufa::core
