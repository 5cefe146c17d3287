find_package(hwy REQUIRED CONFIG)

quantlens_test(exec SOURCES ExecutorTest.cpp KernelTest.cpp LIBRARIES quantlens_kernels hwy::hwy)
