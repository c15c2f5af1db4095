add_library(nvtx_recorder MODULE nvtx_recorder.cpp)
target_include_directories(nvtx_recorder SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_link_libraries(nvtx_recorder PRIVATE fusecv_warnings)

fusecv_add_program(traced traced.cu)
fusecv_add_program(untraced traced.cu)
target_compile_definitions(untraced PRIVATE FUSECV_NO_NVTX)

add_test(NAME nvtx/ranges COMMAND traced)
add_test(NAME nvtx/compiled_out COMMAND untraced)
set_tests_properties(nvtx/ranges nvtx/compiled_out PROPERTIES
                     ENVIRONMENT NVTX_INJECTION64_PATH=$<TARGET_FILE:nvtx_recorder>)
set_tests_properties(nvtx/ranges PROPERTIES PASS_REGULAR_EXPRESSION
  "^domain fusecv: fused{load{}threshold{}countNonZero{}}threshold{}countNonZero{} counted 2 and 2\n$")
set_tests_properties(nvtx/compiled_out PROPERTIES PASS_REGULAR_EXPRESSION "^ counted 2 and 2\n$")
