// laser_profile's command line and output. The image processing is in inspect.cpp.
#include <cmath>

#include "common/command_line.hpp"
#include "common/media.hpp"
#include "common/raw_source.hpp"
#include "laser_profile/inspect.hpp"
#include "laser_profile/scene.hpp"

namespace examples {
namespace {

struct Options {
  std::string current;
  std::string reference;
  std::optional<fc::Size> size;
  bool bgr = false;
  double min_share = 0.9;
  std::optional<std::string> mask;
  std::optional<std::string> profile;
  int frames = 500;
  InspectSettings settings;
};

void add_options(CLI::App& app, Options& options) {
  CLI::Option* current = app.add_option("current", options.current,
                                        "A video, a picture or scan%04d.png. Default: generated");
  current->needs(app.add_option("reference", options.reference, "The same, of a sound part"));
  CLI::Option* size =
      add_size(app, "--size", options.size, "The files are raw grey frames of this size");
  app.add_flag("--bgr", options.bgr, "The raw frames are BGR")->needs(size)->needs(current);
  app.add_option("--threshold", options.settings.threshold, "The least value of a lit pixel")
      ->check(CLI::Range(1, 255))
      ->capture_default_str();
  app.add_option("--min-share", options.min_share, "Below this share, a frame has changed")
      ->check(CLI::Range(0.0, 1.0))
      ->capture_default_str();
  app.add_option("--stack", options.settings.stack, "Frames per launch")
      ->check(CLI::Range(1, 10000))
      ->capture_default_str();
  app.add_option("--mask", options.mask, "Write the masks to this file, as raw grey frames");
  app.add_option("--profile", options.profile, "Write the laser's row in each column to this CSV");
  add_frames(app, options.frames)->excludes(current);
  add_backend(app, options.settings.backend);
}

/// A reference with no laser in it gives no share and no verdict.
std::string verdict_row(const Inspection& frame, double min_share) {
  const std::string counts = std::to_string(frame.number) + "," + std::to_string(frame.lit) + "," +
                             std::to_string(frame.expected) + ",";
  if (frame.expected == 0) return counts + ",\n";
  const double share = static_cast<double>(frame.lit) / static_cast<double>(frame.expected);
  return counts + decimal(share) + (share < min_share ? ",changed\n" : ",unchanged\n");
}

std::string profile_row(const Inspection& frame) {
  std::string row = std::to_string(frame.number);
  for (int x = 0; x < frame.sums.width(); ++x) {
    const ColumnSums sums = frame.sums(x, 0);
    row += sums[0] > 0 ? "," + decimal(sums[1] / sums[0]) : ",";
  }
  return row + "\n";
}

template <class P>
void print_verdicts(Source<P> current, Source<P> reference, const Options& options) {
  if (current.size() != reference.size()) {
    std::ostringstream message;
    message << "the frames are " << current.size() << ", but the references " << reference.size();
    throw std::runtime_error(message.str());
  }
  std::optional<Writer> mask = open_output(options.mask, {options.current, options.reference});
  std::optional<Writer> profile =
      open_output(options.profile, {options.current, options.reference, options.mask.value_or("")});

  Writer csv("-");
  csv.write("frame,lit,expected,share,verdict\n");
  Progress progress;
  inspect(current, reference, options.settings, progress, [&](const Inspection& frame) {
    csv.write(verdict_row(frame, options.min_share));
    if (mask) mask->write(frame.mask);
    if (profile) profile->write(profile_row(frame));
  });
  current.throw_if_failed();
  progress.finish();
}

template <class P>
void compare_raw(const Options& options, fc::Size size) {
  print_verdicts(read_raw<P>(options.current, size), read_raw<P>(options.reference, size), options);
}

void compare_sources(const Options& options) {
  if (std::isnan(options.min_share)) throw std::runtime_error("--min-share is not a number");
  if (options.mask == "-" || options.profile == "-") {
    throw std::runtime_error("standard output has the verdicts; give --mask and --profile a file");
  }
  const fc::Size size = options.size.value_or(fc::Size{1280, 376});
  if (options.current.empty()) {
    print_verdicts(laser_scan(size, options.frames, Part::dented),
                   laser_scan(size, options.frames, Part::sound), options);
  } else if (!options.size) {
    print_verdicts(decode(options.current), decode(options.reference), options);
  } else if (options.bgr) {
    compare_raw<fc::Bgr8>(options, size);
  } else {
    compare_raw<fc::Gray8>(options, size);
  }
}

}  // namespace
}  // namespace examples

int main(int argc, char** argv) {
  CLI::App app("Compares laser lines with a reference, and prints a verdict per frame as CSV.",
               "laser_profile");
  examples::Options options;
  examples::add_options(app, options);
  return examples::run(app, argc, argv, [&] { examples::compare_sources(options); });
}
