//! Where a call runs: on the GPU that holds its arrays, or on the CPU if they are plain host memory.

use std::ffi::c_void;
use std::ptr::null_mut;

use crate::algebra::Complex64;
use crate::base::Result;
use crate::device::{self, Location};
use crate::storage::bell::{Borrowed, Factor, ValueType};
use crate::{ensure, error};

/// What a handle holds.
#[derive(Clone, Copy, Debug)]
pub struct Context {
    /// The caller's `cudaStream_t` or `hipStream_t`.
    pub stream: *mut c_void,
    /// Whether scalars live with the arrays, and are read in stream order.
    pub scalars_on_device: bool,
}

impl Default for Context {
    fn default() -> Self {
        Self { stream: null_mut(), scalars_on_device: false }
    }
}

/// Memory that the caller lends to one call.
#[derive(Clone, Copy, Debug)]
pub struct Workspace {
    pub memory: Borrowed,
    pub bytes: usize,
}

/// A caller's array, with its name for messages.
#[derive(Clone, Copy, Debug)]
pub(super) struct Operand {
    pub name: &'static str,
    pub memory: Borrowed,
    pub bytes: usize,
    /// The size of an element, which is the alignment that a GPU needs.
    pub element: usize,
    /// The size of one of its parts, which is the alignment that C gives it.
    pub part: usize,
}

impl Operand {
    pub fn of_values(name: &'static str, memory: Borrowed, count: usize, ty: ValueType) -> Self {
        let element = ty.size();
        Self { name, memory, bytes: count.saturating_mul(element), element, part: element / ty.parts() }
    }

    /// Checks what can be known without asking where it lives.
    pub fn check(&self) -> Result<()> {
        let Self { name, memory, bytes, .. } = self;
        ensure!(isize::try_from(*bytes).is_ok(), InvalidSize, "{name} would be larger than any array");
        ensure!(*bytes == 0 || !memory.0.is_null(), NullPointer, "{name} is null");
        Ok(())
    }

    fn check_alignment(&self, location: Location) -> Result<()> {
        let Self { name, memory: Borrowed(pointer), .. } = self;
        let alignment = if location == Location::Host { self.part } else { self.element };
        ensure!(pointer.addr().is_multiple_of(alignment), NullPointer, "{name} is not aligned to {alignment} bytes");
        Ok(())
    }
}

fn describe(location: Location) -> String {
    match location {
        Location::Host => "plain host memory".into(),
        Location::Device(gpu) => format!("the memory of GPU {}", gpu.ordinal()),
    }
}

pub(super) fn ensure_at(location: Location, name: &str, memory: Borrowed) -> Result<()> {
    let found = device::locate(memory.0)?;
    let apart = || error!(NullPointer, "{name} is in {}, but C is in {}", describe(found), describe(location));
    if found == location { Ok(()) } else { Err(apart()) }
}

/// The one place where the output and all inputs that are not empty live.
pub(super) fn locate_all(output: &Operand, inputs: &[Operand]) -> Result<Location> {
    let location = device::locate(output.memory.0)?;
    output.check_alignment(location)?;
    for input in inputs.iter().filter(|input| input.bytes > 0) {
        ensure_at(location, input.name, input.memory)?;
        input.check_alignment(location)?;
    }
    Ok(location)
}

/// The address of alpha or beta.
#[derive(Clone, Copy, Debug)]
pub struct Scalar {
    pub name: &'static str,
    pub memory: Borrowed,
}

impl Scalar {
    /// Reads it now, unless the GPU at `location` is to.
    ///
    /// # Safety
    /// It must point at a value of type `ty`.
    pub(super) unsafe fn factor(self, ty: ValueType, context: &Context, location: Location) -> Result<Factor> {
        let Self { name, memory } = self;
        let operand = Operand::of_values(name, memory, 1, ty);
        if context.scalars_on_device {
            ensure_at(location, name, memory)?;
            operand.check_alignment(location)?;
            if location != Location::Host {
                return Ok(Factor::OnDevice(memory));
            }
        }
        let readable = device::host_can_read(memory.0)?;
        ensure!(readable, NullPointer, "{name} is in GPU memory, but the handle's pointer mode is host");
        // SAFETY: the caller's promise, and the host can read it.
        Ok(Factor::Known(decode(ty, unsafe { std::slice::from_raw_parts(memory.0.cast(), ty.size()) })))
    }
}

/// The value of type `ty` that `bytes` starts with.
pub(super) fn decode(ty: ValueType, bytes: &[u8]) -> Complex64 {
    let part = |at: usize| match ty.double {
        true => bytemuck::pod_read_unaligned::<f64>(&bytes[8 * at..][..8]),
        false => bytemuck::pod_read_unaligned::<f32>(&bytes[4 * at..][..4]).into(),
    };
    Complex64::new(part(0), if ty.complex { part(1) } else { 0.0 })
}
