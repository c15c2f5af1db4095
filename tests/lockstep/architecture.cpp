// Built into each program, so that the runner itself is built once.
#include <cuda_runtime.h>

int lockstep::architecture() { return LOCKSTEP_ARCH; }
