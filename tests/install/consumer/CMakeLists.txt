# A user's project. It fetches fusecv if FUSECV_URL is set, and finds it otherwise.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES ${LANGUAGE})

if(FUSECV_URL)
  include(FetchContent)
  FetchContent_Declare(fusecv GIT_REPOSITORY ${FUSECV_URL} GIT_TAG main)
  FetchContent_MakeAvailable(fusecv)
else()
  find_package(fusecv 0.1 REQUIRED)
endif()

add_executable(puck puck.cu)
target_link_libraries(puck PRIVATE fusecv::fusecv)
set_source_files_properties(puck.cu PROPERTIES LANGUAGE ${LANGUAGE})
