find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(testing)
add_subdirectory(support)
add_subdirectory(layout)
add_subdirectory(drawing)
add_subdirectory(ui)
