//! Seeded property tests of GraphBLAS against a model that keeps entries in a map.

#![cfg(feature = "graphblas")]

mod elements;
mod model;
mod multiply;
mod ops;
mod structure;
