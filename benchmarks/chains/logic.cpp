// Bitwise stages, comparisons and selections.
#include "chains/adapter.hpp"

namespace bench {
namespace {

using Unary = Gray8(Gray8);
using Binary = Gray8(Gray8, Gray8);

const Registration entries(
    "fusecv", {
                  chain<Binary>("bitwise_and", fc::bitwise_and(gray, second_gray)),
                  chain<Binary>("bitwise_or", fc::bitwise_or(gray, second_gray)),
                  chain<Binary>("bitwise_xor", fc::bitwise_xor(gray, second_gray)),
                  chain<Unary>("bitwise_not", fc::bitwise_not(gray)),
                  chain<Binary>("min", fc::min(gray, second_gray)),
                  chain<Binary>("max", fc::max(gray, second_gray)),
                  chain<Binary>("compare", gray > second_gray),
                  chain<Unary>("compare_scalar", gray >= level),
                  chain<Unary>("threshold", gray | fc::threshold(level, 255)),
                  chain<Gray32f(Gray32f)>("threshold_32f",
                                          gray32f | fc::threshold(level, 255, fc::THRESH_TRUNC)),
                  chain<Unary>("lut", gray | fc::LUT(gamma_table())),
                  chain<Gray8(Gray8, Gray8, Gray8)>("select", fc::select(fc::input<Gray8, 2>(),
                                                                         gray, second_gray)),
              });

}  // namespace
}  // namespace bench
