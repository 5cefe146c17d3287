find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(testing)
add_subdirectory(support)
