//! Element-wise, indexing and reshaping kernels.
