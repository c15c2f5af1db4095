# Each header compiles alone, as C++17: those of cuda/ against the lock-step runner, the rest as
# plain C++.
list(TRANSFORM fusecv_headers REPLACE ".*/include/" "" OUTPUT_VARIABLE headers)
list(FILTER headers EXCLUDE REGEX "interop/(egl|dlpack)")  # tests/interop includes these first
add_library(plain_headers OBJECT)
target_link_libraries(plain_headers PRIVATE fusecv::fusecv fusecv_warnings test_dependencies)
set_target_properties(plain_headers PROPERTIES CXX_STANDARD 17)
if(FUSECV_LOCKSTEP_TESTS)
  add_library(cuda_headers OBJECT)
  target_link_libraries(cuda_headers PRIVATE lockstep_flags)
  set_target_properties(cuda_headers PROPERTIES CXX_STANDARD 17)
endif()
foreach(header IN LISTS headers)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "#include <${header}>\n")
  if(NOT header MATCHES "cuda")
    target_sources(plain_headers PRIVATE ${source})
  elseif(FUSECV_LOCKSTEP_TESTS)
    target_sources(cuda_headers PRIVATE ${source})
  endif()
endforeach()

if(NOT FUSECV_CUDA)
  return()
endif()

# sm_87 and sm_90 are newer than some toolkits that can build the rest.
if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 11.8)
  add_library(every_architecture OBJECT)
  fusecv_pipeline_sources(every_architecture every_engine.cu)
  set_target_properties(every_architecture PROPERTIES CUDA_ARCHITECTURES "75-real;87-real;90-real")
endif()

# Unoptimised, so that the library's functions are symbols for the linker to choose between.
add_library(nvcc_part OBJECT)
fusecv_pipeline_sources(nvcc_part mixed_part.cpp)
target_compile_options(nvcc_part PRIVATE -Xcompiler=-fno-inline)
add_library(host_part OBJECT mixed_part.cpp)
target_link_libraries(host_part PRIVATE fusecv::fusecv fusecv_warnings fusecv_openmp)
target_compile_options(host_part PRIVATE -fno-inline)

foreach(order IN ITEMS "nvcc;host" "host;nvcc")
  list(GET order 0 first)
  list(GET order 1 second)
  add_executable(${first}_first $<TARGET_OBJECTS:${first}_part> $<TARGET_OBJECTS:${second}_part>)
  fusecv_pipeline_sources(${first}_first mixed_main.cpp)
  add_test(NAME mixed/${first}_first COMMAND ${first}_first)
endforeach()
