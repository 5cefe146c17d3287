quantlens_test(passes SOURCES TensorFlowPassesTest.cpp
               LIBRARIES quantlens_formats quantlens_passes quantlens_session)
