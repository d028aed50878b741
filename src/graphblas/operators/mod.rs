//! The objects behind the handles of types, operators, monoids and semirings.

mod compiler;
mod details;
mod objects;
mod select;
mod types;

pub use compiler::Toolchain;
pub use details::{Details, MAX_NAME_LEN};
pub use objects::{
    BinaryOpObject, IndexBinaryOpObject, IndexUnaryOpObject, MonoidObject, SemiringObject, UnaryOpObject,
};
pub use select::SelectOpObject;
pub use types::{PrintFunction, TypeObject};
