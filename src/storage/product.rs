//! What a product kernel computes from two stores, on any back end.

use crate::algebra::{Semiring, Value};

/// `out(i, j) = sum over k of left(i, k) * right(k, j)`, where `i` is the result's major and `j` its minor.
///
/// Not flipped, the multiplier takes `x` from `left` at `(i, k)` and `y` from `right` at `(k, j)`. Flipped, the result
/// is the transpose of the caller's, so it takes `x` from `right` at `(j, k)` and `y` from `left` at `(k, i)`.
#[derive(Clone)]
pub struct Product {
    pub semiring: Semiring,
    pub flipped: bool,
    /// The value of every entry of the result, where that is known beforehand. Only the pattern is then computed.
    pub iso: Option<Value>,
}
