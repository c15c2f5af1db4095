#include "support/harness.hpp"

namespace test {
namespace {

constexpr std::uint8_t guard = 0xAA;

Placement random_placement(Mat pixels) {
  const auto row_bytes = static_cast<int>(pixels.cols * pixels.elemSize());
  const auto sample = static_cast<int>(pixels.elemSize1());
  const int kind = uniform(0, 2);
  if (kind < 2) return {kind * sample * uniform(1, 63), -row_bytes & 63};
  return {sample * uniform(0, 19), sample * uniform(0, 1) * uniform(0, 37)};
}

fc::ImageView<fc::Gray8> bytes_of(void* data, std::size_t count) {
  return {data, static_cast<int>(count), 1};
}

/// In pieces, since a view's side is limited.
void copy_bytes(std::uint8_t* from, std::uint8_t* to, std::size_t count) {
  for (std::size_t done = 0; done < count; done += fc::max_image_side) {
    const std::size_t piece = std::min<std::size_t>(count - done, fc::max_image_side);
    fc::copy(bytes_of(from + done, piece), bytes_of(to + done, piece));
  }
}

std::vector<cv::Size> sweep_sizes() {
  std::vector<cv::Size> sizes{{1, 1},
                              {uniform(1, 6), uniform(1, 6)},
                              {uniform(7, 70), uniform(20, 90)},
                              {uniform(500, 600), uniform(1, 40)}};
  if (runs_at_speed())
    sizes.insert(sizes.end(), {{1024, 160}, {uniform(900, 1400), uniform(200, 400)}});
  return sizes;
}

}  // namespace

fc::Memory memory() {
  return backend() == fc::Backend::cuda ? fc::Memory::device : fc::Memory::host;
}

void vary_gpu() {
#if defined(FUSECV_DEVICE_HEADER)
  static int made = 0;
  constexpr int sms[] = {132, 1, 4};
  lockstep::gpu().sms = sms[made++ % 3];
#endif
}

cv::RNG& rng() {
  static cv::RNG generator;
  static std::string seeded_for;
  const std::string name = doctest::getContextOptions()->currentTest->m_name;
  if (seeded_for != name) generator = cv::RNG(std::hash<std::string>()(seeded_for = name));
  return generator;
}

int uniform(int first, int last) { return rng().uniform(first, last + 1); }

cv::Mat random_image(cv::Size size, int type) {
  const int depth = CV_MAT_DEPTH(type);
  const double low = depth == CV_16S ? -32768 : 0;
  const double high = depth == CV_8U ? 256 : depth == CV_32F ? 1 : low + 65536;
  cv::Mat image(size, type);
  rng().fill(image, cv::RNG::UNIFORM, low, high);
  for (int patch = uniform(0, 3) + size.area() / 600; patch > 0; --patch) {
    cv::Scalar color;
    for (int c = 0; c < 4; ++c) {
      const double levels[] = {low, 0, high, rng().uniform(low, high)};
      color[c] = levels[uniform(0, 3)];
    }
    const cv::Rect rect(uniform(-9, size.width - 1), uniform(-9, size.height - 1), uniform(1, 40),
                        uniform(1, 40));
    image(rect & cv::Rect({}, size)) = color;
  }
  return image;
}

void expect_equal(Mat actual, Mat expected, double tolerance) {
  REQUIRE(actual.size() == expected.size());
  REQUIRE(cv::typeToString(actual.type()) == cv::typeToString(expected.type()));
  if (expected.empty()) return;
  cv::Mat got;
  cv::Mat wanted;
  actual.reshape(1).convertTo(got, CV_64F);
  expected.reshape(1).convertTo(wanted, CV_64F);
  if (expected.depth() >= CV_32F) tolerance *= std::max(1.0, cv::norm(wanted, cv::NORM_INF));
  int wrong = 0;
  cv::Point first;
  for (int y = got.rows - 1; y >= 0; --y) {
    for (int x = got.cols - 1; x >= 0; --x) {
      if (std::abs(got.at<double>(y, x) - wanted.at<double>(y, x)) <= tolerance) continue;
      ++wrong;
      first = {x, y};
    }
  }
  CHECK_MESSAGE(wrong == 0, "first at sample ", first, " of ", got.size(), ": ",
                got.at<double>(first), " instead of ", wanted.at<double>(first));
}

void expect_error(const std::string& words, const std::function<void()>& action) {
  std::string message = "no error";
  try {
    action();
  } catch (const fc::Error& error) {
    message = error.what();
  }
  CHECK_MESSAGE(message.find(words) != std::string::npos, "wanted \"", words, "\" in: ", message);
}

Placed::Placed(Mat pixels) : Placed(pixels, random_placement(pixels)) {}

Placed::Placed(Mat pixels, Placement placement)
    : size_(pixels.size()),
      type_(pixels.type()),
      offset_(placement.offset_bytes),
      pitch_(static_cast<std::ptrdiff_t>(pixels.cols * pixels.elemSize()) +
             placement.padding_bytes) {
  std::vector<std::uint8_t> bytes(offset_ + pitch_ * pixels.rows - placement.padding_bytes, guard);
  pixels.copyTo(cv::Mat(size_, type_, &bytes[offset_], pitch_));
  buffer_ = {bytes.size(), placement.memory};
  copy_bytes(bytes.data(), buffer_.data(), bytes.size());
}

cv::Mat Placed::read() const {
  std::vector<std::uint8_t> bytes(buffer_.bytes());
  copy_bytes(buffer_.data(), bytes.data(), bytes.size());
  const cv::Mat inside(size_, type_, &bytes[offset_], pitch_);
  cv::Mat pixels = inside.clone();
  cv::Mat(size_.height, static_cast<int>(size_.width * inside.elemSize()), CV_8U, &bytes[offset_],
          pitch_) = guard;
  CHECK_MESSAGE(
      std::count(bytes.begin(), bytes.end(), guard) == static_cast<std::ptrdiff_t>(bytes.size()),
      "bytes outside the view were written");
  return pixels;
}

cv::Mat run(const Subject& subject, const Mats& inputs, Mat output_shape) {
  std::vector<Placed> images(inputs.begin(), inputs.end());
  if (subject.stores)
    images.emplace_back(cv::Mat(output_shape.size(), output_shape.type(), cv::Scalar::all(guard)));
  return subject.run(images);
}

void sweep(const Subject& subject, const Oracle& oracle, double tolerance) {
  for (const cv::Size& size : sweep_sizes()) {
    INFO("size ", size, ", first input ", cv::typeToString(subject.input_types[0]));
    Mats inputs;
    for (const int type : subject.input_types) inputs.push_back(random_image(size, type));
    const cv::Mat expected = oracle(inputs);
    const cv::Mat fused = run(subject, inputs, expected);
    expect_equal(fused, expected, tolerance);
    if (!subject.set_staged) continue;
    INFO("staged against fused");
    subject.set_staged(true);
    expect_equal(run(subject, inputs, expected), fused);
    subject.set_staged(false);
  }
}

}  // namespace test
