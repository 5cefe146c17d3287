quantlens_test(drawing SOURCES DrawingTest.cpp HeatTest.cpp LIBRARIES quantlens_drawing)
