//! Element-wise, indexing and reshaping operations.
