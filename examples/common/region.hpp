// The check of a rectangle from the command line.
#pragma once

#include <fusecv/core/geometry.hpp>
#include <sstream>
#include <stdexcept>

namespace examples {

inline void require_inside(const char* option, fusecv::Rect rect, fusecv::Size frame) {
  if (!rect.empty() && rect.inside(frame)) return;
  std::ostringstream message;
  message << option << " " << rect << " is empty or not inside the " << frame << " frame";
  throw std::runtime_error(message.str());
}

}  // namespace examples
