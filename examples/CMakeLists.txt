# Each example keeps its pipeline in one short source, which nvcc compiles. The rest is plain C++.

find_package(CLI11 QUIET)
find_package(OpenCV QUIET COMPONENTS core imgproc imgcodecs videoio)
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(avutil QUIET IMPORTED_TARGET GLOBAL libavutil)
  pkg_check_modules(gstreamer QUIET IMPORTED_TARGET GLOBAL gstreamer-video-1.0)
endif()

add_library(example_common STATIC common/file.cpp common/interrupt.cpp common/progress.cpp)
target_include_directories(example_common PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(example_common PUBLIC fusecv::fusecv PRIVATE fusecv_warnings)
if(OpenCV_FOUND AND avutil_FOUND)
  target_sources(example_common PRIVATE common/media_opencv.cpp common/ffmpeg_log.cpp)
  target_link_libraries(example_common PRIVATE ${OpenCV_LIBS} PkgConfig::avutil)
else()
  message(STATUS "No OpenCV or no libavutil: the examples read only raw frames and their generated scenes")
  target_sources(example_common PRIVATE common/media_none.cpp)
endif()

# The program in the folder `name`. Its scene is a library, which the tests use too.
function(add_example name pipeline_source)
  if(NOT CLI11_FOUND)
    message(STATUS "No CLI11: ${name} is not built")
    return()
  endif()
  add_library(${name}_scene STATIC ${name}/scene.cpp)
  target_link_libraries(${name}_scene PUBLIC example_common PRIVATE fusecv_warnings)

  fusecv_add_program(${name} ${name}/${pipeline_source})
  target_sources(${name} PRIVATE ${name}/main.cpp)
  target_link_libraries(${name} PRIVATE ${name}_scene CLI11::CLI11)
  # Optimising the option parser would take longer than compiling the pipeline.
  set_source_files_properties(${name}/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
endfunction()

add_example(puck_tracker track.cpp)
add_example(laser_profile inspect.cpp)
add_example(multi_camera preprocess.cpp)

if(gstreamer_FOUND)
  add_library(gst_blur MODULE gst_blur/element.cpp)
  fusecv_pipeline_sources(gst_blur gst_blur/blur.cpp)
  target_include_directories(gst_blur PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(gst_blur PRIVATE FUSECV_VERSION="${PROJECT_VERSION}")
  target_link_libraries(gst_blur PRIVATE PkgConfig::gstreamer)
  # GStreamer derives the plugin's entry point from the file's name.
  set_target_properties(gst_blur PROPERTIES OUTPUT_NAME gstfusecvblur)
else()
  message(STATUS "No GStreamer: gst_blur is not built")
endif()

if(FUSECV_CUDA AND CLI11_FOUND)
  fusecv_add_program(profile_loop profile_loop.cu)
  target_link_libraries(profile_loop PRIVATE example_common CLI11::CLI11)
endif()

add_subdirectory(lessons)
