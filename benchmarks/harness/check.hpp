// Running a case in host memory, and holding a result against CPU OpenCV's.
#pragma once

#include "harness/row.hpp"
#include "jobs/jobs.hpp"

namespace bench {

/// A case's scenes, and an output of its own. A job in place gets a copy of its scene.
class HostImages : public Images {
 public:
  explicit HostImages(const Case& which);

 private:
  OwnedFrame output_;
};

/// Throws unless `output`, in host memory, and `numbers` are CPU OpenCV's. In a build without
/// OpenCV it returns the counter `unchecked`.
Counters check(const Case& which, const Frame& output, const Numbers& numbers);

/// As check, for a fusecv task that has just run; adds the counter `scratch_bytes`.
Counters audit(const Case& which, const Frame& output, const Task& task);

}  // namespace bench
