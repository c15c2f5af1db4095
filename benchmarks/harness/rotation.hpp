// A case's images on the device, in enough copies that no call finds its input in L2.
#pragma once

#include "jobs/jobs.hpp"

namespace bench {

/// It lives in the arena, so there is one at a time. Each slot holds the inputs, then the output.
class Rotation {
 public:
  explicit Rotation(const Case& which);

  const Images& first() const { return first_; }
  /// Starts with the first.
  Images next();

 private:
  Images first_;
  std::ptrdiff_t slot_bytes_ = 0;
  std::ptrdiff_t slots_ = 0;
  std::ptrdiff_t turn_ = 0;
};

/// The bytes that a call must read.
double bytes_read(const Case& which);

}  // namespace bench
