# libFuzzer programs, for the `fuzz` preset. What they find becomes a test in the other folders.

option(FUSECV_FUZZ "Build the fuzzers, with clang" OFF)
if(NOT FUSECV_FUZZ)
  return()
endif()

find_package(CLI11 REQUIRED)
add_custom_target(fuzzers)

function(add_fuzzer name source seconds)
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE fusecv::fusecv fusecv_warnings)
  target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
  add_test(NAME fuzz/${name} COMMAND fuzz_${name} -max_total_time=${seconds} -max_len=96 ${ARGN})
  set_tests_properties(fuzz/${name} PROPERTIES LABELS fuzz)
endfunction()

add_fuzzer(views views.cpp 60)

foreach(example IN ITEMS puck_tracker laser_profile multi_camera)
  add_fuzzer(${example} arguments.cpp 20 -dict=${CMAKE_CURRENT_SOURCE_DIR}/arguments.dict)
  target_include_directories(fuzz_${example} PRIVATE ${PROJECT_SOURCE_DIR}/examples)
  target_compile_definitions(fuzz_${example} PRIVATE EXAMPLE_MAIN="${example}/main.cpp")
  target_link_libraries(fuzz_${example} PRIVATE CLI11::CLI11)
endforeach()
