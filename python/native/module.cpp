#include "bindings.h"

namespace tufa::python {
namespace {

// A message may quote bytes that are not UTF-8.
nb::object lenient_text(const std::string& text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

void set_python_error(const Error& error) {
  try {
    const nb::object type = nb::module_::import_("tufa._error").attr("Error");
    const nb::object raised = type(error.code, lenient_text(error.message), lenient_text(error.hint),
                                   lenient_text(error.file), error.line, error.column, lenient_text(error.excerpt));
    PyErr_SetObject(type.ptr(), raised.ptr());
  } catch (nb::python_error& other) {
    // As at Python's limit of recursion. nanobind would take a throw from here for fatal.
    other.restore();
  }
}

void raise_as_python_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const BadResult& failure) {
    set_python_error(failure.error());
  }
}

}  // namespace
}  // namespace tufa::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares it.
NB_MODULE(_native, module) {
  using namespace tufa::python;
  // A provider's closure may refer to its own catalog, and Python's collector cannot see that ring.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(raise_as_python_error);
  module.def("version", tufa::version);
  bind_catalog(module);
  bind_builder(module);
  bind_planner(module);
}
