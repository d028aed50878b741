//! GPUs: drivers, memory, streams and run-time compilation.
