pkg_check_modules(LibZip REQUIRED IMPORTED_TARGET libzip)
find_package(Qt6 REQUIRED COMPONENTS Gui)

quantlens_test(samples
  SOURCES FolderTest.cpp SamplesTest.cpp
  LIBRARIES quantlens_images PkgConfig::LibZip Qt6::Gui)
