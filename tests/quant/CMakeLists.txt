quantlens_test(quant SOURCES QuantTest.cpp ValuesTest.cpp LIBRARIES quantlens_quant hwy::hwy)
