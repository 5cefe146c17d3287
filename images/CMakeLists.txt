find_package(Qt6 6.4 REQUIRED COMPONENTS Gui)

quantlens_library(images SOURCES QtImageDecoder.cpp PUBLIC quantlens_samples PRIVATE Qt6::Gui)
target_compile_definitions(quantlens_images PRIVATE QT_NO_KEYWORDS)
