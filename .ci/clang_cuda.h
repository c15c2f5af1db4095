// What clang includes before a CUDA source, less a macro that breaks libstdc++ 12.
#include <__clang_cuda_runtime_wrapper.h>
#undef __noinline__
