cmake_minimum_required(VERSION 4.4)
project(fusecv VERSION 0.1.0 LANGUAGES NONE SPDX_LICENSE Apache-2.0
        DESCRIPTION "An OpenCV chain as one CUDA kernel, with the same bytes as CPU OpenCV")

add_library(fusecv INTERFACE)
add_library(fusecv::fusecv ALIAS fusecv)
file(GLOB_RECURSE fusecv_headers CONFIGURE_DEPENDS include/*.hpp)
target_sources(fusecv INTERFACE FILE_SET HEADERS BASE_DIRS include FILES ${fusecv_headers})
# The newest standard of a Xavier's nvcc.
target_compile_features(fusecv INTERFACE cxx_std_17 $<$<BOOL:$<CUDA_COMPILER_ID>>:cuda_std_17>)
# NVTX loads a profiler with dlopen.
target_link_libraries(fusecv INTERFACE ${CMAKE_DL_LIBS})

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# Only now: enabling C++ under a parent project that has CUDA alone would break that project.
enable_language(CXX)

option(FUSECV_BUILD_EXAMPLES "Build the examples" ON)
option(FUSECV_BUILD_TESTS "Build the tests" OFF)
option(FUSECV_BUILD_BENCHMARKS "Build the benchmarks" OFF)

include(cmake/Install.cmake)

if(FUSECV_BUILD_EXAMPLES OR FUSECV_BUILD_TESTS OR FUSECV_BUILD_BENCHMARKS)
  # An OpenCV that was built with CUDA looks for the toolkit with the old FindCUDA module.
  block(SCOPE_FOR DIAGNOSTICS)
    cmake_diagnostic(SET CMD_DEPRECATED IGNORE)
    cmake_policy(SET CMP0146 OLD)
  endblock()
  include(cmake/Programs.cmake)
endif()
if(FUSECV_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(FUSECV_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(FUSECV_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
