#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>
#include <tufa/tufa.h>

// tufa._native: the C++ API nearly as it is. The package's Python gives users its final form.
namespace tufa::python {

namespace nb = nanobind;
using namespace nb::literals;

// For a function that touches no Python object and no builder.
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

void bind_catalog(nb::module_& module);
void bind_builder(nb::module_& module);
void bind_planner(nb::module_& module);

// From None, a bool, an int, a float, a Decimal, a str, bytes, a date, a time, a datetime, a timedelta or a list.
Constant constant_of(nb::handle value);
// A datetime with a zone. As a Constant it is text.
bool is_instant(nb::handle value);

// Its type and message. After a KeyboardInterrupt, Python raises that again.
std::string describe(const nb::python_error& error);

// A Python function that tufa calls back. Its exception becomes the query's error, with no traceback: formatting one
// may itself fail, where nothing can be thrown.
template <class Answer, class... Arguments>
std::function<Answer(Arguments...)> as_callback(std::function<Answer(Arguments...)> function, const char* answer_type) {
  if (!function) return nullptr;
  return [function = std::move(function), answer_type](Arguments... arguments) -> Answer {
    try {
      return function(arguments...);
    } catch (const nb::python_error& error) {
      throw std::runtime_error(describe(error));
    } catch (const nb::cast_error&) {
      throw std::runtime_error(std::string("it must return None or a ") + answer_type);
    }
  };
}

}  // namespace tufa::python
