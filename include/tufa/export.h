#pragma once

// Marks what the shared library exports.
#define TUFA_API __attribute__((visibility("default")))
