//! `GrB_GLOBAL`: facts about the library, and the settings of the whole process.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char, c_int, c_void};

use parking_lot::Mutex;

use super::matrix::integer_hint;
use super::{orientation_code, orientation_from};
use crate::abi::graphblas::constants::*;
use crate::abi::graphblas::handles::{array, handle_of};
use crate::abi::graphblas::lifecycle::mode;
use crate::abi::graphblas::print::{FlushFunction, HOOKS, PrintfFunction};
use crate::abi::graphblas::properties::{Form, Properties, Property, Setting};
use crate::algebra::Value;
use crate::algebra::c_source::{POLICY, Permission, Policy};
use crate::base::{Result, log};
use crate::ensure;
use crate::graphblas::format::{DEFAULTS, Defaults};
use crate::graphblas::header::{Header, Kind, Object};
use crate::graphblas::io::context::{WORLD, gpu_count};
use crate::graphblas::io::layout::{GLOBAL_HINTS, global_hints};
use crate::graphblas::io::{arena, release};
use crate::graphblas::lifecycle;
use crate::graphblas::operators::Toolchain;

#[repr(C)]
pub struct Global(Header);

// SAFETY: the struct is `repr(C)` and starts with such a header.
unsafe impl Object for Global {
    const KIND: Kind = Kind::Global;
}

pub struct GB_Global_opaque(());
pub type GrB_Global = *mut GB_Global_opaque;
handles!(GB_Global_opaque => Global);

pub static GLOBAL: Global = Global(Header::builtin(Kind::Global, "GrB_GLOBAL"));

#[unsafe(no_mangle)]
pub static mut GrB_GLOBAL: GrB_Global = handle_of(&GLOBAL);

#[unsafe(no_mangle)]
pub static GxB_FORMAT_DEFAULT: c_int = GxB_BY_ROW;
#[unsafe(no_mangle)]
pub static GxB_HYPER_DEFAULT: f64 = Defaults::INITIAL.hyper_switch as f64;
#[unsafe(no_mangle)]
pub static GxB_ALWAYS_HYPER: f64 = 1.0;
#[unsafe(no_mangle)]
pub static GxB_NEVER_HYPER: f64 = -1.0;

const SWITCHES: [c_int; 3] = [GxB_PRINT_1BASED, GxB_INCLUDE_READONLY_STATISTICS, GxB_JIT_USE_CMAKE];

const JIT_TEXTS: [c_int; 9] = [
    GxB_JIT_C_COMPILER_NAME,
    GxB_JIT_C_COMPILER_FLAGS,
    GxB_JIT_C_LINKER_FLAGS,
    GxB_JIT_C_LIBRARIES,
    GxB_JIT_C_CMAKE_LIBS,
    GxB_JIT_C_PREFACE,
    GxB_JIT_CUDA_PREFACE,
    GxB_JIT_ERROR_LOG,
    GxB_JIT_CACHE_PATH,
];

/// The fields that have no other home, once they are set.
static NUMBERS: Mutex<BTreeMap<c_int, i64>> = Mutex::new(BTreeMap::new());
static TEXTS: Mutex<BTreeMap<c_int, CString>> = Mutex::new(BTreeMap::new());

pub fn reset() {
    NUMBERS.lock().clear();
    TEXTS.lock().clear();
    publish_policy();
    *HOOKS.lock() = (None, None);
    log::switch(false);
}

fn number(field: c_int) -> Option<i64> {
    NUMBERS.lock().get(&field).copied()
}

pub fn is_on(switch: c_int) -> bool {
    number(switch).is_some_and(|value| value != 0)
}

fn jit_control() -> c_int {
    number(GxB_JIT_C_CONTROL).map_or(GxB_JIT_ON, |control| control as c_int)
}

fn default_text(field: c_int) -> &'static CStr {
    match field {
        GxB_JIT_C_COMPILER_NAME => c"cc",
        GxB_JIT_C_COMPILER_FLAGS => c"-O2 -fwrapv -ffp-contract=off",
        _ => c"",
    }
}

fn jit_text(field: c_int) -> String {
    TEXTS.lock().get(&field).map_or(default_text(field), CString::as_c_str).to_string_lossy().into_owned()
}

/// What compiles C definitions for the CPU.
pub fn toolchain() -> Toolchain {
    Toolchain {
        before_source: [GxB_JIT_C_COMPILER_NAME, GxB_JIT_C_COMPILER_FLAGS].map(jit_text).join(" "),
        after_source: [GxB_JIT_C_LINKER_FLAGS, GxB_JIT_C_LIBRARIES].map(jit_text).join(" "),
    }
}

fn publish_policy() {
    let permission = match jit_control() {
        GxB_JIT_OFF | GxB_JIT_PAUSE => Permission::Nothing,
        GxB_JIT_ON => Permission::Compile,
        _ => Permission::Run,
    };
    *POLICY.write() = Policy { permission, preface: jit_text(GxB_JIT_C_PREFACE) };
}

/// The text of a field, valid until that field is set.
pub fn text(field: c_int) -> Option<*const c_char> {
    macro_rules! c_text {
        ($($part:expr),*) => { concat!($($part),*, "\0").as_ptr().cast() };
    }
    Some(match field {
        GrB_NAME | GxB_LIBRARY_NAME => c_text!("SuiteSparse:GraphBLAS"),
        GxB_LIBRARY_ABOUT => c_text!("Lacuna ", env!("CARGO_PKG_VERSION"), ", a drop-in for SuiteSparse:GraphBLAS.\n"),
        GxB_LIBRARY_LICENSE => c_text!(env!("CARGO_PKG_LICENSE"), "\n"),
        GxB_LIBRARY_URL => c_text!(env!("CARGO_PKG_REPOSITORY")),
        GxB_LIBRARY_DATE => release::current().date().as_ptr(),
        // Builds are reproducible, so they record no time.
        GxB_LIBRARY_COMPILE_DATE | GxB_LIBRARY_COMPILE_TIME => c_text!("not recorded"),
        GxB_API_DATE => c_text!("Dec 22, 2023"),
        GxB_API_ABOUT => c_text!("The GraphBLAS C API Specification, version 2.1.\n"),
        GxB_API_URL => c_text!("http://graphblas.org"),
        GxB_COMPILER_NAME => c_text!("rustc ", env!("LACUNA_RUSTC_VERSION")),
        _ if JIT_TEXTS.contains(&field) => {
            TEXTS.lock().get(&field).map_or(default_text(field), CString::as_c_str).as_ptr()
        }
        _ => return None,
    })
}

fn compiler_version() -> [i32; 3] {
    let mut parts = env!("LACUNA_RUSTC_VERSION").split(['.', '-']).map_while(|part| part.parse().ok());
    std::array::from_fn(|_| parts.next().unwrap_or(0))
}

/// One function of an arena's allocator. The older fields name those of arena 0.
fn allocator_function(field: c_int) -> Option<Result<Property>> {
    let (which, arena) = match field {
        GxB_MALLOC_FUNCTION..=GxB_FREE_FUNCTION => (field - GxB_MALLOC_FUNCTION, 0),
        GxB_ARENA_MALLOC.. => (field / GxB_ARENA_MALLOC - 1, field % GxB_ARENA_MALLOC),
        _ => return None,
    };
    let address = |arena| {
        let heap = arena::allocator(arena)?;
        let (calloc, realloc) = (heap.calloc.map_or(0, |it| it as usize), heap.realloc.map_or(0, |it| it as usize));
        Ok(Property::address([heap.malloc as usize, calloc, realloc, heap.free as usize][which as usize]))
    };
    (which < 4).then(|| address(arena))
}

impl Properties for Global {
    fn property(&self, field: c_int, form: Form) -> Result<Property> {
        if let Some(text) = text(field) {
            // SAFETY: the text is a C string, and no other thread may set a field while this one reads it.
            return Ok(Property::text(unsafe { CStr::from_ptr(text) }.to_bytes()));
        }
        if let Some(bits) = integer_hint(&mut global_hints(), field) {
            return Ok(Property::Int(*bits));
        }
        let (library, api) = (release::current().numbers(), [GxB_SPEC_MAJOR, GxB_SPEC_MINOR, GxB_SPEC_SUB]);
        let (defaults, (printf, flush)) = (*DEFAULTS.read(), *HOOKS.lock());
        Ok(match field {
            GrB_LIBRARY_VER_MAJOR..=GrB_LIBRARY_VER_PATCH => {
                Property::Int(library[(field - GrB_LIBRARY_VER_MAJOR) as usize])
            }
            GrB_API_VER_MAJOR..=GrB_API_VER_PATCH => Property::Int(api[(field - GrB_API_VER_MAJOR) as usize]),
            GxB_LIBRARY_VERSION => Property::array(&library),
            GxB_API_VERSION => Property::array(&api),
            GxB_COMPILER_VERSION => Property::array(&compiler_version()),
            GrB_BLOCKING_MODE => Property::Int(if lifecycle::is_blocking() { GrB_BLOCKING } else { GrB_NONBLOCKING }),
            GxB_MODE => Property::Int(mode()),
            // Clients ask this to learn whether the library is parallel.
            GxB_LIBRARY_OPENMP => Property::Int(1),
            GrB_STORAGE_ORIENTATION_HINT | GxB_FORMAT => Property::Int(orientation_code(defaults.orientation)),
            GxB_HYPER_SWITCH => Property::Number(Value::of(f64::from(defaults.hyper_switch))),
            GxB_BITMAP_SWITCH => Property::array(&defaults.bitmap_switches.map(f64::from)),
            GxB_HYPER_HASH => Property::Number(Value::of(number(field).unwrap_or(1024))),
            GxB_NGPUS_MAX => Property::Int(gpu_count()),
            GxB_BURBLE => Property::Int(log::switched_on().into()),
            GxB_JIT_C_CONTROL => Property::Int(jit_control()),
            GxB_PRINTF => Property::address(printf.map_or(0, |function| function as usize)),
            GxB_FLUSH => Property::address(flush.map_or(0, |function| function as usize)),
            _ if SWITCHES.contains(&field) => Property::Int(is_on(field).into()),
            _ => return allocator_function(field).unwrap_or_else(|| WORLD.property(field, form)),
        })
    }

    unsafe fn set_property(&self, field: c_int, setting: Setting) -> Result<()> {
        let int = || setting.number::<i32>(field);
        let keep = |value: i64| _ = NUMBERS.lock().insert(field, value);
        let mut hints = global_hints();
        if let Some(bits) = integer_hint(&mut hints, field) {
            *bits = int()?;
            ensure!(matches!(bits, 32 | 64), InvalidValue, "an integer hint must be 32 or 64, not {bits}");
            *GLOBAL_HINTS.write() = Some(hints);
            return Ok(());
        }
        match (field, &setting) {
            (GrB_STORAGE_ORIENTATION_HINT, _) if matches!(int()?, GrB_BOTH | GrB_UNKNOWN) => {
                DEFAULTS.write().orientation = Defaults::INITIAL.orientation;
            }
            (GrB_STORAGE_ORIENTATION_HINT | GxB_FORMAT, _) => DEFAULTS.write().orientation = orientation_from(int()?)?,
            (GxB_HYPER_SWITCH, Setting::Scalar(_)) => DEFAULTS.write().hyper_switch = setting.number(field)?,
            (GxB_HYPER_HASH, Setting::Scalar(_)) => keep(setting.number(field)?),
            (GxB_BURBLE, _) => log::switch(int()? != 0),
            (GxB_JIT_C_CONTROL, _) => {
                keep(int()?.clamp(GxB_JIT_OFF, GxB_JIT_ON).into());
                publish_policy();
            }
            (GxB_BITMAP_SWITCH | GxB_PRINTF | GxB_FLUSH, &Setting::Void(value, size)) => {
                // SAFETY: passed on to the caller.
                unsafe { set_from_pointer(field, value, size) }?;
            }
            (_, &Setting::Text(text)) if JIT_TEXTS.contains(&field) => {
                // The caller may have passed the very text that is being replaced.
                let copy = text.to_owned();
                TEXTS.lock().insert(field, copy);
                publish_policy();
            }
            _ if SWITCHES.contains(&field) => keep(int()?.into()),
            // SAFETY: passed on to the caller.
            _ => unsafe { WORLD.set_property(field, setting) }?,
        }
        Ok(())
    }
}

/// A null pointer restores the field's default.
unsafe fn set_from_pointer(field: c_int, value: *mut c_void, size: usize) -> Result<()> {
    let needed = if field == GxB_BITMAP_SWITCH { size_of::<[f64; GxB_NBITMAP_SWITCH]>() } else { size_of::<usize>() };
    ensure!(value.is_null() || size >= needed, InvalidValue, "field {field} takes {needed} bytes, not {size}");
    // SAFETY: the caller gives the switches, or the function itself cast to a data pointer.
    unsafe {
        match field {
            GxB_PRINTF => HOOKS.lock().0 = std::mem::transmute::<*mut c_void, Option<PrintfFunction>>(value),
            GxB_FLUSH => HOOKS.lock().1 = std::mem::transmute::<*mut c_void, Option<FlushFunction>>(value),
            _ if value.is_null() => DEFAULTS.write().bitmap_switches = Defaults::INITIAL.bitmap_switches,
            _ => {
                let given = array(value.cast::<f64>(), GxB_NBITMAP_SWITCH as u64, "the switches")?;
                DEFAULTS.write().bitmap_switches = std::array::from_fn(|at| given[at] as f32);
            }
        }
    }
    Ok(())
}

properties!(GrB_Global, INT32);
