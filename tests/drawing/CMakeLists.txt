quantlens_test(drawing SOURCES DrawingTest.cpp GroupsTest.cpp HeatTest.cpp PaletteTest.cpp
               LIBRARIES quantlens_drawing quantlens_flaws)
