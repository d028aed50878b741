//! One view of every kind of operator, for the calls that report on them.

use super::predefined;
use crate::abi::graphblas::handles::handle_of;
use crate::abi::graphblas::operators::{GrB_BinaryOp, GrB_Monoid};
use crate::algebra::{BinaryOp, Type, UnaryOp, Value};
use crate::graphblas::operators::{
    BinaryOpObject, IndexBinaryOpObject, IndexUnaryOpObject, MonoidObject, SemiringObject, UnaryOpObject,
};

#[derive(Default)]
pub struct Signature {
    /// The short name of a built-in operator, such as `plus`.
    pub builtin_name: Option<&'static str>,
    pub z: Option<Type>,
    pub x: Option<Type>,
    pub y: Option<Type>,
    pub theta_type: Option<Type>,
    pub theta: Option<Value>,
}

pub trait Operator {
    fn signature(&self) -> Signature;
}

impl Operator for UnaryOp {
    fn signature(&self) -> Signature {
        Signature {
            builtin_name: UnaryOp::builtin(self.opcode(), self.named_type()).map(|_| self.opcode().name()),
            z: Some(self.z_type()),
            x: self.declared_x_type(),
            y: self.thunk_type(),
            ..Signature::default()
        }
    }
}

impl Operator for BinaryOp {
    fn signature(&self) -> Signature {
        // SuiteSparse makes its operators of position from index-binary ones, with a theta of zero.
        let theta = self.theta().cloned().or_else(|| self.is_positional().then(|| Value::zero(self.z_type())));
        Signature {
            builtin_name: BinaryOp::builtin(self.opcode(), self.named_type()).map(|_| self.opcode().name()),
            z: Some(self.z_type()),
            x: Some(self.declared_x_type()),
            y: Some(self.declared_y_type()),
            theta_type: theta.as_ref().map(Value::ty),
            theta,
        }
    }
}

impl Operator for IndexBinaryOpObject {
    fn signature(&self) -> Signature {
        let [z, x, y, theta_type] = self.get().types().map(Some);
        Signature { z, x, y, theta_type, ..Signature::default() }
    }
}

macro_rules! by_value {
    ($($object:ty),*) => {$(
        impl Operator for $object {
            fn signature(&self) -> Signature {
                self.get().signature()
            }
        }
    )*};
}

by_value!(UnaryOpObject, IndexUnaryOpObject, BinaryOpObject);

fn handle_at<H>(address: Option<usize>) -> *mut H {
    std::ptr::with_exposed_provenance_mut(address.unwrap_or(0))
}

/// The handle of a monoid's operator; that of a built-in one is under its canonical name.
pub fn monoid_operator(monoid: &MonoidObject) -> GrB_BinaryOp {
    predefined::binary_op(&monoid.get().op).map_or(handle_at(monoid.op_address()), handle_of)
}

pub fn semiring_monoid(semiring: &SemiringObject) -> GrB_Monoid {
    match semiring.parts() {
        Some(parts) => handle_at(Some(parts.add)),
        None => predefined::monoid(&semiring.get().add).map_or(handle_at(None), handle_of),
    }
}

pub fn semiring_monoid_operator(semiring: &SemiringObject) -> GrB_BinaryOp {
    let given = semiring.parts().and_then(|parts| parts.add_op);
    predefined::binary_op(&semiring.get().add.op).map_or(handle_at(given), handle_of)
}

pub fn semiring_multiplier(semiring: &SemiringObject) -> GrB_BinaryOp {
    match semiring.parts() {
        Some(parts) => handle_at(Some(parts.multiply)),
        None => predefined::binary_op(&semiring.get().multiply).map_or(handle_at(None), handle_of),
    }
}
