quantlens_test(tensorflow SOURCES ReaderTest.cpp LIBRARIES quantlens_session)
