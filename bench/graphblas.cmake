find_package(OpenMP REQUIRED COMPONENTS C)

lacuna_benchmark(graph_work graph_work.c graphs.c)
target_link_libraries(graph_work PRIVATE OpenMP::OpenMP_C ${CMAKE_DL_LIBS})
lacuna_benchmark(small_calls small_calls.c graphs.c)
target_link_libraries(small_calls PRIVATE OpenMP::OpenMP_C)
