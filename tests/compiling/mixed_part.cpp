// Built by nvcc and by the host compiler, into one program: the same pipeline in both modes.
#include "mixed_part.hpp"

#include <fusecv/fusecv.hpp>

namespace fc = fusecv;

#if FUSECV_HAS_CUDA
Count count_with_nvcc(fc::ImageView<const fc::Gray8> image) {
#else
Count count_with_host_compiler(fc::ImageView<const fc::Gray8> image) {
#endif
  const fc::Image<fc::Gray8> copy(image.size(), fc::Memory::pinned);
  fc::copy(image, copy);
  const fc::Pipeline count{(fc::input<fc::Gray8>() > 70) | fc::countNonZero()};
  return {count(copy), count.backend() == fc::Backend::cuda, fc::detail::gpu_present()};
}
