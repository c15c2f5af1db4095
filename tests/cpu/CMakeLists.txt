# Always plain C++ at -O2: nvcc builds the other suites at -O1, where no loop is vectorised.
set(sources products.cpp samplers.cpp sinks.cpp stages.cpp threads.cpp)
add_executable(cpu_row_tests ../interop/main.cpp ${sources})
target_link_libraries(cpu_row_tests PRIVATE fusecv::fusecv fusecv_warnings test_dependencies)
set_source_files_properties(../interop/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -O2)
add_test(NAME cpu/vector_loops COMMAND cpu_row_tests)
set_tests_properties(cpu/vector_loops PROPERTIES LABELS cpu)
