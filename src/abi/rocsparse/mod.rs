//! The rocSPARSE C API.
