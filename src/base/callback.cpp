#include "base/callback.h"

#include <tufa/error.h>

namespace tufa::core {

void fail_in_callback(const CallbackName& callback) {
  const auto fail_because = [&](std::string_view reason, std::string_view hint = {}) {
    fail(callback.code, callback.span,
         format("in {}{}{}: {}", callback.kind, callback.name.empty() ? "" : " ", excerpt(callback.name), reason),
         hint);
  };
  try {
    throw;
  } catch (const Interrupted&) {
    throw;
  } catch (const Failure& failure) {
    if (failure.code == Code::LimitExceeded) throw;
    fail_because(failure.message, failure.hint);
  } catch (const BadResult& bad) {
    fail_because(bad.error().message, bad.error().hint);
  } catch (const std::exception& error) {
    fail_because(error.what());
  } catch (const std::string& text) {
    fail_because(text);
  } catch (const char* text) {
    fail_because(text != nullptr ? text : "");
  } catch (...) {
    fail_because("it threw what is not a std::exception");
  }
  __builtin_unreachable();
}

}  // namespace tufa::core
