// The report that Pipeline::profile gives.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iomanip>
#include <ostream>
#include <sstream>
#include <string>
#include <vector>

namespace fusecv {

struct KernelProfile {
  std::string name;
  double microseconds = 0;
  std::size_t bytes = 0;  ///< Of the images that it reads and writes, each counted once

  // Zero on the CPU.
  int registers = 0;     ///< Per thread
  int shared_bytes = 0;  ///< Per block
  double occupancy = 0;  ///< The share of an SM's threads that its blocks can fill
};

/// Every time is measured. A fused kernel's stages have no times of their own, so each stage is
/// timed as its own kernel.
struct Profile {
  std::string device;
  double bytes_per_microsecond = 0;  ///< Of a large copy on this device, read plus written
  std::vector<KernelProfile> staged;
  std::vector<KernelProfile> fused;
  /// Copies that each call makes, for pageable or overlapping images.
  double copy_in_microseconds = 0;
  double copy_out_microseconds = 0;

  static double microseconds(const std::vector<KernelProfile>& kernels) {
    double total = 0;
    for (const KernelProfile& kernel : kernels) total += kernel.microseconds;
    return total;
  }
};

inline std::ostream& operator<<(std::ostream& stream, const Profile& profile) {
  using std::setw;
  int name_width = 16;
  for (const KernelProfile& stage : profile.staged)
    name_width = std::max(name_width, static_cast<int>(stage.name.size()) + 2);

  std::ostringstream out;  // the caller's stream keeps its own format
  out << std::fixed << std::setprecision(1);
  const auto label = [&](const std::string& name) -> std::ostream& {
    return out << std::left << setw(name_width) << name << std::right;
  };
  const auto row = [&](const std::string& name, const KernelProfile& kernel) {
    const auto bytes = static_cast<double>(kernel.bytes);
    label(name) << setw(10) << kernel.microseconds << setw(10) << bytes / 1e6 << setw(10)
                << 100 * bytes / kernel.microseconds / profile.bytes_per_microsecond << '%';
    if (kernel.registers > 0) {
      out << setw(11) << kernel.registers << setw(12) << kernel.shared_bytes / 1024.0 << setw(10)
          << 100 * kernel.occupancy << '%';
    }
    out << '\n';
  };

  out << profile.device << ", copying at " << profile.bytes_per_microsecond / 1e3 << " GB/s\n";
  label("") << "   time us  moved MB  bandwidth  registers  shared KiB  occupancy\n";
  for (const KernelProfile& stage : profile.staged) row("  " + stage.name, stage);
  label("staged, in all") << setw(10) << Profile::microseconds(profile.staged) << '\n';
  for (const KernelProfile& kernel : profile.fused) row(kernel.name, kernel);
  label("copies in") << setw(10) << profile.copy_in_microseconds << '\n';
  label("copies out") << setw(10) << profile.copy_out_microseconds << '\n';
  return stream << out.str();
}

}  // namespace fusecv
