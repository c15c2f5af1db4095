// For the lessons that launch kernels of their own.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>

inline void exit_without_gpu() {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess && count > 0) return;
  std::puts("this lesson needs a GPU");
  std::exit(77);  // what test runners take for a skip
}
