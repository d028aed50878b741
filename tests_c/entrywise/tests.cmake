# Chains of calls whose results stay on the GPU, unread, from one to the next.

lacuna_program(entrywise main.c chains.c model.c residency.c)
foreach(part chains residency)
    lacuna_backend_test(entrywise.${part} PROGRAM entrywise ARGS ${part} ENVIRONMENT LACUNA_LOG=1)
endforeach()
