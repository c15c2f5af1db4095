# Failing calls, work in flight, bad values and the size limits. These join the programs of the
# folder above.

if(FUSECV_LOCKSTEP_TESTS)
  target_sources(lockstep_tests PRIVATE in_flight.cpp)
  add_suites(lockstep lockstep_tests cuda in_flight failures)
endif()
