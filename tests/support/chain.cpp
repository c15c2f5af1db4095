#include "support/chain.hpp"

namespace test {

Oracle followed_by(const Oracle& first, const std::function<void(Mat, cv::Mat&)>& next) {
  return [=](const Mats& inputs) {
    cv::Mat out;
    next(first(inputs), out);
    return out;
  };
}

Oracle joined_by(const Oracle& a, const Oracle& b,
                 const std::function<void(Mat, Mat, cv::Mat&)>& join) {
  return [=](const Mats& inputs) {
    cv::Mat out;
    join(a(inputs), b(inputs), out);
    return out;
  };
}

}  // namespace test
