include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/tufaTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/TufaTesting.cmake)
