//! Containers, and loading and unloading vectors: calls that move arrays of any width, owned or read-only.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use super::{alignment_of, orientation_code, orientation_from, wrap};
use crate::abi::graphblas::constants::{GrB_DEFAULT, GrB_ROWMAJOR, GxB_FULL, GxB_IS_READONLY, GxB_NARENAS};
use crate::abi::graphblas::handles::{create, destroy, handle_of, optional, output, required};
use crate::abi::graphblas::operators::GrB_Type;
use crate::abi::graphblas::{GrB_Descriptor, GrB_Matrix, GrB_Vector};
use crate::algebra::Type;
use crate::base::Result;
use crate::graphblas::format::format_bit;
use crate::graphblas::io::arena;
use crate::graphblas::io::arrays::{Incoming, Outline, Part, Request, Tolerance, buffer_of};
use crate::graphblas::io::columns::Column;
use crate::graphblas::io::layout::{Widths, format_of_bit};
use crate::graphblas::matrix::{Matrix, require_valid_shape};
use crate::graphblas::operand::Operand;
use crate::graphblas::operators::TypeObject;
use crate::storage::{Buffer, Format, Orientation, Pattern, Store, Width};
use crate::{ensure, error};

/// A matrix taken apart. Each array is a full vector; `Y` is never filled.
#[repr(C)]
pub struct GxB_Container_struct {
    pub nrows: u64,
    pub ncols: u64,
    pub nrows_nonempty: i64,
    pub ncols_nonempty: i64,
    pub nvals: u64,
    pub u64_future: [u64; 11],
    pub format: i32,
    pub orientation: i32,
    pub header_arena: i32,
    pub u32_future: [u32; 13],
    pub p: GrB_Vector,
    pub h: GrB_Vector,
    pub b: GrB_Vector,
    pub i: GrB_Vector,
    pub x: GrB_Vector,
    pub vector_future: [GrB_Vector; 11],
    pub Y: GrB_Matrix,
    pub matrix_future: [GrB_Matrix; 15],
    pub iso: bool,
    pub jumbled: bool,
    pub bool_future: [bool; 30],
    pub void_future: [*mut c_void; 16],
}
pub type GxB_Container = *mut GxB_Container_struct;

const _: () = assert!(size_of::<GxB_Container_struct>() == 608);

/// The type of an array that has these widths.
fn type_of(part: Part, widths: Widths, values: Type) -> Type {
    match (part, widths) {
        (Part::Offsets, Widths { offsets: Width::W32, .. }) => Type::UINT32,
        (Part::Offsets, _) => Type::UINT64,
        (Part::List, Widths { majors: Width::W32, .. }) | (Part::Indices, Widths { minors: Width::W32, .. }) => {
            Type::INT32
        }
        (Part::List | Part::Indices, _) => Type::INT64,
        (Part::Present, _) => Type::INT8,
        (Part::Values, _) => values,
    }
}

impl GxB_Container_struct {
    fn handles(&mut self) -> [&mut GrB_Vector; 5] {
        [&mut self.p, &mut self.h, &mut self.b, &mut self.i, &mut self.x]
    }

    /// The five vectors. Those that the caller has taken away are made anew.
    unsafe fn vectors<'a>(&mut self, data_arena: c_int) -> Result<Vec<&'a Matrix>> {
        const NARROW: Widths = Widths { offsets: Width::W32, majors: Width::W32, minors: Width::W32 };
        let header_arena = self.header_arena;
        let vector = |(part, handle): (Part, &mut GrB_Vector)| {
            let new = || Matrix::new(TypeObject::builtin(type_of(part, NARROW, Type::BOOL).code()), (0, 1));
            // SAFETY: passed on to the caller.
            unsafe {
                if handle.is_null() {
                    create(handle, part.name(), || new()?.in_arenas(header_arena, data_arena))?;
                }
                required(*handle, part.name())
            }
        };
        Part::ALL.into_iter().zip(self.handles()).map(vector).collect()
    }

    fn describe_nothing(&mut self) {
        (self.nrows, self.ncols, self.nvals, self.nrows_nonempty, self.ncols_nonempty) = (0, 0, 0, -1, -1);
        (self.format, self.orientation, self.iso, self.jumbled) = (GxB_FULL, GrB_ROWMAJOR, false, false);
    }
}

impl Drop for GxB_Container_struct {
    fn drop(&mut self) {
        // SAFETY: a container owns the objects in it. Freeing cannot fail.
        unsafe {
            self.handles().into_iter().for_each(|handle| _ = destroy(handle));
            _ = destroy(&mut self.Y);
        }
    }
}

unsafe fn new_container(
    target: *mut GxB_Container,
    header_arena: Option<c_int>,
    data_arena: Option<c_int>,
) -> Result<()> {
    // SAFETY: every field may be zero, and the rest is passed on to the caller.
    unsafe {
        let target = output(target, "the container")?;
        *target = null_mut();
        let mut container = Box::new(std::mem::zeroed::<GxB_Container_struct>());
        container.header_arena = arena::for_header(header_arena)?;
        container.describe_nothing();
        container.vectors(arena::for_data(data_arena)?)?;
        *target = Box::into_raw(container);
    }
    Ok(())
}

/// Leaves the matrix with no rows and no columns, or a vector with no rows.
unsafe fn unload(matrix: &Matrix, is_vector: bool, container: GxB_Container) -> Result<()> {
    // SAFETY: passed on to the caller.
    let container = unsafe { output(container, "the container") }?;
    let data_arena = matrix.lock().hints.data_arena;
    // SAFETY: passed on to the caller.
    let vectors = unsafe { container.vectors(data_arena) }?;
    let contents = matrix.lock().as_shown()?;
    let (store, outline) = (&contents.store, Outline::of(&contents.store));
    let nothing = Store::new(store.ty, (is_vector.into(), 0), 0, Pattern::Full, Buffer::zeros()?, false);
    matrix.lock().set_contents(Operand::new(nothing, contents.orientation));

    container.describe_nothing();
    (container.nrows, container.ncols) = contents.shape();
    (container.nvals, container.iso) = (store.nvals.min(i64::MAX as u64), store.iso);
    (container.format, container.orientation) =
        (format_bit(store.format()).into(), orientation_code(contents.orientation));
    for (part, vector) in Part::ALL.into_iter().zip(vectors) {
        if let Some(buffer) = buffer_of(store, part).cloned() {
            let (ty, len) = (type_of(part, outline.widths, store.ty), outline.len(part));
            vector.lock().become_column(Column { ty, len, buffer })?;
        }
    }
    // SAFETY: passed on to the caller.
    unsafe { destroy(&mut container.Y) }
}

/// Empties the container, or fails and changes nothing.
unsafe fn load(matrix: &Matrix, is_vector: bool, container: GxB_Container) -> Result<()> {
    // SAFETY: passed on to the caller.
    let container = unsafe { output(container, "the container") }?;
    let data_arena = matrix.lock().hints.data_arena;
    // SAFETY: passed on to the caller.
    let vectors = unsafe { container.vectors(data_arena) }?;
    let format = format_of_bit(container.format.into());
    let format =
        format.ok_or_else(|| error!(InvalidValue, "the container's format {} is unknown", container.format))?;
    let orientation = orientation_from(container.orientation)?;
    let fits = !is_vector || (container.ncols == 1 && orientation == Orientation::ByCol);
    ensure!(fits, InvalidObject, "a vector has one column, and is held by column");

    let column = |part: Part| match part.belongs_to(format) {
        true => Column::of_full(&vectors[part as usize].snapshot()?),
        false => Column::empty(type_of(part, Widths::WIDE, Type::BOOL)),
    };
    let columns = Part::ALL.into_iter().map(column).collect::<Result<Vec<_>>>()?;
    let of = |part: Part| &columns[part as usize];
    let width = |part: Part| match of(part) {
        Column { len: 0, .. } => Ok(of(part).width().unwrap_or(Width::W64)),
        column => column.width().ok_or_else(|| error!(InvalidValue, "{} cannot be {}", part.name(), column.ty)),
    };
    ensure!(of(Part::Present).ty == Type::INT8, InvalidValue, "the bitmap must be GrB_INT8");
    let outline = Outline {
        ty: of(Part::Values).ty,
        shape: orientation.order((container.nrows, container.ncols)),
        format,
        lines: of(Part::List).len,
        nvals: container.nvals,
        iso: container.iso,
        widths: Widths { offsets: width(Part::Offsets)?, majors: width(Part::List)?, minors: width(Part::Indices)? },
    };
    let (given, needed) = (of(Part::Offsets).len, outline.len(Part::Offsets));
    ensure!(given == needed, InvalidValue, "there are {given} offsets, and there must be {needed}");
    let mut incoming = Incoming::new(outline);
    for (part, Column { ty, len, buffer }) in Part::ALL.into_iter().zip(columns) {
        incoming.put(part, buffer, len * ty.size() as u64);
    }
    let contents = Operand::new(incoming.into_store(Tolerance::ALL)?, orientation);

    for vector in vectors {
        let mut state = vector.lock();
        Column::empty(state.ty()).and_then(|empty| state.become_column(empty))?;
    }
    matrix.lock().become_matrix(contents)?;
    container.describe_nothing();
    // SAFETY: passed on to the caller.
    unsafe { destroy(&mut container.Y) }
}

/// The array, its size in bytes, and its `handling`.
fn take_array(vector: &Matrix) -> Result<(*mut u8, usize, c_int)> {
    let mut state = vector.lock();
    let (empty, arena) = (Column::empty(state.ty())?, state.hints.data_arena);
    let store = &state.finished()?.store;
    ensure!(store.is_complete(), InvalidObject, "the vector must have all of its entries");
    let array = if store.nvals == 0 && store.values.is_same_as(&empty.buffer) {
        (null_mut(), 0, GrB_DEFAULT + arena)
    } else if store.values.is_borrowed() && (!store.iso || store.nvals == 1) {
        (store.values.host()?.as_ptr().cast_mut(), store.values.bytes(), GxB_IS_READONLY + arena)
    } else {
        if store.is_borrowed() {
            let own = store.with_own_arrays()?;
            state.set_contents(Operand::new(own, Orientation::ByCol));
        }
        let heap = arena::allocator(arena)?;
        let request = Request { orientation: Orientation::ByCol, format: Format::Full, accepts_iso: false, heap };
        let host = state.unpack(request)?.values.into_host()?;
        let bytes = host.bytes();
        (host.into_raw().as_ptr(), bytes, GrB_DEFAULT + arena)
    };
    state.become_column(empty).map(|()| array)
}

exports!(
    fn GxB_Container_new(container: *mut GxB_Container) {
        new_container(container, None, None)
    }

    fn GxB_Container_new_arena(container: *mut GxB_Container, header_arena: c_int, data_arena: c_int) {
        new_container(container, Some(header_arena), Some(data_arena))
    }

    #[any_time(true)]
    fn GxB_Container_free(container: *mut GxB_Container) {
        if container.as_ref().is_some_and(|container| !container.is_null()) {
            drop(Box::from_raw(container.replace(null_mut())));
        }
        Ok(())
    }

    #[reports_to(A)]
    fn GxB_unload_Matrix_into_Container(A: GrB_Matrix, container: GxB_Container, desc: GrB_Descriptor) {
        optional(desc, "the descriptor").and_then(|_| unload(required(A, "A")?, false, container))
    }

    #[reports_to(v)]
    fn GxB_unload_Vector_into_Container(v: GrB_Vector, container: GxB_Container, desc: GrB_Descriptor) {
        optional(desc, "the descriptor").and_then(|_| unload(required(v, "v")?, true, container))
    }

    #[reports_to(A)]
    fn GxB_load_Matrix_from_Container(A: GrB_Matrix, container: GxB_Container, desc: GrB_Descriptor) {
        optional(desc, "the descriptor").and_then(|_| load(required(A, "A")?, false, container))
    }

    #[reports_to(v)]
    fn GxB_load_Vector_from_Container(v: GrB_Vector, container: GxB_Container, desc: GrB_Descriptor) {
        optional(desc, "the descriptor").and_then(|_| load(required(v, "v")?, true, container))
    }

    /// `handling` is `GrB_DEFAULT` to give the array up, or `GxB_IS_READONLY` to lend it, plus the array's arena.
    #[reports_to(v)]
    fn GxB_Vector_load(
        v: GrB_Vector,
        X: *mut *mut c_void,
        ty: GrB_Type,
        n: u64,
        X_size: u64,
        handling: c_int,
        _desc: GrB_Descriptor,
    ) {
        let (vector, ty, array) = (required(v, "v")?, *required(ty, "the type")?.get(), output(X, "X")?);
        ensure!(n == 0 || !array.is_null(), NullPointer, "the array is NULL");
        require_valid_shape((n, 1))?;
        ensure!(X_size / ty.size() as u64 >= n, InvalidValue, "{X_size} bytes cannot hold {n} values of type {ty}");
        let is_lent = (GxB_IS_READONLY..GxB_IS_READONLY + GxB_NARENAS).contains(&handling);
        let heap = arena::allocator(handling - if is_lent { GxB_IS_READONLY } else { GrB_DEFAULT })?;
        let bytes = if array.is_null() { 0 } else { X_size };
        let buffer = wrap(array.cast(), bytes, alignment_of(ty), (!is_lent).then_some(heap), "the array")?;
        if !is_lent {
            *array = null_mut();
        }
        vector.lock().become_column(Column { ty, len: n, buffer })
    }

    /// The vector must have all of its entries, and is left with a length of 0.
    #[reports_to(v)]
    fn GxB_Vector_unload(
        v: GrB_Vector,
        X: *mut *mut c_void,
        ty: *mut GrB_Type,
        n: *mut u64,
        X_size: *mut u64,
        handling: *mut c_int,
        _desc: GrB_Descriptor,
    ) {
        let (vector, X, X_size) = (required(v, "v")?, output(X, "X")?, output(X_size, "X_size")?);
        let (ty, n, handling) = (output(ty, "type")?, output(n, "n")?, output(handling, "handling")?);
        (*X, *X_size, *n) = (null_mut(), 0, 0);
        let len = vector.shape().0;
        let (array, bytes, owner) = take_array(vector)?;
        (*X, *X_size, *n, *handling) = (array.cast(), bytes as u64, len, owner);
        *ty = handle_of(vector.lock().type_object);
        Ok(())
    }
);
