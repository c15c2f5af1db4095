// Decodes a picture into a form that the tests can read without linking OpenCV's codecs, which take
// longer to load than most suites take to run.
#include <fstream>
#include <iostream>
#include <opencv2/imgcodecs.hpp>

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: decode_picture PICTURE OUTPUT\n";
    return 2;
  }
  const cv::Mat picture = cv::imread(argv[1]);
  std::ofstream output;
  if (!picture.empty()) output.open(argv[2], std::ios::binary);
  output << picture.cols << ' ' << picture.rows << '\n';
  output.write(picture.ptr<char>(), static_cast<std::streamsize>(picture.total() * 3));
  if (output.flush()) return 0;
  std::cerr << "cannot decode " << argv[1] << " into " << argv[2] << '\n';
  return 1;
}
