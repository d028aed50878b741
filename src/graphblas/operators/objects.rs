//! Operator, monoid and semiring objects.
//!
//! An object owns a copy of all that it is made of, so freeing its parts does not harm it. Of their handles it keeps
//! only the addresses, to give back to the caller.

use std::sync::OnceLock;

use super::Details;
use crate::algebra::{BinaryOp, BinaryOpcode, IndexBinaryOp, Monoid, Semiring, Type, UnaryOp, UnaryOpcode};
use crate::base::Result;
use crate::ensure;
use crate::graphblas::header::{Header, Kind, Object};

macro_rules! objects {
    ($($object:ident, $kind:ident, $value:ty;)*) => {$(
        #[repr(C)]
        pub struct $object {
            pub header: Header,
            details: Option<Box<Details>>,
            value: $value,
        }

        // SAFETY: the struct is `repr(C)` and starts with a header of this kind.
        unsafe impl Object for $object {
            const KIND: Kind = Kind::$kind;
        }

        impl $object {
            fn with_details(value: $value, details: Details) -> Self {
                Self { header: Header::new(Kind::$kind), details: Some(Box::new(details)), value }
            }

            /// `None` for a predefined object.
            pub fn details(&self) -> Option<&Details> {
                self.details.as_deref()
            }
        }
    )*};
}

objects! {
    UnaryOpObject, UnaryOp, UnaryOp;
    IndexUnaryOpObject, IndexUnaryOp, UnaryOp;
    BinaryOpObject, BinaryOp, BinaryOp;
    IndexBinaryOpObject, IndexBinaryOp, IndexBinaryOp;
    MonoidObject, Monoid, Composite<Monoid, (BinaryOpcode, Type), usize>;
    SemiringObject, Semiring, Composite<Semiring, (BinaryOpcode, BinaryOpcode, Type), SemiringParts>;
}

macro_rules! operators {
    ($($object:ident: $value:ident $(by $opcode:ident)?;)*) => {$(
        impl $object {
            pub fn new(value: $value, details: Details) -> Self {
                Self::with_details(value, details)
            }

            $(pub const fn predefined(name: &'static str, opcode: $opcode, ty: Type) -> Self {
                let value = $value::builtin(opcode, ty).expect("an exported operator has a row in its table");
                Self { header: Header::builtin(Self::KIND, name), details: None, value }
            })?

            #[inline]
            pub fn get(&self) -> &$value {
                &self.value
            }
        }
    )*};
}

operators! {
    UnaryOpObject: UnaryOp by UnaryOpcode;
    IndexUnaryOpObject: UnaryOp by UnaryOpcode;
    BinaryOpObject: BinaryOp by BinaryOpcode;
    IndexBinaryOpObject: IndexBinaryOp;
}

/// The same call as the other kinds of operator have, for macros that take any.
impl UnaryOpObject {
    pub fn usable(&self) -> Result<&UnaryOp> {
        Ok(&self.value)
    }
}

impl IndexUnaryOpObject {
    pub fn usable(&self) -> Result<&UnaryOp> {
        Ok(&self.value)
    }
}

static IGNORE_DUP: BinaryOpObject = BinaryOpObject::predefined("GxB_IGNORE_DUP", BinaryOpcode::Second, Type::BOOL);

impl BinaryOpObject {
    /// The object that tells `build` to keep the last of repeated entries, and is no operator anywhere else.
    pub const fn ignore_dup() -> &'static Self {
        &IGNORE_DUP
    }

    pub fn is_ignore_dup(&self) -> bool {
        std::ptr::eq(self, &IGNORE_DUP)
    }

    /// The operator, if it can be applied.
    pub fn usable(&self) -> Result<&BinaryOp> {
        ensure!(!self.is_ignore_dup(), InvalidObject, "GxB_IGNORE_DUP is only for the dup argument of build");
        Ok(&self.value)
    }
}

/// The value of a monoid or semiring. Most predefined ones are never used, so each is made from its key on demand.
enum Composite<T, Key, Parts> {
    Predefined(Key, OnceLock<Box<T>>),
    User(Box<T>, Parts),
}

impl<T, Key: Copy + PartialEq, Parts: Copy> Composite<T, Key, Parts> {
    #[inline]
    fn get(&self, make: impl FnOnce(Key) -> Option<T>) -> &T {
        match self {
            Self::Predefined(key, value) => {
                value.get_or_init(|| Box::new(make(*key).expect("an exported monoid has an identity in its table")))
            }
            Self::User(value, _) => value,
        }
    }

    fn has_key(&self, wanted: Key) -> bool {
        matches!(self, Self::Predefined(key, _) if *key == wanted)
    }

    fn parts(&self) -> Option<Parts> {
        match self {
            Self::Predefined(..) => None,
            Self::User(_, parts) => Some(*parts),
        }
    }
}

fn address<T>(object: &T) -> usize {
    std::ptr::from_ref(object).expose_provenance()
}

impl MonoidObject {
    pub const fn predefined(name: &'static str, opcode: BinaryOpcode, ty: Type) -> Self {
        let value = Composite::Predefined((opcode, ty), OnceLock::new());
        Self { header: Header::builtin(Self::KIND, name), details: None, value }
    }

    pub fn new(value: Monoid, op: &BinaryOpObject, arena: i32) -> Self {
        Self::with_details(Composite::User(Box::new(value), address(op)), Details::new(None, None, arena))
    }

    #[inline]
    pub fn get(&self) -> &Monoid {
        self.value.get(|(opcode, ty)| Monoid::builtin(opcode, ty))
    }

    pub fn usable(&self) -> Result<&Monoid> {
        Ok(self.get())
    }

    pub fn is_predefined_as(&self, opcode: BinaryOpcode, ty: Type) -> bool {
        self.value.has_key((opcode, ty))
    }

    /// The handle of the operator that the caller made this from.
    pub fn op_address(&self) -> Option<usize> {
        self.value.parts()
    }
}

/// The handles that the caller made a semiring from.
#[derive(Clone, Copy)]
pub struct SemiringParts {
    pub add: usize,
    /// `None` if the monoid is predefined.
    pub add_op: Option<usize>,
    pub multiply: usize,
}

impl SemiringObject {
    pub const fn predefined(name: &'static str, add: BinaryOpcode, multiply: BinaryOpcode, ty: Type) -> Self {
        let value = Composite::Predefined((add, multiply, ty), OnceLock::new());
        Self { header: Header::builtin(Self::KIND, name), details: None, value }
    }

    pub fn new(add: &MonoidObject, multiply: &BinaryOpObject, arena: i32) -> Result<Self> {
        let value = Box::new(Semiring::new(add.get().clone(), multiply.usable()?)?);
        let parts = SemiringParts { add: address(add), add_op: add.op_address(), multiply: address(multiply) };
        Ok(Self::with_details(Composite::User(value, parts), Details::new(None, None, arena)))
    }

    #[inline]
    pub fn get(&self) -> &Semiring {
        self.value.get(|(add, multiply, ty)| Semiring::builtin(add, multiply, ty))
    }

    pub fn usable(&self) -> Result<&Semiring> {
        Ok(self.get())
    }

    pub fn is_predefined_as(&self, add: BinaryOpcode, multiply: BinaryOpcode, ty: Type) -> bool {
        self.value.has_key((add, multiply, ty))
    }

    /// `None` for a predefined semiring.
    pub fn parts(&self) -> Option<SemiringParts> {
        self.value.parts()
    }
}
