find_package(hwy REQUIRED CONFIG)

quantlens_test(exec
  SOURCES CoverageTest.cpp ExecutorTest.cpp IntegerLayerTest.cpp KernelTest.cpp
    QuantizedKernelTest.cpp
  LIBRARIES quantlens_ir quantlens_kernels hwy::hwy)

# oneDNN settles on an instruction set once in each process.
foreach(isa AVX2 AVX2_VNNI)
  add_test(NAME exec.IntegerLayers.${isa} COMMAND exec_test --gtest_filter=*IntegerLayers.*)
  set_tests_properties(exec.IntegerLayers.${isa} PROPERTIES ENVIRONMENT ONEDNN_MAX_CPU_ISA=${isa})
endforeach()
