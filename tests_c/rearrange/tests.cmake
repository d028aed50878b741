# The GPU's build, extract, sort and changes of shape, against the CPU's in the same process.

lacuna_program(rearrange main.c both.c build.c extract.c shapes.c ../graph_kernels/tuples.c)
foreach(part build extract shapes)
    lacuna_backend_test(rearrange.${part} PROGRAM rearrange ARGS ${part} ENVIRONMENT LACUNA_LOG=1 BACKENDS cuda hip)
endforeach()
