find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)
find_package(CLI11 REQUIRED)

quantlens_library(ui
  SOURCES
    ActivityBar.cpp
    ApplicationStyle.cpp
    Backend.cpp
    Bulky.cpp
    Chores.cpp
    CommandPalette.cpp
    Commands.cpp
    DebugCommands.cpp
    Document.cpp
    Explanation.cpp
    GraphExport.cpp
    Help.cpp
    Icons.cpp
    ImportDialog.cpp
    JobQueue.cpp
    MainWindow.cpp
    MeasureCommands.cpp
    MenuEntries.cpp
    MessageBar.cpp
    NodeSearch.cpp
    PartCommands.cpp
    PassDialog.cpp
    Picture.cpp
    SamplePreview.cpp
    SamplesDialog.cpp
    ReloadBar.cpp
    RepairCommands.cpp
    SearchBox.cpp
    SessionCommands.cpp
    StartPage.cpp
    StepBar.cpp
    Style.cpp
    SummaryBar.cpp
    Themes.cpp
    TuneDialog.cpp
    ViewCommands.cpp
    UserState.cpp
    Workbench.cpp
    WorkbenchDiagnosis.cpp
    WorkbenchExport.cpp
    WorkbenchSessions.cpp
    beside/Beside.cpp
    beside/BesideCommands.cpp
    beside/BesidePane.cpp
    beside/DifferenceList.cpp
    beside/ViewLink.cpp
    graph/Breadcrumb.cpp
    graph/Camera.cpp
    graph/FocusCommands.cpp
    graph/FoldCommands.cpp
    graph/GraphPane.cpp
    graph/GraphView.cpp
    graph/GraphViewFolding.cpp
    graph/GraphViewInput.cpp
    graph/Minimap.cpp
    graph/PainterCanvas.cpp
    models/ErrorTables.cpp
    models/FindingTable.cpp
    models/IrModel.cpp
    models/NodeTable.cpp
    models/PropagationTables.cpp
    models/SensitivityTable.cpp
    models/SortedTable.cpp
    models/StepModel.cpp
    models/StepTables.cpp
    models/ValueTable.cpp
    panels/ErrorInspector.cpp
    panels/ErrorPanel.cpp
    panels/ErrorText.cpp
    panels/ExportPage.cpp
    panels/ExportPanel.cpp
    panels/FindingDetails.cpp
    panels/FindingsPanel.cpp
    panels/Inspector.cpp
    panels/InspectorPage.cpp
    panels/InspectorTabs.cpp
    panels/IrDelegate.cpp
    panels/PageWriter.cpp
    panels/PipelinePanel.cpp
    panels/PropagationPanel.cpp
    panels/RecipeBox.cpp
    panels/SensitivityPanel.cpp
    panels/StepDelegate.cpp
    panels/TablePanel.cpp
    panels/TableTabs.cpp
    panels/WeightsPanel.cpp
    panels/WhyText.cpp
    plots/ChannelPlot.cpp
    plots/CostPlot.cpp
    plots/DepthPlot.cpp
    plots/HistogramPlot.cpp
    plots/Plot.cpp
  PUBLIC quantlens_drawing quantlens_images quantlens_report quantlens_session Qt6::Widgets)
target_compile_definitions(quantlens_ui PUBLIC QT_NO_KEYWORDS)
set_source_files_properties(Help.cpp PROPERTIES COMPILE_DEFINITIONS
                            QUANTLENS_VERSION="${PROJECT_VERSION}")
set_target_properties(quantlens_ui PROPERTIES AUTOMOC ON)

set(resource_dir ${PROJECT_SOURCE_DIR}/resources)
file(GLOB resources CONFIGURE_DEPENDS ${resource_dir}/icons/*.svg ${resource_dir}/*.qss
     ${resource_dir}/samples/*.tflite ${resource_dir}/samples/*.npz)
qt_add_resources(quantlens_ui resources PREFIX / BASE ${resource_dir} FILES ${resources})

add_executable(quantlens ${PROJECT_SOURCE_DIR}/app/quantlens.cpp)
quantlens_configure_source(quantlens)
target_link_libraries(quantlens PRIVATE quantlens_arguments quantlens_ui CLI11::CLI11)
