# Example programs.

add_subdirectory(lessons)
find_package(CLI11 QUIET)
if(FUSECV_CUDA AND CLI11_FOUND)
  fusecv_add_program(profile_loop profile_loop.cu)
  target_link_libraries(profile_loop PRIVATE CLI11::CLI11)
endif()
