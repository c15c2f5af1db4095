// Prints the first GPU's architecture, such as 87, or fails if there is none. CMake's own "native"
// is an error without a GPU.
#include <dlfcn.h>

#include <print>

int main() {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (driver == nullptr) return 1;
  const auto init = reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"));
  const auto attribute =
      reinterpret_cast<int (*)(int*, int, int)>(dlsym(driver, "cuDeviceGetAttribute"));
  constexpr int capability_major = 75;
  constexpr int capability_minor = 76;
  int major = 0;
  int minor = 0;
  if (init(0) != 0 || attribute(&major, capability_major, 0) != 0 ||
      attribute(&minor, capability_minor, 0) != 0)
    return 1;
  std::print("{}{}", major, minor);
}
