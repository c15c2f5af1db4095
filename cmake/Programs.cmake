# How this project's own examples, tests and benchmarks are built.

option(FUSECV_USE_CUDA "Build with nvcc where it is installed" ON)

set(oldest_GNU 16)
set(oldest_Clang 22)
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_CXX_COMPILER_ID}}")
  message(FATAL_ERROR "The examples, tests and benchmarks need GCC ${oldest_GNU} or Clang ${oldest_Clang}, but "
                      "${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. Set CXX, and use a new build folder.")
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# What nvcc compiles has to build on every Jetson.
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(FUSECV_CUDA OFF)
if(FUSECV_USE_CUDA)
  find_program(CMAKE_CUDA_COMPILER nvcc PATHS /usr/local/cuda/bin)
  if(CMAKE_CUDA_COMPILER)
    set(FUSECV_CUDA ON)
  endif()
endif()

if(FUSECV_CUDA)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    # This machine's GPU, or Orin's where there is none.
    try_run(no_gpu compiled SOURCES ${CMAKE_CURRENT_LIST_DIR}/gpu_query.cpp
            LINK_LIBRARIES ${CMAKE_DL_LIBS} RUN_OUTPUT_VARIABLE architecture)
    if(no_gpu)
      set(architecture 87)
    endif()
    set(CMAKE_CUDA_ARCHITECTURES ${architecture} CACHE STRING "The GPUs to compile for")
  endif()
  # nvcc refuses a g++ newer than itself, and a toolkit is packaged to suit its distribution's.
  find_program(CMAKE_CUDA_HOST_COMPILER g++ HINTS /usr/bin REQUIRED)
  enable_language(CUDA)
  # A program of both languages must link the newer compiler's libstdc++.
  list(FILTER CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES EXCLUDE REGEX /lib/gcc/)
  list(FILTER CMAKE_CUDA_IMPLICIT_LINK_LIBRARIES EXCLUDE REGEX /lib/gcc/)
endif()

find_package(Threads REQUIRED)
find_package(OpenMP COMPONENTS CXX)

add_library(fusecv_warnings INTERFACE)
target_compile_options(fusecv_warnings INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Werror>"
  # Debian's doctest uses __COUNTER__ and <ciso646>.
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-c2y-extensions;-Wno-cpp>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=-Wall,-Wextra,-Werror>")

add_library(fusecv_openmp INTERFACE)
if(OpenMP_CXX_FOUND)
  target_link_libraries(fusecv_openmp INTERFACE OpenMP::OpenMP_CXX)
  target_compile_options(fusecv_openmp INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${OpenMP_CXX_FLAGS}>)
endif()

# Adds sources that use pipelines to a target. They are compiled by nvcc where there is one, and as
# plain C++ otherwise, whatever their extension.
function(fusecv_pipeline_sources target)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source NORMALIZE OUTPUT_VARIABLE path)
    cmake_path(GET source STEM name)
    if(FUSECV_CUDA)
      set(extension cu)
    else()
      set(extension cpp)
    endif()
    if(NOT path MATCHES "\\.${extension}$")
      # A source has one language per directory, and some are also built as plain C++.
      set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${target}_sources/${name}.${extension})
      file(CONFIGURE OUTPUT ${wrapper} CONTENT "#include \"${path}\"\n")
      set(path ${wrapper})
    endif()
    target_sources(${target} PRIVATE ${path})
  endforeach()
  target_link_libraries(${target} PRIVATE fusecv::fusecv fusecv_warnings fusecv_openmp Threads::Threads)
endfunction()

function(fusecv_add_program target)
  add_executable(${target})
  fusecv_pipeline_sources(${target} ${ARGN})
endfunction()
