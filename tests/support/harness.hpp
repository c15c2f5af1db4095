// What every test shares: the back end under test, images at awkward addresses, and the sweep that
// holds a pipeline against its OpenCV twin.
#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <fusecv/fusecv.hpp>
#include <fusecv/interop/opencv.hpp>
#include <opencv2/imgproc.hpp>
#include <vector>

namespace fc = fusecv;

namespace test {

using Mat = const cv::Mat&;
using Mats = std::vector<cv::Mat>;

/// Chosen by --backend=cpu or --backend=cuda.
fc::Backend backend();

/// Whether large images are affordable: not in the lock-step runner.
bool runs_at_speed();

/// Device memory for the CUDA back end, host memory for the CPU.
fc::Memory memory();

/// Seeded from the test case's name.
cv::RNG& rng();
int uniform(int first, int last);

/// Patches of flat colour, extremes and noise, so that ties, saturation and masks all occur.
cv::Mat random_image(cv::Size size, int type);

inline cv::Rect to_cv(fc::Rect rect) { return {rect.x, rect.y, rect.width, rect.height}; }

/// Floats may differ by `tolerance` times the larger of 1 and the greatest expected magnitude.
void expect_equal(Mat actual, Mat expected, double tolerance = 0);

/// Checks that `action` throws an fc::Error whose message contains `words`.
void expect_error(const std::string& words, const std::function<void()>& action);

/// For the CUDA back end only.
struct OwnStream : fc::detail::OwnedStream {
  OwnStream() { create(); }
  operator fc::Stream() const { return get(); }
};

struct Placement {
  int offset_bytes = 0;
  int padding_bytes = 0;
  fc::Memory memory = test::memory();
};

/// A copy of a matrix amid guard bytes, in an allocation that ends with its last pixel.
class Placed {
 public:
  /// Aligned, or at any offset with an aligned pitch, or at any offset and pitch.
  explicit Placed(Mat pixels);
  Placed(Mat pixels, Placement placement);

  template <class P>
  fc::ImageView<P> view() const {
    return {buffer_.data() + offset_, size_.width, size_.height, pitch_};
  }

  /// Also checks that the guard bytes are untouched.
  cv::Mat read() const;

 private:
  fc::detail::Buffer buffer_;
  cv::Size size_;
  int type_;
  int offset_;
  std::ptrdiff_t pitch_;
};

/// In the lock-step runner, poses as a GPU with one, a few or many SMs, which tile differently.
void vary_gpu();

template <class... Expressions>
auto pipeline(const Expressions&... expressions) {
  vary_gpu();
  fc::Pipeline<Expressions...> made(expressions...);
  made.set_backend(backend());
  return made;
}

/// A reduction's value as a row of numbers.
cv::Mat numbers(const std::vector<double>& values);
cv::Mat numbers(std::uint64_t count);
cv::Mat numbers(const std::optional<fc::Point2d>& point);
cv::Mat numbers(const fc::Scalar& sums);
cv::Mat numbers(const fc::MeanStdDev& statistics);
cv::Mat numbers(const fc::MinMaxLoc& extremes);
cv::Mat numbers(fc::Rect rect);
cv::Mat numbers(const fc::Moments<1>& m);
cv::Mat numbers(const fc::Moments<2>& m);
cv::Mat numbers(const fc::Moments<3>& m);

template <int Bins>
cv::Mat numbers(const fc::Histogram<Bins>& counts) {
  return numbers(std::vector<double>(counts.begin(), counts.end()));
}

// OpenCV's answers, as the same rows.
cv::Mat opencv_centroid(Mat image);
cv::Mat opencv_moments(Mat image, int order, bool binary = false);
cv::Mat opencv_min_max(Mat image, Mat mask = {});
cv::Mat opencv_sum(Mat image, Mat mask = {});
cv::Mat opencv_mean_std_dev(Mat image, Mat mask = {});
cv::Mat opencv_histogram(Mat image, int bins, float lower, float upper, Mat mask = {});
cv::Mat opencv_puck(Mat bgr);

/// A pipeline of one sink, without its type.
struct Subject {
  std::vector<int> input_types;
  /// Takes the placed inputs and, for a stored output, a placed image of the expected size.
  std::function<cv::Mat(const std::vector<Placed>&)> run;
  bool stores = false;
  std::function<void(bool)> set_staged;
};

using Oracle = std::function<cv::Mat(const Mats&)>;

/// Runs the subject on these inputs, placed at random.
cv::Mat run(const Subject& subject, const Mats& inputs, Mat output_shape);

/// Compares on images from 1x1 up, and compares fused with staged if the subject can be staged.
void sweep(const Subject& subject, const Oracle& oracle, double tolerance);

enum class Staging { fused_only, also_staged };

template <Staging Mode, class E, int... Inputs>
Subject subject_of(const E& expression, fc::detail::Ints<Inputs...> /*inputs*/) {
  using Root = decltype(fc::detail::root_of(expression));
  const auto shared = std::make_shared<fc::Pipeline<E>>(pipeline(expression));
  constexpr bool stores = fc::detail::Program<Root>::outputs == 1;
  Subject subject{
      {fc::opencv_type<typename fc::detail::InputStep<Root, Inputs>::Output>...}, {}, stores, {}};
  subject.run = [shared](const std::vector<Placed>& images) {
    if constexpr (stores) {
      (*shared)(images[Inputs].view<typename fc::detail::InputStep<Root, Inputs>::Output>()...,
                images.back().view<typename fc::detail::OutputStep<Root, 0>::Output>());
      return images.back().read();
    } else {
      return numbers((*shared)(
          images[Inputs].view<typename fc::detail::InputStep<Root, Inputs>::Output>()...));
    }
  };
  if constexpr (Mode == Staging::also_staged) {
    subject.set_staged = [shared](bool staged) { shared->set_staged(staged); };
  }
  return subject;
}

template <class E>
using InputsOf = fc::detail::FirstInts<
    fc::detail::Program<decltype(fc::detail::root_of(std::declval<E>()))>::inputs>;

/// A twin is `f(inputs..., output)`, as OpenCV's functions are, or returns the output.
template <class Twin, int... Inputs>
Oracle oracle_of(Twin twin, fc::detail::Ints<Inputs...> /*inputs*/) {
  return [twin](const Mats& inputs) {
    cv::Mat output;
    if constexpr (std::is_invocable_v<Twin, decltype(inputs[Inputs])...>) {
      output = twin(inputs[Inputs]...);
    } else {
      twin(inputs[Inputs]..., output);
    }
    return output;
  };
}

template <Staging Mode = Staging::fused_only, class E, class Twin>
void matches(const E& expression, Twin twin, double tolerance = 0) {
  sweep(subject_of<Mode>(expression, InputsOf<E>{}), oracle_of(twin, InputsOf<E>{}), tolerance);
}

/// Checks the output, or the reduction's numbers, for one set of inputs.
template <class E>
void gives(const E& expression, const Mats& inputs, Mat expected, double tolerance = 0) {
  expect_equal(run(subject_of<Staging::fused_only>(expression, InputsOf<E>{}), inputs, expected),
               expected, tolerance);
}

/// The tracker's chain.
inline auto puck_chain(double threshold = 70) {
  const auto frame = fc::input<fc::Bgr8>();
  const auto mask = frame | fc::cvtColor<fc::Hsv8>() | fc::inRange({0, 50, 0}, {20, 255, 255});
  return fc::bitwise_and(frame, frame, mask) | fc::GaussianBlur<15>() |
         fc::threshold(threshold, 255) | fc::centroid();
}

inline constexpr fc::BorderType window_borders[] = {fc::BORDER_CONSTANT, fc::BORDER_REPLICATE,
                                                    fc::BORDER_REFLECT, fc::BORDER_REFLECT_101};

/// For float stages, where OpenCV's order of operations is not ours.
inline constexpr double float_tolerance = 2e-6;

}  // namespace test
