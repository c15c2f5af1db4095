# One set of sources is built two ways, and runs on up to three back ends:
#   cpu/SUITE       the CPU executor
#   gpu/SUITE       the CUDA executor; skipped without a GPU
#   lockstep/SUITE  the CUDA executor's source on the CPU, under the sanitizers

find_package(doctest REQUIRED)
find_package(OpenCV REQUIRED COMPONENTS core imgproc)

set(suites
  stages/color stages/points stages/byte_filters stages/windows stages/morphology stages/sinks
  stages/samplers stages/cameras stages/objects stages/matching stages/holes
  fusion/gray_chains fusion/color_chains fusion/pipeline fusion/inspection memory/batches)
list(TRANSFORM suites APPEND .cpp OUTPUT_VARIABLE suite_sources)
list(TRANSFORM suites REPLACE ".*/" "")
set(support_sources support/main.cpp support/harness.cpp support/oracles.cpp support/chain.cpp)

# This saves a third of nvcc's time. It concerns host code only: kernels are optimised in full.
string(REPLACE -O3 -O1 CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")

add_library(test_dependencies INTERFACE)
target_include_directories(test_dependencies INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_dependencies INTERFACE doctest::doctest opencv_core opencv_imgproc)
target_compile_options(test_dependencies INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)

# The suites read OpenCV's sample pictures, decoded. Where they cannot be decoded, point
# FUSECV_TEST_PICTURES at the folder from another build.
set(FUSECV_OPENCV_SAMPLES /usr/share/doc/opencv-doc/examples/data
    CACHE PATH "The folder of OpenCV's vtest.avi and other samples")
set(FUSECV_TEST_PICTURES ${CMAKE_CURRENT_BINARY_DIR}/pictures CACHE PATH "The decoded pictures")
add_custom_target(test_pictures)
if(TARGET opencv_imgcodecs AND EXISTS ${FUSECV_OPENCV_SAMPLES})
  add_executable(decode_picture support/decode_picture.cpp)
  target_link_libraries(decode_picture PRIVATE fusecv_warnings opencv_imgcodecs opencv_core)
  file(MAKE_DIRECTORY ${FUSECV_TEST_PICTURES})
  foreach(name baboon.jpg smarties.png)
    add_custom_command(OUTPUT ${FUSECV_TEST_PICTURES}/${name}.bgr
      COMMAND decode_picture ${FUSECV_OPENCV_SAMPLES}/${name} ${FUSECV_TEST_PICTURES}/${name}.bgr)
    target_sources(test_pictures PRIVATE ${FUSECV_TEST_PICTURES}/${name}.bgr)
  endforeach()
endif()
add_dependencies(test_dependencies test_pictures)

function(add_suites prefix program backend)
  foreach(suite IN LISTS ARGN)
    add_test(NAME ${prefix}/${suite} COMMAND ${program} --backend=${backend} --test-suite=${suite})
    # A filter that matches nothing is a mistake, not a pass.
    # Suites run side by side, and OpenMP's spinning threads would starve each other.
    set_tests_properties(${prefix}/${suite} PROPERTIES LABELS ${prefix} SKIP_RETURN_CODE 77
                         FAIL_REGULAR_EXPRESSION "test cases: +0 "
                         ENVIRONMENT "OMP_WAIT_POLICY=passive;FUSECV_TEST_PICTURES=${FUSECV_TEST_PICTURES}")
  endforeach()
endfunction()

add_library(test_support OBJECT)
fusecv_pipeline_sources(test_support ${support_sources})
target_link_libraries(test_support PUBLIC test_dependencies)

fusecv_add_program(fusecv_tests ${suite_sources})
target_link_libraries(fusecv_tests PRIVATE test_support)
add_suites(cpu fusecv_tests cpu ${suites})
add_suites(gpu fusecv_tests cuda ${suites})

if(FUSECV_CUDA)
  fusecv_pipeline_sources(fusecv_tests memory/real_gpu.cu)
  add_suites(gpu fusecv_tests cuda gpu_only)
  # It watches the GPU's free memory, which other processes would change.
  set_tests_properties(gpu/gpu_only PROPERTIES RUN_SERIAL ON)
  # The only test that allocates managed memory. Run it with `ctest -L managed`.
  add_suites(managed fusecv_tests cuda managed)

  fusecv_add_program(fusecv_dp4a_tests stages/byte_filters.cpp stages/matching.cpp ${support_sources})
  target_link_libraries(fusecv_dp4a_tests PRIVATE test_dependencies)
  target_compile_definitions(fusecv_dp4a_tests PRIVATE FUSECV_FORCE_DP4A)
  add_suites(gpu_dp4a fusecv_dp4a_tests cuda byte_filters matching)

  add_library(manual_snippets OBJECT)
  fusecv_pipeline_sources(manual_snippets manual/snippets.cu)
  target_link_libraries(manual_snippets PRIVATE test_dependencies)

  add_subdirectory(trace)
endif()

option(FUSECV_LOCKSTEP_TESTS "Also run the kernels' source on the CPU" ON)
if(FUSECV_LOCKSTEP_TESTS)
  add_subdirectory(lockstep)
endif()

add_subdirectory(cpu)
add_subdirectory(faults)
add_subdirectory(fuzz)
add_subdirectory(compiling)
add_subdirectory(misuse)
include(lessons.cmake)
add_subdirectory(examples)
add_subdirectory(interop)
add_subdirectory(install)
