// puck_tracker's command line and output. The image processing is in track.cpp.
#include "common/command_line.hpp"
#include "common/media.hpp"
#include "common/raw_source.hpp"
#include "common/region.hpp"
#include "puck_tracker/scene.hpp"
#include "puck_tracker/track.hpp"

namespace examples {
namespace {

struct Options {
  std::optional<std::string> source;
  std::optional<fc::Size> size;
  std::optional<fc::Rect> roi;
  std::optional<std::string> save;
  std::optional<int> blobs;
  int frames = 300;
  TrackSettings settings;
};

void add_hsv(CLI::App& app, const std::string& name, fc::Scalar& bound, const std::string& help) {
  const auto store = [&bound](int h, int s, int v) { bound = {h, s, v}; };
  add_integers<3>(app, name, "h,s,v", 0, 255, store, help);
}

void add_options(CLI::App& app, Options& options) {
  CLI::Option* source = app.add_option(
      "source", options.source,
      "A video, a picture or a camera's number; - for standard input. Default: a generated game");
  add_size(app, "--size", options.size, "The source is raw BGR frames of this size");
  add_rect(app, "--roi", options.roi, "The part to search; positions are relative to it");
  add_hsv(app, "--lower", options.settings.lower, "Default: 0,50,0. Hue is 0 to 179");
  add_hsv(app, "--upper", options.settings.upper, "Default: 20,255,255. Hue may wrap through red");
  app.add_option("--threshold", options.settings.threshold, "Applied after the blur")
      ->check(CLI::Range(0, 255))
      ->capture_default_str();
  CLI::Option* trim =
      app.add_option("--trim", options.settings.trim, "Drop points beyond K standard deviations")
          ->type_name("K");
  app.add_option("--blobs", options.blobs, "Track the N largest objects, with a row for each")
      ->type_name("N")
      ->check(CLI::Range(1, most_blobs))
      ->excludes(trim);
  app.add_option("--save", options.save,
                 "Draw the track on a video (.mp4, .avi) or picture (.png)");
  add_frames(app, options.frames)->excludes(source);
  add_backend(app, options.settings.backend);
}

Source<fc::Bgr8> open_source(const Options& options) {
  if (!options.source) return air_hockey(options.size.value_or(fc::Size{640, 480}), options.frames);
  if (options.size) return read_raw<fc::Bgr8>(*options.source, *options.size);
  if (options.source == "-") throw std::runtime_error("standard input needs --size WxH");
  return decode(*options.source);
}

void print_puck(Source<fc::Bgr8>& source, const TrackSettings& settings, Progress& progress,
                TrackRecorder* recorder) {
  Writer csv("-");
  csv.write("frame,x,y\n");
  track(source, settings, progress, [&](std::int64_t number, const auto& frame, auto puck) {
    csv.write(std::to_string(number) +
              (puck ? "," + decimal(puck->x) + "," + decimal(puck->y) + "\n" : ",,\n"));
    if (puck) puck = fc::Point2d{puck->x + settings.roi.x, puck->y + settings.roi.y};
    if (recorder != nullptr) recorder->add(frame, puck, {});
  });
}

void print_blobs(Source<fc::Bgr8>& source, const TrackSettings& settings, int most,
                 Progress& progress, TrackRecorder* recorder) {
  Writer csv("-");
  csv.write("frame,rank,x,y,area,left,top,width,height\n");
  track_blobs(
      source, settings, progress, [&](std::int64_t number, const auto& frame, const auto& blobs) {
        std::string rows = blobs.empty() ? std::to_string(number) + ",,,,,,,,\n" : "";
        std::vector<fc::Rect> boxes;
        for (int rank = 0; rank < std::min(most, blobs.size()); ++rank) {
          const auto& [area, box, centroid] = blobs[rank];
          rows += std::to_string(number) + "," + std::to_string(rank) + "," + decimal(centroid.x) +
                  "," + decimal(centroid.y);
          for (const int value : {area, box.x, box.y, box.width, box.height})
            rows += "," + std::to_string(value);
          rows += "\n";
          boxes.push_back({box.x + settings.roi.x, box.y + settings.roi.y, box.width, box.height});
        }
        csv.write(rows);
        if (recorder != nullptr) recorder->add(frame, std::nullopt, boxes);
      });
}

void print_track(const Options& options) {
  Source<fc::Bgr8> source = open_source(options);
  TrackSettings settings = options.settings;
  settings.roi = options.roi.value_or(fc::Rect{0, 0, source.size().width, source.size().height});
  require_inside("--roi", settings.roi, source.size());

  std::unique_ptr<TrackRecorder> recorder;
  if (options.save) {
    refuse_to_overwrite(*options.save, {options.source.value_or("")});
    recorder = record_track(*options.save, source.size(), source.frames_per_second());
  }

  Progress progress;
  if (options.blobs) {
    print_blobs(source, settings, *options.blobs, progress, recorder.get());
  } else {
    print_puck(source, settings, progress, recorder.get());
  }
  if (recorder) recorder->finish();
  source.throw_if_failed();
  progress.finish();
}

}  // namespace
}  // namespace examples

int main(int argc, char** argv) {
  CLI::App app("Tracks a puck by its colour, and prints frame,x,y as CSV.", "puck_tracker");
  examples::Options options;
  examples::add_options(app, options);
  return examples::run(app, argc, argv, [&] { examples::print_track(options); });
}
