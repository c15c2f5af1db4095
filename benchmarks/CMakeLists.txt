find_package(benchmark REQUIRED)
find_package(OpenCV QUIET COMPONENTS core imgproc)

# Only the sources given to fusecv_pipeline_sources include the library, so a change to it rebuilds
# nothing else.
add_executable(fusecv_benchmarks
  main.cpp
  harness/check.cpp harness/cpu_rows.cpp harness/frame.cpp harness/task.cpp harness/timing.cpp
  harness/worker.cpp
  jobs/everyday.cpp jobs/jobs.cpp jobs/objects.cpp jobs/parameters.cpp jobs/retyped.cpp
  jobs/scenes.cpp)
fusecv_pipeline_sources(fusecv_benchmarks
  chains/applications.cpp chains/arithmetic.cpp chains/blurs.cpp chains/colors.cpp
  chains/filters.cpp chains/logic.cpp chains/morphology.cpp chains/puck.cpp chains/samplers.cpp
  chains/everyday.cpp chains/objects.cpp chains/retyped.cpp chains/sinks.cpp)
target_include_directories(fusecv_benchmarks PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(fusecv_benchmarks PRIVATE benchmark::benchmark)

if(OpenCV_FOUND)
  target_sources(fusecv_benchmarks PRIVATE
    peers/opencv_cpu.cpp peers/everyday_cpu.cpp peers/objects_cpu.cpp)
  target_link_libraries(fusecv_benchmarks PRIVATE opencv_imgproc opencv_core)
else()
  message(STATUS "Benchmarks: no OpenCV, so results are not checked")
endif()

if(NOT FUSECV_CUDA)
  return()
endif()

find_package(CUDAToolkit REQUIRED)
target_sources(fusecv_benchmarks PRIVATE
  harness/device.cpp harness/floor.cu harness/gpu_rows.cpp harness/rotation.cpp
  interfaces/calls.cpp interfaces/threads.cpp)
fusecv_pipeline_sources(fusecv_benchmarks
  chains/puck_dp4a.cpp interfaces/laser_stream.cpp interfaces/tracing.cpp)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS FUSECV_BENCHMARK_GPU)
target_link_libraries(fusecv_benchmarks PRIVATE CUDA::cudart_static)

if(TARGET opencv_cudaarithm AND TARGET opencv_cudafilters AND TARGET opencv_cudaimgproc
   AND TARGET opencv_cudawarping)
  target_sources(fusecv_benchmarks PRIVATE
    peers/opencv_cuda.cpp peers/everyday_cuda.cpp peers/objects_cuda.cpp)
  target_link_libraries(fusecv_benchmarks PRIVATE
    opencv_cudaarithm opencv_cudafilters opencv_cudaimgproc opencv_cudawarping)
else()
  message(STATUS "Benchmarks: no cv::cuda")
endif()

# Static where possible, so that the program runs on a machine with only a driver.
if(TARGET CUDA::nppc_static)
  set(npp_linkage _static)
endif()
if(TARGET CUDA::nppc${npp_linkage})
  target_sources(fusecv_benchmarks PRIVATE
    peers/npp.cpp peers/everyday_npp.cpp peers/objects_npp.cpp peers/retyped_npp.cpp)
  foreach(part ial icc idei if ig im ist itc c)
    target_link_libraries(fusecv_benchmarks PRIVATE CUDA::npp${part}${npp_linkage})
  endforeach()
else()
  message(STATUS "Benchmarks: no NPP")
endif()
