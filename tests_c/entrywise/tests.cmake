# Chains of calls whose results stay on the GPU, unread, from one to the next.

lacuna_program(entrywise main.c chains.c memory.c model.c residency.c)
foreach(part chains residency)
    lacuna_backend_test(entrywise.${part} PROGRAM entrywise ARGS ${part} ENVIRONMENT LACUNA_LOG=1)
endforeach()
lacuna_backend_test(entrywise.short_of_memory PROGRAM entrywise ARGS short_of_memory BACKENDS cpu)
