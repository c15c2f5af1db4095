// The jobs that find objects, in CPU OpenCV. Its results are put in fusecv's order only when they
// are read, which is not timed.
#include "harness/timing.hpp"
#include "jobs/objects.hpp"
#include "peers/opencv.hpp"

namespace bench {
namespace {

struct Call : Operands<cv::Mat> {
  int count = 0;
  cv::Mat_<int> stats;
  cv::Mat_<double> centroids;
  std::vector<std::vector<cv::Point>> contours;
  cv::Point best;
};

Entry job(const char* name, const std::function<void(Call&)>& body,
          const std::function<Numbers(Call&)>& numbers = nullptr) {
  return {name, [=](const Setup& /*setup*/) {
            cv::setNumThreads(cpu_threads());
            const auto call = std::make_shared<Call>();
            return Task{[=](const Images& images) {
                          call->bind(images);
                          body(*call);
                        },
                        [=] { return numbers ? numbers(*call) : Numbers{}; }};
          }};
}

/// Renumbers the labels by their first pixels, and returns the old label of each component.
std::vector<int> renumber(cv::Mat_<int> labels, int count) {
  std::vector<int> numbers(count);
  std::vector<int> old_labels;
  for (int& label : labels) {
    if (label != 0 && numbers[label] == 0) {
      old_labels.push_back(label);
      numbers[label] = static_cast<int>(old_labels.size());
    }
    label = numbers[label];
  }
  return old_labels;
}

Entry blobs(const char* name, int connectivity, std::size_t room, bool largest_first = false) {
  const auto body = [=](Call& x) {
    x.count = cv::connectedComponentsWithStats(x.a, x.t[0], x.stats, x.centroids, connectivity);
  };
  return job(name, body, [=](Call& x) {
    std::vector<int> order = renumber(x.t[0], x.count);
    if (largest_first) {
      std::stable_sort(order.begin(), order.end(), [&](int a, int b) {
        return x.stats(a, cv::CC_STAT_AREA) > x.stats(b, cv::CC_STAT_AREA);
      });
    }
    Numbers numbers{static_cast<double>(order.size())};
    order.resize(std::min(order.size(), room));
    for (const int label : order) {
      numbers.insert(numbers.end(), x.stats[label], x.stats[label] + cv::CC_STAT_MAX);
      numbers.insert(numbers.end(), x.centroids[label], x.centroids[label] + 2);
    }
    return numbers;
  });
}

Entry contours(const char* name, int mode) {
  const auto body = [=](Call& x) {
    cv::findContours(x.a, x.contours, mode, cv::CHAIN_APPROX_SIMPLE);
  };
  return job(name, body, [](Call& x) {
    Numbers numbers;
    for (const auto& contour : x.contours) {
      for (const cv::Point& point : contour)
        numbers.insert(numbers.end(), {1.0 * point.x, 1.0 * point.y});
    }
    return numbers;
  });
}

void match(const cv::Mat& image, int side, cv::Mat& scores) {
  const cv::Mat patch = image(to_opencv(template_in({image.cols, image.rows}, side)));
  cv::matchTemplate(image, patch, scores, cv::TM_CCOEFF_NORMED);
}

const Registration entries(
    "opencv_cpu", {
                      job(
                          "labels", [](Call& x) { x.count = cv::connectedComponents(x.a, x.out); },
                          [](Call& x) { return Numbers{1.0 + renumber(x.out, x.count).size()}; }),
                      blobs("blobs", 8, blob_capacity),
                      blobs("blobs4", 4, blob_capacity),
                      blobs("largest16", 4, largest_count, true),
                      contours("contours", cv::RETR_LIST),
                      contours("contours_external", cv::RETR_EXTERNAL),
                      job("match32", [](Call& x) { match(x.a, 32, x.out); }),
                      job("match32_bgr", [](Call& x) { match(x.a, 32, x.out); }),
                      job("match64", [](Call& x) { match(x.a, 64, x.out); }),
                      job("match256", [](Call& x) { match(x.a, 256, x.out); }),
                      job(
                          "match32_best",
                          [](Call& x) {
                            match(x.a, 32, x.t[0]);
                            cv::minMaxLoc(x.t[0], nullptr, nullptr, nullptr, &x.best);
                          },
                          [](Call& x) { return Numbers{1.0 * x.best.x, 1.0 * x.best.y}; }),
                  });

}  // namespace
}  // namespace bench
