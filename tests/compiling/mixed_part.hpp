#pragma once

#include <fusecv/memory/view.hpp>

struct Count {
  std::uint64_t pixels;
  bool on_gpu;
  bool gpu_present;
};

Count count_with_nvcc(fusecv::ImageView<const fusecv::Gray8> image);
Count count_with_host_compiler(fusecv::ImageView<const fusecv::Gray8> image);
