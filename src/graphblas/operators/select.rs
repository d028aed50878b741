//! `GxB_SelectOp`, the forerunner of index-unary operators, which takes its type from the matrix.

use crate::algebra::{Type, UnaryOp, UnaryOpcode, Value};
use crate::base::Result;
use crate::graphblas::header::{Header, Kind, Object};
use crate::{ensure, error};

#[repr(C)]
pub struct SelectOpObject {
    pub header: Header,
    opcode: UnaryOpcode,
    reads_thunk: bool,
}

// SAFETY: the struct is `repr(C)` and starts with a header of this kind.
unsafe impl Object for SelectOpObject {
    const KIND: Kind = Kind::SelectOp;
}

impl SelectOpObject {
    pub const fn predefined(name: &'static str, opcode: UnaryOpcode, reads_thunk: bool) -> Self {
        Self { header: Header::builtin(Kind::SelectOp, name), opcode, reads_thunk }
    }

    /// The index-unary operator and thunk that select the same entries of type `ty`. No thunk means zero.
    pub fn resolve(&self, ty: Type, thunk: Option<&Value>) -> Result<(UnaryOp, Value)> {
        let positional = UnaryOp::builtin(self.opcode, Type::INT64).filter(UnaryOp::is_positional);
        let name = self.header.builtin_name().unwrap_or_default();
        let op = positional.or_else(|| UnaryOp::builtin(self.opcode, ty));
        let op = op.ok_or_else(|| error!(NotImplemented, "{name} is not defined on {ty}"))?;
        let wanted = op.named_type();
        let Some(thunk) = thunk.filter(|_| self.reads_thunk) else {
            return Ok((op, Value::zero(wanted)));
        };
        ensure!(thunk.ty().castable_to(wanted), DomainMismatch, "the thunk of {name} cannot be cast to {wanted}");
        Ok((op, thunk.cast(wanted)))
    }
}
