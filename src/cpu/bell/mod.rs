//! Blocked-ELL times dense on the CPU.
