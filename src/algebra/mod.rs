//! Types, operators, monoids and semirings.
//!
//! Built-in operators are rows of the tables in [`ops`]. The CPU applies an operator to a batch of packed
//! values, so that choosing the operator costs one indirect call per batch; the GPU gets its C++ expression.

mod batch;
mod binary;
pub mod c_source;
mod cast;
mod element;
mod math;
mod monoid;
pub mod ops;
mod types;
mod unary;
mod value;

pub use batch::Coordinates;
pub use binary::{BinaryFunction, BinaryOp, IndexBinaryFunction, IndexBinaryOp};
pub use cast::cast;
pub use element::{Bool, Complex32, Complex64, Element};
pub use monoid::{Monoid, Semiring};
pub use ops::{BinaryOpcode, UnaryOpcode};
pub use types::{Type, TypeCode};
pub use unary::{IndexUnaryFunction, UnaryFunction, UnaryOp};
pub use value::Value;

/// The name of whatever is not built in; its handle knows the name that the user gave it.
const USER_DEFINED: &str = "user-defined";
