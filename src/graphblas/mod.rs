//! GraphBLAS objects and operations: checks arguments, then picks a method and a back end.
