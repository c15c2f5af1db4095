// fusecv: an OpenCV chain as one CUDA kernel, with the same bytes as CPU OpenCV.
#pragma once

#include <fusecv/graph/dsl/custom.hpp>
#include <fusecv/graph/dsl/filters.hpp>
#include <fusecv/graph/dsl/morphology.hpp>
#include <fusecv/graph/dsl/objects.hpp>
#include <fusecv/graph/dsl/operators.hpp>
#include <fusecv/graph/dsl/points.hpp>
#include <fusecv/graph/dsl/samplers.hpp>
#include <fusecv/graph/dsl/sinks.hpp>
#include <fusecv/graph/pixel_function.hpp>
#include <fusecv/memory/frame_ring.hpp>
#include <fusecv/memory/image.hpp>
#include <fusecv/memory/tensor.hpp>
#include <fusecv/pipeline.hpp>

#if FUSECV_HAS_CUDA
#include <fusecv/cuda/array_image.hpp>
#include <fusecv/cuda/pieces.hpp>
#endif
