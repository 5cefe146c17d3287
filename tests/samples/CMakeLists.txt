pkg_check_modules(LibZip REQUIRED IMPORTED_TARGET libzip)

quantlens_test(samples SOURCES SamplesTest.cpp LIBRARIES quantlens_samples PkgConfig::LibZip)
