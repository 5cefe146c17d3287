quantlens_test(layout SOURCES LayoutTest.cpp LIBRARIES quantlens_layout)
