// The exception for mistakes in values, and the check that raises it.
#pragma once

#include <cmath>
#include <sstream>
#include <stdexcept>
#include <string>

namespace fusecv {

/// Thrown for a bad argument, before anything is written. CudaError derives from it.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message) : std::runtime_error("fusecv: " + message) {}
};

namespace detail {

template <class... Parts>
std::string concatenate(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

template <class... Parts>
[[noreturn]] __attribute__((noinline, cold)) void fail(Parts... parts) {
  throw Error(concatenate(parts...));
}

template <class... Parts>
void require(bool condition, Parts... parts) {
  if (!condition) fail(parts...);
}

/// For destructors, and for cleaning up after an error, which is then the one to report.
template <class Action>
void ignore_errors(Action action) noexcept {
  try {
    action();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
  }
}

inline double require_finite(double value, const char* name) {
  require(std::isfinite(value), name, " must be finite, but is ", value);
  return value;
}

inline double require_number(double value, const char* name) {
  require(!std::isnan(value), name, " is NaN");
  return value;
}

}  // namespace detail
}  // namespace fusecv
