#pragma once

#include <string_view>

#include "types/function.h"

namespace tufa::core {

namespace builtins {
List<Function> scalar_functions();
List<Function> number_functions();
List<Function> text_functions();
List<Function> date_functions();
List<Function> time_functions();
List<Function> conversion_functions();
List<Function> nested_functions();
List<Function> json_functions();
List<Function> aggregate_functions();
List<Function> sketch_functions();
List<Function> window_functions();
// The intermediate format of any aggregate under DISTINCT.
extern const Intermediate value_set;
}  // namespace builtins

// Every built-in function, in the order of the lists above.
List<const Function*> all_functions();

// Letter case and underscores do not count, as in Pinot.
bool is_same_function_name(std::string_view a, std::string_view b);

// The functions that go by `name`. There can be several.
List<const Function*> find_functions(std::string_view name);

// A function that tufa's own code calls for, by its canonical name.
const Function& builtin(std::string_view name);

}  // namespace tufa::core
