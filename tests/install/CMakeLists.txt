# Each documented way to get the library, tried from outside the checkout.

function(test_consumer way language)
  add_test(NAME install/${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/consume.sh ${way} ${language}
                                       ${CMAKE_${language}_COMPILER})
  set_tests_properties(install/${way} PROPERTIES LABELS install
                       ENVIRONMENT CUDAHOSTCXX=${CMAKE_CUDA_HOST_COMPILER})
endfunction()

if(FUSECV_CUDA)
  set(language CUDA)
else()
  set(language CXX)
endif()

test_consumer(install ${language})
test_consumer(fetch ${language})
test_consumer(bare ${language})
# The archive holds the files of the install, so it tries a project without CUDA instead.
test_consumer(archive CXX)
