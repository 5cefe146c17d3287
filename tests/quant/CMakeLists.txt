quantlens_test(quant SOURCES QuantTest.cpp LIBRARIES quantlens_quant)
