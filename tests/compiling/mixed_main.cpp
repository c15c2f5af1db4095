// Each part must keep its own back end, whichever the linker sees first.
#include <cuda_runtime_api.h>

#include "mixed_part.hpp"

int main() {
  int gpus = 0;
  const bool gpu = cudaGetDeviceCount(&gpus) == cudaSuccess && gpus > 0;
  const std::uint8_t pixels[] = {0, 70, 71, 255, 200, 3};
  const Count cuda = count_with_nvcc({pixels, 3, 2});
  const Count host = count_with_host_compiler({pixels, 3, 2});
  const bool right = cuda.pixels == 3 && host.pixels == 3 && cuda.on_gpu == gpu &&
                     cuda.gpu_present == gpu && !host.on_gpu && !host.gpu_present;
  return right ? 0 : 1;
}
