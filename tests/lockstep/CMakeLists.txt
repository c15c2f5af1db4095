find_package(Boost CONFIG REQUIRED COMPONENTS context)

add_library(lockstep_flags INTERFACE)
target_include_directories(lockstep_flags BEFORE INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(lockstep_flags INTERFACE "FUSECV_DEVICE_HEADER=<lockstep/device.hpp>")
set(sanitizers -fsanitize=address,alignment,bounds,shift,signed-integer-overflow -fno-sanitize-recover=all)
target_compile_options(lockstep_flags INTERFACE ${sanitizers})
target_link_options(lockstep_flags INTERFACE ${sanitizers})
target_link_libraries(lockstep_flags INTERFACE fusecv::fusecv fusecv_warnings test_dependencies Boost::context Threads::Threads)

list(TRANSFORM support_sources PREPEND ../)
add_library(lockstep_runner OBJECT block.cpp device.cpp cuda_runtime.cpp queue.cpp ${support_sources})
target_link_libraries(lockstep_runner PUBLIC lockstep_flags)
target_compile_options(lockstep_runner PRIVATE -O1)

# `arch` is what the kernels take themselves to be compiled for.
function(add_lockstep_program target arch)
  list(TRANSFORM ARGN PREPEND ../)
  add_executable(${target} architecture.cpp ${ARGN})
  target_compile_definitions(${target} PRIVATE LOCKSTEP_ARCH=${arch})
  # Optimising would take far longer than running.
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE lockstep_runner)
endfunction()

add_lockstep_program(lockstep_tests 870 ${suite_sources} memory/runtime_calls.cpp memory/relay.cpp)
target_precompile_headers(lockstep_tests PRIVATE ../support/harness.hpp)
add_suites(lockstep lockstep_tests cuda ${suites} gpu_only runtime_calls relay)

add_lockstep_program(lockstep_sm75_tests 750 stages/byte_filters.cpp stages/matching.cpp)
add_suites(lockstep_sm75 lockstep_sm75_tests cuda byte_filters matching)
