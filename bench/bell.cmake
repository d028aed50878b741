lacuna_benchmark(bell_calls bell/calls.c)
