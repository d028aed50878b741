find_package(OpenMP REQUIRED COMPONENTS C)

# It loads each library in a process of its own, and so must link neither.
lacuna_benchmark(masked_product_bench masked_product.c graphs.c)
set_property(TARGET masked_product_bench PROPERTY LINK_LIBRARIES OpenMP::OpenMP_C m ${CMAKE_DL_LIBS})
target_include_directories(masked_product_bench PRIVATE "${LACUNA_ROOT}/include")
