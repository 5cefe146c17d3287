# Each folder depends only on those before it.
add_subdirectory(support)
add_subdirectory(quant)
add_subdirectory(snapshot)
add_subdirectory(ir)
add_subdirectory(formats)
add_subdirectory(propagation)
add_subdirectory(layout)
add_subdirectory(drawing)
