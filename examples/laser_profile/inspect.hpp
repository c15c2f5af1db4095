// Laser profilometry, without its input and output.
#pragma once

#include <optional>

#include "common/progress.hpp"
#include "common/source.hpp"

namespace examples {

struct InspectSettings {
  int threshold = 70;  ///< The least value of a lit pixel
  int stack = 100;     ///< Frames per launch
  std::optional<fc::Backend> backend;
};

/// The sums over a column's lit pixels of value and of value * row. Their ratio is the laser's row.
using ColumnSums = fc::Pixel<double, 2>;

struct Inspection {
  std::int64_t number;
  std::uint64_t expected;          ///< The reference's laser pixels: those at 255
  std::uint64_t lit;               ///< Those of them that this frame lights
  fc::ImageView<fc::Gray8> mask;   ///< 255 at each of `lit`
  fc::ImageView<ColumnSums> sums;  ///< One row
};

using InspectionHandler = std::function<void(const Inspection&)>;

/// Compares frame i with reference i, starting the references again when they run out. `P` is
/// Gray8, or Bgr8 for the green channel. Runs until `current` ends or fails.
template <class P>
void inspect(Source<P>& current, Source<P>& reference, const InspectSettings& settings,
             Progress& progress, const InspectionHandler& handle);

}  // namespace examples
