# The opt-in headers for DLPack, OpenCV and EGL.

find_package(doctest REQUIRED)
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)

# These are always plain C++, since some of their refusals are of a build without CUDA.
add_executable(interop_tests main.cpp dlpack_test.cpp opencv_test.cpp)
target_include_directories(interop_tests SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
target_link_libraries(interop_tests PRIVATE fusecv::fusecv fusecv_warnings doctest::doctest opencv_core)
target_compile_options(interop_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
set(suites dlpack opencv)

if(FUSECV_CUDA)
  target_sources(interop_tests PRIVATE egl_test.cu)
  list(APPEND suites egl egl_gpu)

  add_library(deepstream_snippet OBJECT deepstream_snippet.cu)
  target_include_directories(deepstream_snippet PRIVATE ${PROJECT_SOURCE_DIR}/examples)
  target_link_libraries(deepstream_snippet PRIVATE fusecv::fusecv fusecv_warnings)
endif()

foreach(suite IN LISTS suites)
  add_test(NAME interop/${suite} COMMAND interop_tests --test-suite=${suite})
  set_tests_properties(interop/${suite} PROPERTIES LABELS interop
                       SKIP_REGULAR_EXPRESSION "test cases: +0 ")
endforeach()
