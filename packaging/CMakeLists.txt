# The component "programs", and the packages that hold it. cmake/CoreLibrary.cmake has "library".
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME programs)
set(data ${CMAKE_INSTALL_DATADIR})
set(documents ${data}/doc/quantlens)

set(reference ${QUANTLENS_PYTHON} -B ${PROJECT_SOURCE_DIR}/tools/reference)
file(GLOB reference_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/reference/*.py)
set(shell_help ${CMAKE_CURRENT_BINARY_DIR}/share)
add_custom_command(
  OUTPUT ${shell_help}/man/man1/quantlens.1
  COMMAND ${reference} share ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${shell_help}
  DEPENDS quantlens quantlens-cli ${reference_sources}
  COMMENT "Writing man pages and shell completion"
  VERBATIM)
add_custom_target(shell_help ALL DEPENDS ${shell_help}/man/man1/quantlens.1)
add_custom_target(manual
  COMMAND ${reference} manual ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${LLVM_TOOLS_BINARY_DIR}
  DEPENDS quantlens quantlens-cli
  VERBATIM)

install(TARGETS quantlens quantlens-cli quantlens-opt)
install(DIRECTORY ${shell_help}/ DESTINATION ${data})
install(FILES quantlens.desktop DESTINATION ${data}/applications)
install(FILES quantlens.xml DESTINATION ${data}/mime/packages)
install(FILES ../resources/icons/quantlens.svg DESTINATION ${data}/icons/hicolor/scalable/apps)
install(DIRECTORY ../resources/samples DESTINATION ${data}/quantlens)
install(FILES ../README.md ../CHANGELOG.md DESTINATION ${documents})
install(DIRECTORY ../docs ../examples DESTINATION ${documents})

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME quantlens)
set(CPACK_PACKAGE_FILE_NAME quantlens-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};QuantLens;programs;/")
set(CPACK_MONOLITHIC_INSTALL ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/Stage.cmake)
find_package(Qt6 REQUIRED COMPONENTS Core)
set(CPACK_QUANTLENS_QT_PLUGINS ${QT6_INSTALL_PREFIX}/${QT6_INSTALL_PLUGINS})

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The QuantLens project")
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "\
Shows where and why a TensorFlow Lite model loses accuracy at 8 bits or is
refused by a device, fixes it, and exports a model that the runtime runs.
It has a window and a command line, and needs neither Python nor TensorFlow.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps misses these: the window's font and icon plugin, and LLVM, which the programs find
# through a link in its development folder.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "fonts-dejavu-core, libqt6svg6, libllvm${LLVM_VERSION_MAJOR} (>= 1:${LLVM_PACKAGE_VERSION})")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "qt6-image-formats-plugins, qt6-wayland")
include(CPack)
