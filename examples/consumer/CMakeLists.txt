# A project of its own that uses tufa: installed, or with -DTUFA_GIT_URL=... fetched.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

if(TUFA_GIT_URL)
  set(TUFA_GIT_TAG main CACHE STRING "The commit or branch to fetch")
  include(FetchContent)
  FetchContent_Declare(tufa GIT_REPOSITORY ${TUFA_GIT_URL} GIT_TAG ${TUFA_GIT_TAG})
  FetchContent_MakeAvailable(tufa)
else()
  find_package(tufa REQUIRED)
endif()

set(TUFA_TARGET tufa::tufa CACHE STRING "Or tufa::static")
add_executable(consumer ../own_catalog.cpp)
target_link_libraries(consumer PRIVATE ${TUFA_TARGET})
