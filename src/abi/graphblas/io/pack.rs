//! `pack` and `unpack`, and `import` and `export` of the same arrays: calls that move arrays without copying them.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::{alignment_of, wrap};
use crate::abi::graphblas::arguments::options;
use crate::abi::graphblas::constants::GxB_SECURE_IMPORT;
use crate::abi::graphblas::handles::{create, destroy, handle_of, output, required};
use crate::abi::graphblas::operators::GrB_Type;
use crate::abi::graphblas::{GrB_Descriptor, GrB_Index, GrB_Matrix, GrB_Vector};
use crate::base::Result;
use crate::ensure;
use crate::graphblas::io::arena;
use crate::graphblas::io::arrays::{Incoming, Outline, Part, Request, Tolerance, buffer_of};
use crate::graphblas::io::layout::Widths;
use crate::graphblas::matrix::Matrix;
use crate::graphblas::operand::Operand;
use crate::storage::{Buffer, Format, Orientation};

/// The caller's pointer to an array, with its size or its variable for that.
type Slot<Size> = (Part, *mut *mut u8, Size);

/// What a call says about arrays that come in. `count` is `nvec` if hypersparse, and `nvals` otherwise.
struct Offer<'a> {
    arrays: &'a [Slot<u64>],
    iso: bool,
    count: Option<u64>,
    jumbled: Option<bool>,
    desc: GrB_Descriptor,
}

/// Takes over the arrays and nulls the caller's pointers, or fails and changes nothing.
unsafe fn pack(matrix: &Matrix, orientation: Orientation, format: Format, offer: Offer) -> Result<()> {
    // SAFETY: passed on to the caller.
    let is_secure = unsafe { options(offer.desc) }?.import == GxB_SECURE_IMPORT;
    let heap = arena::allocator(arena::for_data(None)?)?;
    let mut state = matrix.lock();
    state.require_writable()?;
    let (ty, shape, count) = (state.ty(), orientation.order(state.shape()), offer.count.unwrap_or(0));
    let outline = Outline { ty, shape, format, lines: count, nvals: count, iso: offer.iso, widths: Widths::WIDE };

    // The arrays are only borrowed until nothing can fail.
    let (mut incoming, mut borrowed) = (Incoming::new(outline), Vec::new());
    for &(part, slot, bytes) in offer.arrays {
        let alignment = if part == Part::Values { alignment_of(ty) } else { outline.element_size(part) };
        // SAFETY: passed on to the caller.
        let data = unsafe { slot.as_ref() }.map_or(null_mut(), |data| *data);
        // SAFETY: passed on to the caller.
        let buffer = unsafe { wrap(data, bytes, alignment, None, part.name()) }?;
        incoming.put(part, buffer.clone(), bytes);
        borrowed.extend((!data.is_null()).then_some((buffer, slot, bytes)));
    }
    if format == Format::Sparse && offer.count.is_some() {
        // A vector comes with its number of entries in place of offsets.
        incoming.put(Part::Offsets, Buffer::copy_of(bytemuck::bytes_of(&[0, count]))?, 16);
    } else if Part::Offsets.belongs_to(format) {
        incoming.outline.nvals = incoming.last_offset()?;
    }
    let tolerance = Tolerance { unsorted: !is_secure || offer.jumbled == Some(true), miscounted: !is_secure };
    let mut store = incoming.into_store(tolerance)?;

    for (borrowed, slot, bytes) in borrowed {
        // SAFETY: the caller gives up an array from this allocator, which passed the same checks above.
        let owned = unsafe { wrap(slot.replace(null_mut()), bytes, 1, Some(heap), "an array") }?;
        store.buffers_mut().filter(|buffer| buffer.is_same_as(&borrowed)).for_each(|buffer| *buffer = owned.clone());
    }
    store.ignore_spare_room();
    state.set_contents(Operand::new(store, orientation));
    Ok(())
}

/// Where a call wants the arrays that go out. A null `iso` asks for one value an entry.
struct Demand<'a> {
    arrays: &'a [Slot<*mut u64>],
    iso: *mut bool,
    count: Option<*mut u64>,
    jumbled: Option<*mut bool>,
    desc: GrB_Descriptor,
}

unsafe fn unpack(matrix: &Matrix, orientation: Orientation, format: Format, demand: Demand) -> Result<()> {
    // SAFETY: passed on to the caller.
    unsafe {
        options(demand.desc)?;
        for (part, slot, bytes) in demand.arrays {
            ensure!(!slot.is_null() && !bytes.is_null(), NullPointer, "the variable for {} is NULL", part.name());
        }
        let count = demand.count.map(|count| output(count, "the variable for the count")).transpose()?;
        let heap = arena::allocator(arena::for_data(None)?)?;
        let store = matrix.lock().unpack(Request { orientation, format, accepts_iso: !demand.iso.is_null(), heap })?;

        if let Some(count) = count {
            *count = if format == Format::Hypersparse { store.lines() as u64 } else { store.nvals };
        }
        for (flag, value) in [(demand.iso, store.iso), (demand.jumbled.unwrap_or(null_mut()), false)] {
            if !flag.is_null() {
                *flag = value;
            }
        }
        let buffers = demand.arrays.iter().filter_map(|slot| Some((slot, buffer_of(&store, slot.0)?.clone())));
        let buffers: Vec<_> = buffers.collect();
        drop(store);
        for (&(_, slot, bytes), buffer) in buffers {
            let host = buffer.into_host()?;
            (*bytes, *slot) = (host.bytes() as u64, host.into_raw().as_ptr());
        }
    }
    Ok(())
}

/// Exports the four calls of one layout. Each takes its arrays, then their sizes, then `iso`, a count and `jumbled`.
macro_rules! layout_calls {
    (
        $kind:ident($($dimension:ident),*) $name:ident: $orientation:ident $format:ident,
        [$($part:ident $array:ident: $element:ty),*] $(, count $count:ident)? $(, order $jumbled:ident)?
    ) => {pastey::paste! {exports!(
        #[reports_to(A)]
        fn [<GxB_ $kind _pack_ $name>](
            A: [<GrB_ $kind>], $($array: *mut *mut $element,)* $([<$array _size>]: GrB_Index,)* iso: bool,
            $($count: GrB_Index,)? $($jumbled: bool,)? desc: GrB_Descriptor,
        ) {
            let arrays = &[$((Part::$part, $array.cast(), [<$array _size>])),*];
            let (count, jumbled) = (None$(.or(Some($count)))?, None$(.or(Some($jumbled)))?);
            let offer = Offer { arrays, iso, count, jumbled, desc };
            pack(required(A, "A")?, Orientation::$orientation, Format::$format, offer)
        }

        #[reports_to(A)]
        fn [<GxB_ $kind _unpack_ $name>](
            A: [<GrB_ $kind>], $($array: *mut *mut $element,)* $([<$array _size>]: *mut GrB_Index,)* iso: *mut bool,
            $($count: *mut GrB_Index,)? $($jumbled: *mut bool,)? desc: GrB_Descriptor,
        ) {
            let arrays = &[$((Part::$part, $array.cast(), [<$array _size>])),*];
            let (count, jumbled) = (None$(.or(Some($count)))?, None$(.or(Some($jumbled)))?);
            let demand = Demand { arrays, iso, count, jumbled, desc };
            unpack(required(A, "A")?, Orientation::$orientation, Format::$format, demand)
        }

        fn [<GxB_ $kind _import_ $name>](
            A: *mut [<GrB_ $kind>], ty: GrB_Type, $($dimension: GrB_Index,)* $($array: *mut *mut $element,)*
            $([<$array _size>]: GrB_Index,)* iso: bool, $($count: GrB_Index,)? $($jumbled: bool,)?
            desc: GrB_Descriptor,
        ) {
            let arrays = &[$((Part::$part, $array.cast(), [<$array _size>])),*];
            let (count, jumbled) = (None$(.or(Some($count)))?, None$(.or(Some($jumbled)))?);
            create(A, "A", || {
                let matrix = new_matrix(ty, &[$($dimension),*])?;
                let offer = Offer { arrays, iso, count, jumbled, desc };
                pack(&matrix, Orientation::$orientation, Format::$format, offer).map(|()| matrix)
            })
        }

        fn [<GxB_ $kind _export_ $name>](
            A: *mut [<GrB_ $kind>], ty: *mut GrB_Type, $($dimension: *mut GrB_Index,)*
            $($array: *mut *mut $element,)* $([<$array _size>]: *mut GrB_Index,)* iso: *mut bool,
            $($count: *mut GrB_Index,)? $($jumbled: *mut bool,)? desc: GrB_Descriptor,
        ) {
            let arrays = &[$((Part::$part, $array.cast(), [<$array _size>])),*];
            let (count, jumbled) = (None$(.or(Some($count)))?, None$(.or(Some($jumbled)))?);
            let matrix = required(*output(A, "A")?, "A")?;
            report_type_and_shape(matrix, ty, &[$($dimension),*])?;
            unpack(matrix, Orientation::$orientation, Format::$format, Demand { arrays, iso, count, jumbled, desc })?;
            destroy(A)
        }
    );}};
}

/// A vector has one dimension.
unsafe fn new_matrix(ty: GrB_Type, dimensions: &[GrB_Index]) -> Result<Matrix> {
    // SAFETY: passed on to the caller.
    Matrix::new(unsafe { required(ty, "the type") }?, (dimensions[0], dimensions.get(1).copied().unwrap_or(1)))
}

unsafe fn report_type_and_shape(matrix: &Matrix, ty: *mut GrB_Type, dimensions: &[*mut GrB_Index]) -> Result<()> {
    let state = matrix.lock();
    // SAFETY: passed on to the caller.
    unsafe {
        *output(ty, "type")? = handle_of(state.type_object);
        for (&variable, dimension) in dimensions.iter().zip(<[u64; 2]>::from(state.shape())) {
            *output(variable, "the variable for a dimension")? = dimension;
        }
    }
    Ok(())
}

macro_rules! matrix_layouts {
    ($orientation:ident, $letter:ident, $minors:ident) => {
        pastey::paste! {
            layout_calls!(Matrix(nrows, ncols) [<CS $letter>]: $orientation Sparse,
                [Offsets Ap: GrB_Index, Indices $minors: GrB_Index, Values Ax: c_void], order jumbled);
            layout_calls!(Matrix(nrows, ncols) [<HyperCS $letter>]: $orientation Hypersparse,
                [Offsets Ap: GrB_Index, List Ah: GrB_Index, Indices $minors: GrB_Index, Values Ax: c_void],
                count nvec, order jumbled);
            layout_calls!(Matrix(nrows, ncols) [<Bitmap $letter>]: $orientation Bitmap,
                [Present Ab: i8, Values Ax: c_void], count nvals);
            layout_calls!(Matrix(nrows, ncols) [<Full $letter>]: $orientation Full, [Values Ax: c_void]);
        }
    };
}
matrix_layouts!(ByRow, R, Aj);
matrix_layouts!(ByCol, C, Ai);
layout_calls!(Vector(n) CSC: ByCol Sparse, [Indices vi: GrB_Index, Values vx: c_void], count nvals, order jumbled);
layout_calls!(Vector(n) Bitmap: ByCol Bitmap, [Present vb: i8, Values vx: c_void], count nvals);
layout_calls!(Vector(n) Full: ByCol Full, [Values vx: c_void]);

exports!(
    /// Gives NULL, as a matrix that has no hyper-hash does: Lacuna searches the hyperlist itself.
    #[reports_to(A)]
    fn GxB_unpack_HyperHash(A: GrB_Matrix, Y: *mut GrB_Matrix, _desc: GrB_Descriptor) {
        required(A, "A")?.lock().require_writable()?;
        *output(Y, "Y")? = null_mut();
        Ok(())
    }

    /// A hypersparse matrix takes `Y` over, and frees it. Any other leaves it with the caller.
    #[reports_to(A)]
    fn GxB_pack_HyperHash(A: GrB_Matrix, Y: *mut GrB_Matrix, _desc: GrB_Descriptor) {
        let matrix = required(A, "A")?;
        ensure!(*output(Y, "Y")? != A, InvalidObject, "a matrix cannot be its own hyper-hash");
        let mut state = matrix.lock();
        state.require_writable()?;
        if state.settled()?.store.format() == Format::Hypersparse { destroy(Y) } else { Ok(()) }
    }
);
