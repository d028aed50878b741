//! Families of entry points with one member for each built-in type.

pub type GxB_FC32_t = num_complex::Complex32;
pub type GxB_FC64_t = num_complex::Complex64;

/// Calls `family!(prefix, SUFFIX, c_type)` for the 13 built-in types. `Type::SUFFIX` is the algebra's type, and
/// `pastey::paste!` joins the names: `[<$prefix _Matrix_build_ $suffix>]`.
macro_rules! for_each_type {
    ($family:ident) => {
        $family!(GrB, BOOL, bool);
        $family!(GrB, INT8, i8);
        $family!(GrB, INT16, i16);
        $family!(GrB, INT32, i32);
        $family!(GrB, INT64, i64);
        $family!(GrB, UINT8, u8);
        $family!(GrB, UINT16, u16);
        $family!(GrB, UINT32, u32);
        $family!(GrB, UINT64, u64);
        $family!(GrB, FP32, f32);
        $family!(GrB, FP64, f64);
        $family!(GxB, FC32, $crate::abi::graphblas::typed::GxB_FC32_t);
        $family!(GxB, FC64, $crate::abi::graphblas::typed::GxB_FC64_t);
    };
}

/// The C types of the built-in types, none of which has padding.
pub trait CScalar: Copy {
    fn bytes(&self) -> &[u8] {
        // SAFETY: the implementors below are plain data without padding.
        unsafe { std::slice::from_raw_parts(std::ptr::from_ref(self).cast(), size_of::<Self>()) }
    }
}

macro_rules! c_scalar {
    ($prefix:ident, $suffix:ident, $c_type:ty) => {
        impl CScalar for $c_type {}
    };
}
for_each_type!(c_scalar);
