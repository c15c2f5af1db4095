// The puck tracker on the filter engine of GPUs without integer tensor cores.
#define FUSECV_FORCE_DP4A
#include "chains/shared.hpp"

namespace bench {
namespace {

const Registration entries("fusecv", {chain<void(Bgr8)>("puck_dp4a", puck())});

}  // namespace
}  // namespace bench
