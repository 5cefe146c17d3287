quantlens_test(tflite SOURCES TfliteTest.cpp LIBRARIES quantlens_formats flatbuffers zip)
