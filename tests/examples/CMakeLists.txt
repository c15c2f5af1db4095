# The examples, run from a shell and compared with OpenCV.

if(NOT FUSECV_BUILD_EXAMPLES)
  return()
endif()

find_package(CLI11 REQUIRED)
find_package(doctest REQUIRED)
find_package(OpenCV REQUIRED COMPONENTS core imgproc imgcodecs videoio)

add_executable(example_tests program.cpp files_test.cpp)
target_link_libraries(example_tests PRIVATE doctest::doctest fusecv_warnings ${OpenCV_LIBS})
target_compile_options(example_tests PRIVATE -O1)
target_compile_definitions(example_tests PRIVATE EXAMPLES_FOLDER="${PROJECT_BINARY_DIR}/examples"
                                                 SAMPLES_FOLDER="${FUSECV_OPENCV_SAMPLES}")

# Adds `example`_test.cpp, with a ctest for the suite of that name and for each further suite.
function(test_example example)
  target_sources(example_tests PRIVATE ${example}_test.cpp)
  add_dependencies(example_tests ${example})
  if(TARGET ${example}_scene)
    target_link_libraries(example_tests PRIVATE ${example}_scene)
  endif()
  foreach(suite ${example} ${ARGN})
    add_test(NAME examples/${suite} COMMAND example_tests --test-suite=${suite})
    # Several programs run at once, and OpenMP's spinning threads would starve each other.
    set_tests_properties(examples/${suite} PROPERTIES LABELS examples TIMEOUT 600
                         ENVIRONMENT OMP_WAIT_POLICY=passive
                         FAIL_REGULAR_EXPRESSION "test cases: +0 ")
  endforeach()
endfunction()

test_example(puck_tracker puck_tracker_vtest puck_tracker_vtest_roi)
test_example(laser_profile files)
test_example(multi_camera)

if(TARGET gst_blur)
  test_example(gst_blur)
  target_link_libraries(example_tests PRIVATE PkgConfig::gstreamer)
  set_source_files_properties(gst_blur_test.cpp PROPERTIES
                              COMPILE_DEFINITIONS BLUR_PLUGIN="$<TARGET_FILE:gst_blur>")
endif()
