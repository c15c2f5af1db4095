// multi_camera's command line and output. The image processing is in preprocess.cpp.
#include "common/command_line.hpp"
#include "common/raw_source.hpp"
#include "common/region.hpp"
#include "multi_camera/preprocess.hpp"
#include "multi_camera/scene.hpp"

namespace examples {
namespace {

struct Options {
  std::vector<std::string> files;
  std::optional<fc::Size> size;
  std::string format = "nv12";
  std::optional<fc::Rect> crop;
  std::optional<std::string> output;
  int frames = 100;
  PreprocessSettings settings;
};

void add_options(CLI::App& app, Options& options) {
  CLI::Option* files = app.add_option("files", options.files,
                                      "A raw YUV file or pipe per camera. Default: four generated");
  files->needs(add_size(app, "--size", options.size, "The size of the frames"));
  app.add_option("--format", options.format, "The layout of the files")
      ->check(CLI::IsMember({"nv12", "i420"}))
      ->capture_default_str()
      ->needs(files);
  add_rect(app, "--crop", options.crop, "Default: all of it; 962,159,726,726 of generated 1080p");
  add_size(app, "--network", options.settings.network, "The network's input. Default: 416x416");
  app.add_option("--output", options.output,
                 "Write the tensors as raw float32; - is standard output");
  add_frames(app, options.frames)->excludes(files);
  add_backend(app, options.settings.backend);
}

template <class Format>
void write_tensors(std::vector<Source<Format>> cameras, const Options& options) {
  const fc::Size size = cameras.front().size();
  PreprocessSettings settings = options.settings;
  settings.crop = options.crop.value_or(options.size ? fc::Rect{0, 0, size.width, size.height}
                                                     : fc::Rect{962, 159, 726, 726});
  require_inside("--crop", settings.crop, size);
  std::optional<Writer> output = open_output(options.output, options.files);

  Progress progress;
  std::int64_t tensors = 0;
  const int unmatched =
      preprocess(cameras, settings, progress, [&](const float* tensor, std::size_t elements) {
        if (output) output->write(tensor, elements * sizeof(float));
        ++tensors;
      });
  for (const Source<Format>& camera : cameras) camera.throw_if_failed();
  if (unmatched > 0 && !interrupted()) {
    throw std::runtime_error("the streams differ in length: " + std::to_string(unmatched) +
                             " of them have more than " + std::to_string(tensors) + " frames");
  }
  progress.finish();
}

template <class Format>
std::vector<Source<Format>> open_files(const Options& options, fc::Size size) {
  std::vector<Source<Format>> cameras;
  cameras.reserve(options.files.size());
  for (const std::string& file : options.files) cameras.push_back(read_raw<Format>(file, size));
  return cameras;
}

void convert_cameras(const Options& options) {
  const fc::Size size = options.size.value_or(fc::Size{1920, 1080});
  if (options.files.empty()) {
    const auto card = [&](int camera) { return test_card(size, options.frames, camera); };
    write_tensors<fc::Nv12>({card(0), card(1), card(2), card(3)}, options);
  } else if (options.format == "i420") {
    write_tensors(open_files<fc::I420>(options, size), options);
  } else {
    write_tensors(open_files<fc::Nv12>(options, size), options);
  }
}

}  // namespace
}  // namespace examples

int main(int argc, char** argv) {
  CLI::App app("Turns the frames of several YUV cameras into one NCHW tensor.", "multi_camera");
  examples::Options options;
  examples::add_options(app, options);
  return examples::run(app, argc, argv, [&] { examples::convert_cameras(options); });
}
