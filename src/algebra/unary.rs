//! Unary and index-unary operators, built in or user-defined.

use std::ffi::c_void;
use std::fmt;
use std::sync::Arc;

use super::batch::{self, Unaligned};
use super::c_source::CFunction;
use super::ops::{IndexUnary, Unary};
use super::{Coordinates, Element, Type, UnaryOpcode, Value};

/// `f(z, x)`.
pub type UnaryFunction = unsafe extern "C" fn(*mut c_void, *const c_void);
/// `f(z, x, i, j, y)`.
pub type IndexUnaryFunction = unsafe extern "C" fn(*mut c_void, *const c_void, u64, u64, *const c_void);

type Kernel = fn(z: &mut [u8], x: &[u8], at: Coordinates, thunk: &[u8]);

#[derive(Clone, Copy)]
enum Body {
    Builtin(Kernel),
    User(UnaryFunction),
    UserIndex(IndexUnaryFunction),
}

pub(super) struct Definition {
    opcode: UnaryOpcode,
    /// The type in a built-in operator's name, or that of a user-defined one's operand.
    pub(super) ty: Type,
    z: Type,
    thunk: Option<Type>,
    reads_x: bool,
    positional: bool,
    gpu: Option<&'static str>,
    source: Option<Box<CFunction>>,
    body: Body,
}

impl Definition {
    pub(super) const fn unary<Op: Unary<X, Z>, X: Element, Z: Element, const READS_X: bool>(
        opcode: UnaryOpcode,
        gpu: Option<&'static str>,
    ) -> Self {
        let body = Body::Builtin(|z, x, _, _| {
            let z = batch::typed_mut::<Z>(z);
            let x = batch::operand::<X>(x, z.len(), READS_X);
            for t in 0..z.len() {
                z[t] = Unaligned(Op::apply(if READS_X { x[t].0 } else { X::ZERO }));
            }
        });
        Self {
            opcode,
            ty: X::TYPE,
            z: Z::TYPE,
            thunk: None,
            reads_x: READS_X,
            positional: false,
            gpu,
            source: None,
            body,
        }
    }

    pub(super) const fn index_unary<Op, T, Z, const READS_X: bool, const POSITIONAL: bool>(
        opcode: UnaryOpcode,
        has_thunk: bool,
        gpu: &'static str,
    ) -> Self
    where
        Op: IndexUnary<T, Z>,
        T: Element,
        Z: Element,
    {
        let body = Body::Builtin(|z, x, at, thunk| {
            let z = batch::typed_mut::<Z>(z);
            let x = batch::operand::<T>(x, z.len(), READS_X);
            let places = if POSITIONAL { z.len() } else { 0 };
            let (rows, cols) = (&at.rows[..places], &at.cols[..places]);
            let y = batch::typed::<T>(thunk).first().map_or(T::ZERO, |y| y.0);
            for t in 0..z.len() {
                let (i, j) = if POSITIONAL { (rows[t] as i64, cols[t] as i64) } else { (0, 0) };
                z[t] = Unaligned(Op::apply(if READS_X { x[t].0 } else { T::ZERO }, i, j, y));
            }
        });
        let thunk = if has_thunk { Some(T::TYPE) } else { None };
        Self {
            opcode,
            ty: T::TYPE,
            z: Z::TYPE,
            thunk,
            reads_x: READS_X,
            positional: POSITIONAL,
            gpu: Some(gpu),
            source: None,
            body,
        }
    }
}

/// `z = f(x)`, or `z = f(x, i, j, thunk)`.
#[derive(Clone)]
pub struct UnaryOp(Shared);

#[derive(Clone)]
enum Shared {
    Builtin(&'static Definition),
    User(Arc<Definition>),
}

impl UnaryOp {
    /// The built-in operator whose name ends in `ty`; `INT64` for `Tril` and its like.
    pub const fn builtin(opcode: UnaryOpcode, ty: Type) -> Option<Self> {
        match opcode.definition(ty) {
            Some(definition) => Some(Self(Shared::Builtin(definition))),
            None => None,
        }
    }

    /// # Safety
    /// `function` must be safe to call, from any thread, on values of these types. `source` must do the same.
    pub unsafe fn user(function: UnaryFunction, source: Option<CFunction>, z: Type, x: Type) -> Self {
        Self::with_body(Body::User(function), source, z, x, None)
    }

    /// # Safety
    /// As for [`Self::user`].
    pub unsafe fn user_index(
        function: IndexUnaryFunction,
        source: Option<CFunction>,
        z: Type,
        x: Type,
        thunk: Type,
    ) -> Self {
        Self::with_body(Body::UserIndex(function), source, z, x, Some(thunk))
    }

    fn with_body(body: Body, source: Option<CFunction>, z: Type, ty: Type, thunk: Option<Type>) -> Self {
        let (opcode, positional, source) = (UnaryOpcode::User, thunk.is_some(), source.map(Box::new));
        let definition = Definition { opcode, ty, z, thunk, reads_x: true, positional, gpu: None, source, body };
        Self(Shared::User(Arc::new(definition)))
    }

    #[inline]
    fn definition(&self) -> &Definition {
        match &self.0 {
            Shared::Builtin(definition) => definition,
            Shared::User(definition) => definition,
        }
    }

    pub fn opcode(&self) -> UnaryOpcode {
        self.definition().opcode
    }

    /// The type that [`Self::builtin`] takes to give this operator.
    pub fn named_type(&self) -> Type {
        self.definition().ty
    }

    pub fn z_type(&self) -> Type {
        self.definition().z
    }

    /// `None` when the value is not read.
    pub fn x_type(&self) -> Option<Type> {
        self.definition().reads_x.then_some(self.named_type())
    }

    /// The operand type that the handle reports: `None` only for built-in index-unary operators of position.
    pub fn declared_x_type(&self) -> Option<Type> {
        if self.thunk_type().is_some() { self.x_type() } else { Some(self.named_type()) }
    }

    pub fn thunk_type(&self) -> Option<Type> {
        self.definition().thunk
    }

    pub fn is_positional(&self) -> bool {
        self.definition().positional
    }

    /// C++ in the non-const values `x`, `i`, `j` and the thunk `y`, to be converted to the result's type.
    pub fn gpu_expression(&self) -> Option<&'static str> {
        let Definition { gpu, source, positional, .. } = self.definition();
        let arguments: &[&str] = if *positional { &["x", "i", "j", "y"] } else { &["x"] };
        gpu.or_else(|| source.as_ref()?.gpu_expression(arguments, None))
    }

    /// `z[t] = f(x[t], at.rows[t], at.cols[t], thunk)`. The thunk is cast here; what is not read is ignored.
    pub fn apply(&self, z: &mut [u8], x: &[u8], at: Option<Coordinates>, thunk: Option<&Value>) {
        let definition = self.definition();
        let len = batch::length(z, definition.z);
        batch::assert_operand(x, self.x_type(), len);
        let at = at.unwrap_or_default();
        if definition.positional {
            at.assert_len(len);
        }
        let thunk = definition.thunk.map(|ty| thunk.expect("an index-unary operator needs its thunk").cast(ty));
        let thunk = thunk.as_ref().map_or(&[][..], Value::bytes);
        if let Body::Builtin(kernel) = definition.body {
            return kernel(z, x, at, thunk);
        }
        let pairs = z.chunks_exact_mut(definition.z.size()).zip(x.chunks_exact(definition.ty.size()));
        for (t, (z, x)) in pairs.enumerate() {
            let (z, x) = (z.as_mut_ptr().cast(), x.as_ptr().cast());
            // SAFETY: each pointer is to one value of the type that the function was declared with.
            unsafe {
                match definition.body {
                    Body::User(function) => function(z, x),
                    Body::UserIndex(function) => function(z, x, at.rows[t], at.cols[t], thunk.as_ptr().cast()),
                    Body::Builtin(_) => unreachable!("applied above"),
                }
            }
        }
    }
}

impl fmt::Debug for UnaryOp {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}<{}>", self.opcode().name(), self.named_type())
    }
}
