//! Operations that give entries new places. Most list the entries, sort them if need be, and make a store of the list.

mod build;
mod by_value;
mod entries;
mod extract;
mod kronecker;
mod program;
mod shapes;

pub use build::{Tuples, build, can_combine, iso_if_uniform};
pub use by_value::sort_by_value;
pub use extract::{diagonal, extract};
pub use kronecker::kronecker;
pub use program::samples;
pub use shapes::{concat, grow, onto_diagonal, reshape, transpose};
