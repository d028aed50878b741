//! The GraphBLAS C API, with SuiteSparse's extensions.
