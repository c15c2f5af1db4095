# Failing calls, work in flight, bad values and the size limits. These join the programs of the
# folder above.

fusecv_pipeline_sources(fusecv_tests values.cpp limits.cpp)
add_suites(cpu fusecv_tests cpu values limits)
add_suites(gpu fusecv_tests cuda values limits)

if(FUSECV_LOCKSTEP_TESTS)
  target_sources(lockstep_tests PRIVATE in_flight.cpp)
  add_suites(lockstep lockstep_tests cuda in_flight failures)
endif()
