//! One owned scalar of any type.

use std::fmt;

use super::{Element, Type, TypeCode, cast};
use crate::with_element_type;

/// As aligned as anything from `malloc`.
type Block = u128;

#[derive(Clone)]
enum Storage {
    Inline(Block),
    Heap(Box<[Block]>),
}

#[derive(Clone)]
pub struct Value {
    ty: Type,
    storage: Storage,
}

impl Value {
    pub fn of<T: Element>(x: T) -> Self {
        Self::from_bytes(T::TYPE, bytemuck::bytes_of(&x))
    }

    /// The value whose bytes are all zero.
    #[inline]
    pub fn zero(ty: Type) -> Self {
        let storage = match ty.size().div_ceil(size_of::<Block>()) {
            1 => Storage::Inline(0),
            blocks => Storage::Heap(vec![0; blocks].into()),
        };
        Self { ty, storage }
    }

    #[inline]
    pub fn from_bytes(ty: Type, bytes: &[u8]) -> Self {
        let mut value = Self::zero(ty);
        value.bytes_mut().copy_from_slice(bytes);
        value
    }

    pub const fn ty(&self) -> Type {
        self.ty
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        let bytes = match &self.storage {
            Storage::Inline(block) => bytemuck::bytes_of(block),
            Storage::Heap(blocks) => bytemuck::cast_slice(blocks),
        };
        &bytes[..self.ty.size()]
    }

    #[inline]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        let bytes = match &mut self.storage {
            Storage::Inline(block) => bytemuck::bytes_of_mut(block),
            Storage::Heap(blocks) => bytemuck::cast_slice_mut(blocks),
        };
        &mut bytes[..self.ty.size()]
    }

    /// This value as a `ty`, to which its type must be castable.
    pub fn cast(&self, ty: Type) -> Self {
        let mut result = Self::zero(ty);
        cast(ty, result.bytes_mut(), self.ty, self.bytes());
        result
    }

    /// This value, which must be built in, cast to `T`.
    pub fn get<T: Element>(&self) -> T {
        let mut result = T::ZERO;
        cast(T::TYPE, bytemuck::bytes_of_mut(&mut result), self.ty, self.bytes());
        result
    }

    /// A C++ expression of this type and value, for kernels that include `algebra.h`.
    pub fn gpu_literal(&self) -> Option<String> {
        let name = self.ty.gpu_name()?;
        Some(match self.ty.code() {
            TypeCode::Fp32 | TypeCode::Fp64 => format!("{name}({})", real_literal(self.get())),
            TypeCode::Fc32 | TypeCode::Fc64 => {
                let x: super::Complex64 = self.get();
                format!("{name}({}, {})", real_literal(x.re), real_literal(x.im))
            }
            TypeCode::User => {
                let bytes: Vec<String> = self.bytes().iter().map(u8::to_string).collect();
                format!("{name}::of({{{}}})", bytes.join(", "))
            }
            _ => format!("{name}({:#x}ull)", self.get::<u64>()),
        })
    }
}

fn real_literal(x: f64) -> String {
    if x.is_finite() { format!("{x:e}") } else { format!("bit_cast<double>({:#x}ull)", x.to_bits()) }
}

/// Equal types and equal bytes, so NaN equals itself and the two zeros differ.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.ty == other.ty && self.bytes() == other.bytes()
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        with_element_type!(self.ty, T => self.get::<T>().fmt(formatter), user => self.bytes().fmt(formatter))
    }
}
