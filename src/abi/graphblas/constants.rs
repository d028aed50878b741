//! The enums and constants of `GraphBLAS.h`.
