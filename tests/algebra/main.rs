//! The operators' batch loops and GPU expressions, against their scalar bodies. `tests_c/operators` checks those
//! bodies against SuiteSparse.

mod folds;
mod gpu_expressions;
