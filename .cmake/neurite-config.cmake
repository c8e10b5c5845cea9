include(${CMAKE_CURRENT_LIST_DIR}/neurite-dependencies.cmake)
if(neurite_missing)
  set(neurite_FOUND FALSE)
  set(neurite_NOT_FOUND_MESSAGE "${neurite_missing}")
  return()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/neurite-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/neurite-extras.cmake)
