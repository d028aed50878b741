//! Operations on stored matrices over a semiring, on the GPU.
