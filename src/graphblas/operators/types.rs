//! Type objects.

use std::collections::HashMap;
use std::ffi::{c_char, c_int, c_void};
use std::sync::LazyLock;

use parking_lot::Mutex;

use super::Details;
use crate::algebra::c_source::Parameter;
use crate::algebra::{Type, TypeCode};
use crate::base::Result;
use crate::ensure;
use crate::graphblas::header::{Header, Kind, Object};

/// `f(text, capacity, value, verbose)` writes a value as `snprintf` would.
pub type PrintFunction = unsafe extern "C" fn(*mut c_char, usize, *const c_void, c_int) -> i64;

#[repr(C)]
pub struct TypeObject {
    pub header: Header,
    pub details: Option<Details>,
    pub print_function: Mutex<Option<PrintFunction>>,
    value: Type,
}

// SAFETY: the struct is `repr(C)` and starts with a header of this kind.
unsafe impl Object for TypeObject {
    const KIND: Kind = Kind::Type;
}

macro_rules! builtin_objects {
    ($($index:literal)*) => { [$(TypeObject::predefined(Type::BUILTIN[$index])),*] };
}

static BUILTIN: [TypeObject; Type::BUILTIN.len()] = builtin_objects!(0 1 2 3 4 5 6 7 8 9 10 11 12);

/// The addresses of the live objects of user-defined types, which matrices and operators know only by value.
static USER_DEFINED: LazyLock<Mutex<HashMap<Type, usize>>> = LazyLock::new(Mutex::default);

impl TypeObject {
    const fn predefined(value: Type) -> Self {
        let header = Header::builtin(Kind::Type, value.name());
        Self { header, details: None, print_function: Mutex::new(None), value }
    }

    pub const fn builtin(code: TypeCode) -> &'static Self {
        &BUILTIN[code as usize]
    }

    /// A new type, which must be [registered](Self::register) once it has its final address.
    pub fn new(size: usize, details: Details) -> Result<Self> {
        ensure!(size > 0, InvalidValue, "a type cannot be empty");
        ensure!(isize::try_from(size).is_ok(), InvalidValue, "a type cannot have {size} bytes");
        let header = Header::new(Kind::Type);
        Ok(Self { header, details: Some(details), print_function: Mutex::new(None), value: Type::user(size) })
    }

    /// Lets [`Self::of`] find this object.
    ///
    /// # Safety
    /// The object must not move, nor be dropped while a result of `of` is in use.
    pub unsafe fn register(&self) {
        USER_DEFINED.lock().insert(self.value, std::ptr::from_ref(self).expose_provenance());
    }

    /// The object of a type, unless the caller has freed it.
    pub fn of<'a>(ty: Type) -> Option<&'a Self> {
        if ty.is_builtin() {
            return Some(Self::builtin(ty.code()));
        }
        let address = *USER_DEFINED.lock().get(&ty)?;
        // SAFETY: by the contract of `register`, and dropping an object removes its address.
        Some(unsafe { &*std::ptr::with_exposed_provenance(address) })
    }

    pub fn get(&self) -> &Type {
        &self.value
    }

    pub fn parameter(&self) -> Parameter {
        (self.value, self.details.as_ref().map(|details| details.source.clone()))
    }

    /// What `GrB_NAME` reports: `GrB_FP64`, or the name that the caller set.
    pub fn name(&self) -> Vec<u8> {
        match self.header.builtin_name() {
            Some(name) => name.into(),
            None => self.header.user_name().unwrap_or_default().into(),
        }
    }

    /// What `GxB_JIT_C_NAME` reports: `double`, or the C name that the caller gave.
    pub fn c_name(&self) -> &[u8] {
        let given = || self.details.as_ref().and_then(Details::c_name).unwrap_or_default().to_bytes();
        self.value.c_name().map_or_else(given, str::as_bytes)
    }
}

impl Drop for TypeObject {
    fn drop(&mut self) {
        USER_DEFINED.lock().remove(&self.value);
    }
}
