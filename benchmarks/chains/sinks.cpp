// Reductions, histograms and projections.
#include "chains/adapter.hpp"

namespace bench {
namespace {

const Registration entries("fusecv",
                           {
                               chain<void(Gray8)>("centroid", gray | fc::centroid()),
                               chain<void(Gray8)>("trimmed_centroid",
                                                  gray | fc::trimmedCentroid(trim_deviations)),
                               chain<void(Gray8)>("moments", gray | fc::moments<1>(true)),
                               chain<void(Gray8)>("moments3", gray | fc::moments<3>()),
                               chain<void(Gray8)>("count_non_zero", gray | fc::countNonZero()),
                               chain<void(Gray8)>("sum", gray | fc::sum()),
                               chain<void(Bgr8)>("sum_bgr", bgr | fc::sum()),
                               chain<void(Gray8)>("mean_std_dev", gray | fc::meanStdDev()),
                               chain<void(Gray8)>("min_max_loc", gray | fc::minMaxLoc()),
                               chain<void(Gray32f)>("min_max_loc_32f", gray32f | fc::minMaxLoc()),
                               chain<void(Gray8)>("bounding_rect", gray | fc::boundingRect()),
                               chain<void(Gray8)>("calc_hist", gray | fc::calcHist()),
                               chain<fc::Gray32s(Gray8)>("row_sums", gray | fc::rowSums()),
                               chain<fc::Gray32s(Gray8)>("column_sums", gray | fc::columnSums()),
                           });

}  // namespace
}  // namespace bench
