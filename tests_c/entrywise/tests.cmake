# Chains of calls whose results stay on the GPU, unread, from one to the next.

lacuna_program(entrywise main.c chains.c memory.c model.c residency.c)
lacuna_backend_test(entrywise.chains PROGRAM entrywise ARGS chains ENVIRONMENT LACUNA_LOG=1 CUDA_SHARDS 7)
lacuna_backend_test(entrywise.residency PROGRAM entrywise ARGS residency ENVIRONMENT LACUNA_LOG=1)
lacuna_backend_test(entrywise.short_of_memory PROGRAM entrywise ARGS short_of_memory BACKENDS cpu)
