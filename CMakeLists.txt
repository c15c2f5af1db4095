cmake_minimum_required(VERSION 3.18)
project(fusecv VERSION 0.1.0 LANGUAGES NONE
        DESCRIPTION "An OpenCV chain as one CUDA kernel, with the same bytes as CPU OpenCV")

add_library(fusecv INTERFACE)
add_library(fusecv::fusecv ALIAS fusecv)
target_include_directories(fusecv INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(fusecv INTERFACE cxx_std_17 $<$<BOOL:$<CUDA_COMPILER_ID>>:cuda_std_17>)
# NVTX loads a profiler with dlopen.
target_link_libraries(fusecv INTERFACE ${CMAKE_DL_LIBS})

if(NOT CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  return()
endif()

# Only now: enabling C++ under a parent project that has CUDA alone would break that project.
enable_language(CXX)

option(FUSECV_BUILD_EXAMPLES "Build the examples" ON)
option(FUSECV_BUILD_TESTS "Build the tests" OFF)
option(FUSECV_BUILD_BENCHMARKS "Build the benchmarks" OFF)

include(cmake/Install.cmake)
include(cmake/Programs.cmake)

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
