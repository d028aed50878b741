//! Binary and index-binary operators, built in or user-defined.

use std::ffi::c_void;
use std::fmt;
use std::sync::Arc;

use super::batch::{self, Unaligned};
use super::c_source::CFunction;
use super::monoid::Reducer;
use super::ops::{Binary, Positional, Reduction};
use super::{BinaryOpcode, Coordinates, Element, Type, TypeCode, Value};
use crate::base::Result;

/// `f(z, x, y)`.
pub type BinaryFunction = unsafe extern "C" fn(*mut c_void, *const c_void, *const c_void);
/// `f(z, x, ix, jx, y, iy, jy, theta)`.
pub type IndexBinaryFunction =
    unsafe extern "C" fn(*mut c_void, *const c_void, u64, u64, *const c_void, u64, u64, *const c_void);

enum Body {
    Values(fn(z: &mut [u8], x: &[u8], y: &[u8])),
    Places(fn(z: &mut [u8], x: Coordinates, y: Coordinates)),
    User(BinaryFunction),
    UserIndex(IndexBinaryFunction, Box<Value>),
}

pub(super) struct Definition {
    opcode: BinaryOpcode,
    /// The type of `x`, which is the one in a built-in operator's name.
    pub(super) ty: Type,
    y: Type,
    z: Type,
    reads_x: bool,
    reads_y: bool,
    gpu: Option<&'static str>,
    source: Option<Box<CFunction>>,
    body: Body,
    pub(super) reducer: Option<&'static Reducer>,
}

impl Definition {
    pub(super) const fn new<Op: Binary<X, Y, Z>, X: Element, Y: Element, Z: Element>(
        opcode: BinaryOpcode,
        gpu: Option<&'static str>,
    ) -> Self {
        let body = Body::Values(|z, x, y| {
            let z = batch::typed_mut::<Z>(z);
            let x = batch::operand::<X>(x, z.len(), Op::READS_X);
            let y = batch::operand::<Y>(y, z.len(), Op::READS_Y);
            for t in 0..z.len() {
                let x = if Op::READS_X { x[t].0 } else { X::ZERO };
                let y = if Op::READS_Y { y[t].0 } else { Y::ZERO };
                z[t] = Unaligned(Op::apply(x, y));
            }
        });
        let (reads_x, reads_y) = (Op::READS_X, Op::READS_Y);
        Self { opcode, ty: X::TYPE, y: Y::TYPE, z: Z::TYPE, reads_x, reads_y, gpu, source: None, body, reducer: None }
    }

    pub(super) const fn reduction<Op: Reduction<T>, T: Element>(
        opcode: BinaryOpcode,
        gpu: Option<&'static str>,
    ) -> Self {
        let mut definition = Self::new::<Op, T, T, T>(opcode, gpu);
        definition.reducer = Some(const { &Reducer::of::<Op, T>() });
        definition
    }

    pub(super) const fn positional<Op: Positional<Z>, Z: Element>(opcode: BinaryOpcode, gpu: &'static str) -> Self {
        let body = Body::Places(|z, x, y| {
            let z = batch::typed_mut::<Z>(z);
            let [ix, jx, iy, jy] = [x.rows, x.cols, y.rows, y.cols].map(|indices| &indices[..z.len()]);
            for t in 0..z.len() {
                z[t] = Unaligned(Op::apply(ix[t] as i64, jx[t] as i64, iy[t] as i64, jy[t] as i64));
            }
        });
        let ty = Z::TYPE;
        Self {
            opcode,
            ty,
            y: ty,
            z: ty,
            reads_x: false,
            reads_y: false,
            gpu: Some(gpu),
            source: None,
            body,
            reducer: None,
        }
    }
}

/// `z = f(x, y)`, perhaps also of where `x` and `y` stand.
#[derive(Clone)]
pub struct BinaryOp(Shared);

#[derive(Clone)]
enum Shared {
    Builtin(&'static Definition),
    User(Arc<Definition>),
}

impl BinaryOp {
    /// The built-in operator whose name ends in `ty`.
    pub const fn builtin(opcode: BinaryOpcode, ty: Type) -> Option<Self> {
        match opcode.definition(ty) {
            Some(definition) => Some(Self(Shared::Builtin(definition))),
            None => None,
        }
    }

    /// # Safety
    /// `function` must be safe to call, from any thread, on values of these types. `source` must do the same.
    pub unsafe fn user(function: BinaryFunction, source: Option<CFunction>, z: Type, x: Type, y: Type) -> Self {
        Self::with_body(Body::User(function), source, z, x, y)
    }

    /// `z = y` on any type, user-defined ones included.
    pub fn second(ty: Type) -> Self {
        Self::builtin(BinaryOpcode::Second, ty).unwrap_or_else(|| {
            let mut definition = Self::user_definition(Body::Values(|z, _, y| z.copy_from_slice(y)), ty, ty, ty);
            (definition.opcode, definition.reads_x) = (BinaryOpcode::Second, false);
            definition.gpu = ty.gpu_name().and(Some("y"));
            Self(Shared::User(Arc::new(definition)))
        })
    }

    fn user_definition(body: Body, z: Type, ty: Type, y: Type) -> Definition {
        let opcode = BinaryOpcode::User;
        Definition { opcode, ty, y, z, reads_x: true, reads_y: true, gpu: None, source: None, body, reducer: None }
    }

    fn with_body(body: Body, source: Option<CFunction>, z: Type, x: Type, y: Type) -> Self {
        let definition = Definition { source: source.map(Box::new), ..Self::user_definition(body, z, x, y) };
        Self(Shared::User(Arc::new(definition)))
    }

    #[inline]
    pub(super) fn definition(&self) -> &Definition {
        match &self.0 {
            Shared::Builtin(definition) => definition,
            Shared::User(definition) => definition,
        }
    }

    pub fn opcode(&self) -> BinaryOpcode {
        self.definition().opcode
    }

    /// The same operator under the one name of its meaning: `PLUS_BOOL` gives `LOR`.
    pub fn canonical(&self) -> Self {
        let ty = self.named_type();
        let renamed = if ty.code() == TypeCode::Bool { Self::builtin(self.opcode().on_booleans(), ty) } else { None };
        renamed.unwrap_or_else(|| self.clone())
    }

    /// The type that [`Self::builtin`] takes to give this operator.
    pub fn named_type(&self) -> Type {
        self.definition().ty
    }

    pub fn z_type(&self) -> Type {
        self.definition().z
    }

    /// `None` when `x` is not read.
    pub fn x_type(&self) -> Option<Type> {
        self.definition().reads_x.then_some(self.definition().ty)
    }

    /// `None` when `y` is not read.
    pub fn y_type(&self) -> Option<Type> {
        self.definition().reads_y.then_some(self.definition().y)
    }

    /// The type that the handle reports, read or not.
    pub fn declared_x_type(&self) -> Type {
        self.definition().ty
    }

    pub fn declared_y_type(&self) -> Type {
        self.definition().y
    }

    /// The parameter of an operator made from an [`IndexBinaryOp`].
    pub fn theta(&self) -> Option<&Value> {
        match &self.definition().body {
            Body::UserIndex(_, theta) => Some(theta),
            _ => None,
        }
    }

    pub fn is_positional(&self) -> bool {
        matches!(self.definition().body, Body::Places(_) | Body::UserIndex(..))
    }

    /// Whether `x`, `y` and `z` have one type and no position is read, as a monoid's operator must.
    pub fn is_closed(&self) -> bool {
        let Definition { ty, y, z, .. } = self.definition();
        ty == z && y == z && !self.is_positional()
    }

    /// C++ in the values `x`, `y`, `ix`, `jx`, `iy` and `jy`, to be converted to the result's type.
    pub fn gpu_expression(&self) -> Option<&'static str> {
        let Definition { gpu, source, .. } = self.definition();
        let arguments: &[&str] = if self.is_positional() { &["x", "ix", "jx", "y", "iy", "jy"] } else { &["x", "y"] };
        gpu.or_else(|| source.as_ref()?.gpu_expression(arguments, self.theta()))
    }

    /// `z[t] = f(x[t], y[t])`, with `at` the places of `x` and of `y`. What is not read is ignored.
    pub fn apply(&self, z: &mut [u8], x: &[u8], y: &[u8], at: Option<(Coordinates, Coordinates)>) {
        let definition = self.definition();
        let len = batch::length(z, definition.z);
        batch::assert_operand(x, self.x_type(), len);
        batch::assert_operand(y, self.y_type(), len);
        let (x_at, y_at) = at.unwrap_or_default();
        if self.is_positional() {
            x_at.assert_len(len);
            y_at.assert_len(len);
        }
        match &definition.body {
            Body::Values(kernel) => kernel(z, x, y),
            Body::Places(kernel) => kernel(z, x_at, y_at),
            Body::User(function) => self.for_each_triple(z, x, y, |_, z, x, y| {
                // SAFETY: each pointer is to one value of the type that the function was declared with.
                unsafe { function(z, x, y) }
            }),
            Body::UserIndex(function, theta) => self.for_each_triple(z, x, y, |t, z, x, y| {
                let theta = theta.bytes().as_ptr().cast();
                // SAFETY: as above.
                unsafe { function(z, x, x_at.rows[t], x_at.cols[t], y, y_at.rows[t], y_at.cols[t], theta) }
            }),
        }
    }

    fn for_each_triple(
        &self,
        z: &mut [u8],
        x: &[u8],
        y: &[u8],
        call: impl Fn(usize, *mut c_void, *const c_void, *const c_void),
    ) {
        let definition = self.definition();
        let operands = x.chunks_exact(definition.ty.size()).zip(y.chunks_exact(definition.y.size()));
        for (t, (z, (x, y))) in z.chunks_exact_mut(definition.z.size()).zip(operands).enumerate() {
            call(t, z.as_mut_ptr().cast(), x.as_ptr().cast(), y.as_ptr().cast());
        }
    }

    /// `acc[slots[t]] = f(acc[slots[t]], x[t])`, in order. The operator must be closed.
    pub fn scatter(&self, acc: &mut [u8], slots: &[usize], x: &[u8]) {
        assert!(self.is_closed(), "only an operator on one type can accumulate");
        let ty = self.z_type();
        batch::assert_operand(x, Some(ty), slots.len());
        if let Some(reducer) = self.definition().reducer {
            return (reducer.scatter)(acc, slots, x);
        }
        let mut spare = Value::zero(ty);
        for (slot, x) in slots.iter().zip(x.chunks_exact(ty.size())) {
            self.accumulate(&mut acc[slot * ty.size()..][..ty.size()], x, &mut spare);
        }
    }

    /// `acc = f(acc, x)` on single values, by way of `spare`, since a user's function need not allow aliasing.
    #[inline]
    pub(super) fn accumulate(&self, acc: &mut [u8], x: &[u8], spare: &mut Value) {
        let z = spare.bytes_mut();
        assert!(acc.len() == z.len() && x.len() == z.len());
        match self.definition().body {
            // SAFETY: the three are single values of the operator's one type.
            Body::User(function) => unsafe { function(z.as_mut_ptr().cast(), acc.as_ptr().cast(), x.as_ptr().cast()) },
            Body::Values(kernel) => kernel(z, acc, x),
            _ => self.apply(z, acc, x, None),
        }
        acc.copy_from_slice(z);
    }
}

impl fmt::Debug for BinaryOp {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}<{}>", self.opcode().name(), self.named_type())
    }
}

/// A user's `z = f(x, ix, jx, y, iy, jy, theta)`, which becomes a [`BinaryOp`] once `theta` is known.
#[derive(Debug)]
pub struct IndexBinaryOp {
    function: IndexBinaryFunction,
    source: Option<CFunction>,
    /// The types of `z`, `x`, `y` and `theta`.
    types: [Type; 4],
}

impl IndexBinaryOp {
    /// # Safety
    /// `function` must be safe to call, from any thread, on values of these types. `source` must do the same.
    pub unsafe fn user(
        function: IndexBinaryFunction,
        source: Option<CFunction>,
        z: Type,
        x: Type,
        y: Type,
        theta: Type,
    ) -> Self {
        Self { function, source, types: [z, x, y, theta] }
    }

    /// The types of `z`, `x`, `y` and `theta`.
    pub fn types(&self) -> [Type; 4] {
        self.types
    }

    pub fn bind(&self, theta: &Value) -> Result<BinaryOp> {
        let [z, x, y, theta_type] = self.types;
        let given = theta.ty();
        crate::ensure!(given.castable_to(theta_type), DomainMismatch, "theta is {given} and must be {theta_type}");
        let body = Body::UserIndex(self.function, Box::new(theta.cast(theta_type)));
        Ok(BinaryOp::with_body(body, self.source.as_ref().map(CFunction::unbound), z, x, y))
    }
}
