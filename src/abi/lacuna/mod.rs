//! Lacuna's own calls, declared in `lacuna.h`.
