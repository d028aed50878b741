//! Blocked-ELL times dense on the GPU.
