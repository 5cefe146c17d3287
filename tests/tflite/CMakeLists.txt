quantlens_test(tflite SOURCES ReadBackTest.cpp TfliteTest.cpp LIBRARIES quantlens_formats flatbuffers zip)
