# The lessons print their answers. Unified memory is pinned here; the `managed` label tests the rest.
function(add_lesson_test number expected)
  if(TARGET lesson${number})
    add_test(NAME lessons/${number} COMMAND lesson${number})
    set_tests_properties(lessons/${number} PROPERTIES LABELS examples
                         ENVIRONMENT "FUSECV_UNIFIED=pinned;OMP_WAIT_POLICY=passive"
                         PASS_REGULAR_EXPRESSION "${expected}" SKIP_RETURN_CODE 77)
  endif()
endfunction()

add_lesson_test(1 "puck at 260.0 180.0")
add_lesson_test(2 "plant pixels: 16000, then 64000")
add_lesson_test(3 "star of 400 at 123 45")
add_lesson_test(4 "by hand 235.0 200.0, fused 235.0 200.0, marked")
add_lesson_test(5 "all three agree")
