#include <iostream>

#include "tests/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string fault = tufa::fuzz::TUFA_FUZZ_TARGET({data, size});
  if (fault.empty()) return 0;
  std::cerr << fault << '\n';
  std::abort();
}
