quantlens_test(drawing SOURCES DrawingTest.cpp HeatTest.cpp PaletteTest.cpp LIBRARIES quantlens_drawing)
