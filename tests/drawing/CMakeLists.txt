quantlens_test(drawing SOURCES DrawingTest.cpp LIBRARIES quantlens_drawing)
