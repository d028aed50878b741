//! The specification's `GrB_Matrix_import` and `GrB_Matrix_export`, which copy.

use std::ffi::{c_int, c_void};

use super::{alignment_of, wrap};
use crate::abi::graphblas::constants::{GrB_COO_FORMAT, GrB_CSC_FORMAT, GrB_CSR_FORMAT};
use crate::abi::graphblas::handles::{array, create, optional_array_mut, output, required};
use crate::abi::graphblas::operators::GrB_Type;
use crate::abi::graphblas::{GrB_Index, GrB_Matrix};
use crate::algebra::{Type, TypeCode};
use crate::base::{Result, threads};
use crate::cpu::build::Duplicates;
use crate::cpu::{convert, tuples};
use crate::graphblas::build::{build, iso_if_uniform};
use crate::graphblas::io::arrays::{Incoming, Outline, Part, Tolerance};
use crate::graphblas::io::layout::Widths;
use crate::graphblas::matrix::Matrix;
use crate::graphblas::operand::Operand;
use crate::storage::{Format, IndexSlice, Orientation, Store, Values};
use crate::{ensure, error};

/// The orientation of a compressed format, or `None` for coordinates.
fn orientation_of(format: c_int) -> Result<Option<Orientation>> {
    match format {
        GrB_CSR_FORMAT => Ok(Some(Orientation::ByRow)),
        GrB_CSC_FORMAT => Ok(Some(Orientation::ByCol)),
        GrB_COO_FORMAT => Ok(None),
        _ => Err(error!(InvalidValue, "format {format} is unknown")),
    }
}

fn require_code(ty: Type, code: TypeCode) -> Result<()> {
    ensure!(ty.code() == code, DomainMismatch, "this call is not for values of type {ty}");
    Ok(())
}

unsafe fn import(matrix: &Matrix, arrays: [*const u8; 3], lens: [u64; 3], format: c_int) -> Result<()> {
    let ([first, second, values], ty) = (arrays, matrix.ty());
    ensure!(arrays.iter().all(|array| !array.is_null()), NullPointer, "Ap, Ai or Ax is NULL");
    let Some(orientation) = orientation_of(format)? else {
        ensure!(lens == [lens[0]; 3], InvalidValue, "the three arrays must be equally long, not {lens:?}");
        // SAFETY: passed on to the caller.
        return unsafe {
            let list = |data: *const u8, name| array(data.cast(), lens[0], name).map(IndexSlice::Wide);
            let bytes = array(values, lens[0].saturating_mul(ty.size() as u64), "Ax")?;
            build(
                matrix,
                list(first, "Ap")?,
                Some(list(second, "Ai")?),
                Values { ty, bytes, iso: false },
                Duplicates::Refuse,
            )
        };
    };
    let shape = orientation.order(matrix.shape());
    let outline = Outline { ty, shape, format: Format::Sparse, lines: 0, nvals: 0, iso: false, widths: Widths::WIDE };
    let mut incoming = Incoming::new(outline);
    for (part, (data, len)) in
        [Part::Offsets, Part::Indices, Part::Values].into_iter().zip(arrays.into_iter().zip(lens))
    {
        let bytes = len.saturating_mul(outline.element_size(part) as u64);
        let alignment = if part == Part::Values { alignment_of(ty) } else { align_of::<GrB_Index>() };
        // SAFETY: the array is only borrowed, and only read.
        incoming.put(part, unsafe { wrap(data.cast_mut(), bytes, alignment, None, part.name()) }?, bytes);
    }
    incoming.outline.nvals = incoming.last_offset()?;
    let store = iso_if_uniform(incoming.into_store(Tolerance::ALL)?)?;
    let store = Widths::narrowest(&store).given_to(&store)?;
    let mut state = matrix.lock();
    state.set_contents(Operand::new(Store::empty(ty, shape)?, orientation));
    state.set_store(store.into())
}

/// The lengths of the three arrays.
fn export_lens(contents: &Operand, orientation: Option<Orientation>) -> [u64; 3] {
    let nvals = contents.store.nvals.min(i64::MAX as u64);
    [orientation.map_or(nvals, |orientation| orientation.order(contents.shape()).0 + 1), nvals, nvals]
}

unsafe fn export(matrix: &Matrix, arrays: [*mut u8; 3], rooms: [*mut GrB_Index; 3], format: c_int) -> Result<()> {
    ensure!(arrays.iter().all(|array| !array.is_null()), NullPointer, "Ap, Ai or Ax is NULL");
    ensure!(rooms.iter().all(|room| !room.is_null()), NullPointer, "Ap_len, Ai_len or Ax_len is NULL");
    let (contents, orientation) = (matrix.snapshot()?, orientation_of(format)?);
    let (lens, ty) = (export_lens(&contents, orientation), contents.ty());
    // SAFETY: the caller gives arrays of the lengths that it states.
    unsafe {
        let given = rooms.map(|room| *room);
        let fits = given.iter().zip(&lens).all(|(room, len)| room >= len);
        ensure!(fits, InsufficientSpace, "the arrays need lengths of {lens:?}, and have {given:?}");
        let first = optional_array_mut(arrays[0].cast::<u64>(), lens[0], "Ap")?;
        let second = optional_array_mut(arrays[1].cast::<u64>(), lens[1], "Ai")?;
        let values = optional_array_mut(arrays[2], lens[2].saturating_mul(ty.size() as u64), "Ax")?;
        let values = values.map(|bytes| (bytes, ty));
        if let Some(orientation) = orientation {
            let store = convert::to_format(&*contents.oriented(orientation)?, Format::Sparse)?;
            let view = store.view()?;
            tuples::extract(&view, None, second, values)?;
            threads::for_each_chunk(first.unwrap_or_default(), |first, chunk| {
                chunk.iter_mut().zip(first..).for_each(|(offset, line)| *offset = view.start(line) as u64);
            });
        } else {
            let (majors, minors) = contents.orientation.order((first, second));
            tuples::extract(&contents.store.view()?, majors, minors, values)?;
        }
        rooms.into_iter().zip(lens).for_each(|(room, len)| *room = len);
    }
    Ok(())
}

macro_rules! typed_calls {
    ($prefix:ident, $suffix:ident, $c_type:ty) => {
        typed_calls!($prefix, $suffix, $c_type, Type::$suffix.code());
    };
    ($prefix:ident, $suffix:ident, $c_type:ty, $code:expr) => {
        pastey::paste! {exports!(
            fn [<$prefix _Matrix_import_ $suffix>](
                A: *mut GrB_Matrix, ty: GrB_Type, nrows: GrB_Index, ncols: GrB_Index, Ap: *const GrB_Index,
                Ai: *const GrB_Index, Ax: *const $c_type, Ap_len: GrB_Index, Ai_len: GrB_Index, Ax_len: GrB_Index,
                format: c_int,
            ) {
                create(A, "A", || {
                    let matrix = Matrix::new(required(ty, "the type")?, (nrows, ncols))?;
                    require_code(matrix.ty(), $code)?;
                    import(&matrix, [Ap.cast(), Ai.cast(), Ax.cast()], [Ap_len, Ai_len, Ax_len], format)?;
                    Ok(matrix)
                })
            }

            fn [<$prefix _Matrix_export_ $suffix>](
                Ap: *mut GrB_Index, Ai: *mut GrB_Index, Ax: *mut $c_type, Ap_len: *mut GrB_Index,
                Ai_len: *mut GrB_Index, Ax_len: *mut GrB_Index, format: c_int, A: GrB_Matrix,
            ) {
                let matrix = required(A, "A")?;
                require_code(matrix.ty(), $code)?;
                export(matrix, [Ap.cast(), Ai.cast(), Ax.cast()], [Ap_len, Ai_len, Ax_len], format)
            }
        );}
    };
}
for_each_type!(typed_calls);
typed_calls!(GrB, UDT, c_void, TypeCode::User);

exports!(
    fn GrB_Matrix_exportSize(
        Ap_len: *mut GrB_Index,
        Ai_len: *mut GrB_Index,
        Ax_len: *mut GrB_Index,
        format: c_int,
        A: GrB_Matrix,
    ) {
        let lens = export_lens(&required(A, "A")?.snapshot()?, orientation_of(format)?);
        [*output(Ap_len, "Ap_len")?, *output(Ai_len, "Ai_len")?, *output(Ax_len, "Ax_len")?] = lens;
        Ok(())
    }

    fn GrB_Matrix_exportHint(format: *mut c_int, A: GrB_Matrix) {
        let mut state = required(A, "A")?.lock();
        *output(format, "format")? = match state.settled()?.store.format() {
            Format::Hypersparse => GrB_COO_FORMAT,
            _ => state.orientation().order((GrB_CSR_FORMAT, GrB_CSC_FORMAT)).0,
        };
        Ok(())
    }
);
