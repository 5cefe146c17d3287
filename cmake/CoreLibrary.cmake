# Joins the libraries made so far as QuantLens::core, and installs that as a CMake package.
get_property(core_libraries GLOBAL PROPERTY QUANTLENS_LIBRARIES)
add_library(quantlens_core INTERFACE)
add_library(QuantLens::core ALIAS quantlens_core)
set_target_properties(quantlens_core PROPERTIES EXPORT_NAME core)
target_link_libraries(quantlens_core INTERFACE ${core_libraries})
target_compile_features(quantlens_core INTERFACE cxx_std_20)

set(header_folder ${CMAKE_INSTALL_INCLUDEDIR}/quantlens)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/QuantLens)
set(version_file ${PROJECT_BINARY_DIR}/QuantLensConfigVersion.cmake)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(${version_file} COMPATIBILITY SameMinorVersion)

install(TARGETS quantlens_core quantlens_llvm quantlens_llvm_headers ${core_libraries}
        EXPORT QuantLensTargets
        ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/quantlens COMPONENT library
        INCLUDES DESTINATION ${header_folder})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/core ${QUANTLENS_GENERATED_DIR}/core
        DESTINATION ${header_folder} COMPONENT library
        FILES_MATCHING PATTERN *.h PATTERN *.h.inc)
install(EXPORT QuantLensTargets NAMESPACE QuantLens:: DESTINATION ${package_folder}
        COMPONENT library)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/QuantLensConfig.cmake
              ${CMAKE_CURRENT_LIST_DIR}/CoreDependencies.cmake ${version_file}
        DESTINATION ${package_folder} COMPONENT library)
