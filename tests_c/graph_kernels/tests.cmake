# Inputs aimed at the bins and seams of the GPU's GraphBLAS kernels. The CPU must give the same answers.

lacuna_program(graph_kernels main.c tuples.c product.c loop.c reduce.c reshape.c)
lacuna_backend_test(graph_kernels_product PROGRAM graph_kernels ARGS product ENVIRONMENT LACUNA_LOG=1 CUDA_SHARDS 6)
foreach(part loop reduce reshape)
    lacuna_backend_test(graph_kernels_${part} PROGRAM graph_kernels ARGS ${part} ENVIRONMENT LACUNA_LOG=1)
endforeach()
