//! From C handles and pointers to references, and back.
//!
//! Every function here trusts a non-null pointer to be readable, as C does, and takes the parameter's name for its
//! error message.

use crate::base::Result;
use crate::graphblas::header::{Header, Object};
use crate::{ensure, error};

/// The struct that a C handle type points to, which stands for one of our objects.
pub trait Opaque {
    type Object: Object;
}

/// `handles!(GB_Matrix_opaque => Matrix)` makes `*mut GB_Matrix_opaque` a handle of a `Matrix`.
macro_rules! handles {
    ($($opaque:ty => $object:ty),* $(,)?) => {$(
        impl $crate::abi::graphblas::handles::Opaque for $opaque {
            type Object = $object;
        }
    )*};
}

#[inline]
pub unsafe fn header<'a, H: Opaque>(handle: *mut H) -> Option<&'a Header> {
    // SAFETY: every object starts with a header.
    unsafe { handle.cast::<Header>().as_ref() }.filter(|header| header.is(H::Object::KIND))
}

#[inline]
pub unsafe fn optional<'a, H: Opaque>(handle: *mut H, name: &str) -> Result<Option<&'a H::Object>> {
    if handle.is_null() {
        return Ok(None);
    }
    // SAFETY: the header shows what the handle points to.
    unsafe {
        ensure!(header(handle).is_some(), UninitializedObject, "{name} is not a live {:?} object", H::Object::KIND);
        Ok(Some(&*handle.cast()))
    }
}

#[inline]
pub unsafe fn required<'a, H: Opaque>(handle: *mut H, name: &str) -> Result<&'a H::Object> {
    // SAFETY: passed on to the caller.
    unsafe { optional(handle, name) }?.ok_or_else(|| error!(NullPointer, "{name} is NULL"))
}

pub const fn handle_of<H: Opaque>(object: &H::Object) -> *mut H {
    std::ptr::from_ref(object).cast_mut().cast()
}

/// Sets `*target` to a handle of a new object, or to null if that fails.
pub unsafe fn create<H: Opaque>(
    target: *mut *mut H,
    name: &str,
    make: impl FnOnce() -> Result<H::Object>,
) -> Result<()> {
    // SAFETY: passed on to the caller.
    let target = unsafe { output(target, name) }?;
    *target = std::ptr::null_mut();
    *target = Box::into_raw(Box::new(make()?)).cast();
    Ok(())
}

/// Frees an object made by [`create`] and nulls its handle. Null and predefined handles are left alone.
pub unsafe fn destroy<H: Opaque>(target: *mut *mut H) -> Result<()> {
    // SAFETY: a live header that is not predefined belongs to a `Box` from `create`.
    unsafe {
        if let Some(handle) = target.as_mut()
            && header(*handle).is_some_and(|header| !header.is_builtin())
        {
            drop(Box::from_raw(std::mem::replace(handle, std::ptr::null_mut()).cast::<H::Object>()));
        }
    }
    Ok(())
}

/// The caller's variable for a result.
#[inline]
pub unsafe fn output<'a, T>(target: *mut T, name: &str) -> Result<&'a mut T> {
    // SAFETY: passed on to the caller.
    unsafe { target.as_mut() }.ok_or_else(|| error!(NullPointer, "{name} is NULL"))
}

/// The caller's array of `len` elements.
pub unsafe fn array<'a, T>(data: *const T, len: u64, name: &str) -> Result<&'a [T]> {
    ensure!(!data.is_null(), NullPointer, "{name} is NULL");
    // SAFETY: passed on to the caller.
    Ok(unsafe { std::slice::from_raw_parts(data, addressable::<T>(len, name)?) })
}

/// The caller's array for `len` results, or `None` if it wants none.
pub unsafe fn optional_array_mut<'a, T>(data: *mut T, len: u64, name: &str) -> Result<Option<&'a mut [T]>> {
    let len = addressable::<T>(len, name)?;
    // SAFETY: passed on to the caller.
    Ok((!data.is_null()).then(|| unsafe { std::slice::from_raw_parts_mut(data, len) }))
}

fn addressable<T>(len: u64, name: &str) -> Result<usize> {
    ensure!(len <= (isize::MAX as usize / size_of::<T>()) as u64, InvalidValue, "{name} cannot hold {len} elements");
    Ok(len as usize)
}
