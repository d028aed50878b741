//! From C handles and descriptors to references, and back.

use crate::base::Result;
use crate::ensure;

/// What a handle or descriptor points to.
pub(super) trait Object: Sized {
    /// Kept in front of a live object, so that a pointer to something else is refused.
    const MARK: u64;
}

#[repr(C)]
struct Marked<T> {
    mark: u64,
    object: T,
}

/// Sets `*target` to a new object, or to null if that fails.
pub(super) unsafe fn create<T: Object>(target: *mut *const T, name: &str, object: Result<T>) -> Result<()> {
    ensure!(!target.is_null(), NullPointer, "{name} is null");
    let created = object.map(|object| Box::into_raw(Box::new(Marked { mark: T::MARK, object })));
    // SAFETY: the caller gives room for one pointer.
    unsafe { target.write(created.as_ref().map_or(std::ptr::null(), |created| created.cast())) };
    created.map(drop)
}

unsafe fn marked<T: Object>(pointer: *const T, name: &str) -> Result<*mut Marked<T>> {
    ensure!(!pointer.is_null(), NullPointer, "{name} is null");
    // SAFETY: a pointer that is not null is trusted to be readable, as in C.
    let mark = unsafe { pointer.cast::<u64>().read_unaligned() };
    ensure!(mark == T::MARK, UninitializedObject, "{name} is not a live object of its type");
    Ok(pointer.cast_mut().cast())
}

pub(super) unsafe fn get<'a, T: Object>(pointer: *const T, name: &str) -> Result<&'a T> {
    // SAFETY: the mark shows what it points to.
    unsafe { Ok(&(*marked(pointer, name)?).object) }
}

pub(super) unsafe fn get_mut<'a, T: Object>(pointer: *mut T, name: &str) -> Result<&'a mut T> {
    // SAFETY: the mark shows what it points to, and C callers do not share an object while they change it.
    unsafe { Ok(&mut (*marked(pointer, name)?).object) }
}

pub(super) unsafe fn destroy<T: Object>(pointer: *const T, name: &str) -> Result<()> {
    // SAFETY: the mark shows that `create` made it. The volatile write is kept although the memory is freed.
    unsafe {
        let marked = marked(pointer, name)?;
        (&raw mut (*marked).mark).write_volatile(0);
        drop(Box::from_raw(marked));
    }
    Ok(())
}
