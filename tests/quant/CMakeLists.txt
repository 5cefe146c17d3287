quantlens_test(quant SOURCES QuantTest.cpp RegridTest.cpp ValuesTest.cpp LIBRARIES quantlens_quant hwy::hwy)
