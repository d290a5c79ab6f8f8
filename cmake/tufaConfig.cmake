include(${CMAKE_CURRENT_LIST_DIR}/tufaTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/TufaTesting.cmake)
