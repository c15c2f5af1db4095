// The puck tracker.
#include "chains/shared.hpp"

namespace bench {
namespace {

const Registration entries("fusecv",
                           {
                               chain<void(Bgr8), Trait::stageable>("puck", puck()),
                               chain<Stacked<void(Bgr8)>, Trait::stageable>("puck_batch32", puck()),
                           });

}  // namespace
}  // namespace bench
