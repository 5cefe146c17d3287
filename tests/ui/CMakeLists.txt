find_package(Qt6 REQUIRED COMPONENTS Test Widgets)

quantlens_test(ui OWN_MAIN
  SOURCES
    BesideTest.cpp
    DebuggerTest.cpp
    ErrorTest.cpp
    ErrorViewTest.cpp
    ExportTest.cpp
    FoldingTest.cpp
    GraphMenuTest.cpp
    GraphTest.cpp
    InspectorTest.cpp
    LiftTest.cpp
    LookupTest.cpp
    LostWorkTest.cpp
    MenuFixture.cpp
    MenuTest.cpp
    NamesTest.cpp
    NavigationTest.cpp
    PipelineTest.cpp
    RandomWalkTest.cpp
    RepairTest.cpp
    SamplesDialogTest.cpp
    SessionTest.cpp
    TensorFlowTest.cpp
    ThemeTest.cpp
    VarietyTest.cpp
    WindowFixture.cpp
    ../layout/BrokenGraphviz.cpp
  LIBRARIES quantlens_ui Qt6::Test)
add_dependencies(ui_test quantlens quantlens-cli)
