//! The descriptor of a sparse matrix, which so far is always Blocked-ELL.

use std::ffi::{c_int, c_void};
use std::sync::atomic::AtomicUsize;

use super::objects::{self, Object};
use super::types::{self, *};
use crate::base::Result;
use crate::blas::release::Release;
use crate::storage::bell::{Blocked, Borrowed, Layout, product_of};
use crate::{ensure, error};

pub struct _rocsparse_spmat_descr {
    rows: usize,
    cols: usize,
    block: usize,
    ell_cols: usize,
    batches: usize,
    direction: rocsparse_direction,
    pub(super) layout: lacuna_bell_layout,
    indices: Borrowed,
    values: Borrowed,
    index_type: rocsparse_indextype,
    base: rocsparse_index_base,
    pub(super) data_type: rocsparse_datatype,
    /// By `rocsparse_spmat_attribute`. Each starts as the member of its enumeration that is 0.
    attributes: [c_int; 4],
    /// The largest buffer size reported for it. rocSPARSE needs no buffer, so a caller may pass one unasked.
    pub(super) reported_buffer: AtomicUsize,
}

pub type rocsparse_spmat_descr = *mut _rocsparse_spmat_descr;
pub type rocsparse_const_spmat_descr = *const _rocsparse_spmat_descr;

impl Object for _rocsparse_spmat_descr {
    const MARK: u64 = u64::from_be_bytes(*b"LcnSpars");
}

impl _rocsparse_spmat_descr {
    pub(super) fn new(
        [rows, cols, block, ell_cols]: [i64; 4],
        direction: rocsparse_direction,
        [indices, values]: [*const c_void; 2],
        index_type: rocsparse_indextype,
        base: rocsparse_index_base,
        data_type: rocsparse_datatype,
    ) -> Result<Self> {
        let (rows, cols) = (size(rows, "rows")?, size(cols, "cols")?);
        check_rocsparse_direction(direction, "ell_block_dir")?;
        let (block, ell_cols) = (size(block, "ell_block_dim")?, size(ell_cols, "ell_cols")?);
        ensure!(block > 0, InvalidSize, "ell_block_dim is 0");
        ensure!(ell_cols <= cols.next_multiple_of(block), InvalidSize, "ell_cols is {ell_cols}, but cols only {cols}");
        let mut matrix = Self {
            rows,
            cols,
            block,
            ell_cols,
            batches: 1,
            direction,
            layout: lacuna_bell_layout_default,
            indices: Borrowed::new(indices),
            values: Borrowed::new(values),
            index_type,
            base,
            data_type,
            attributes: [0; 4],
            reported_buffer: AtomicUsize::new(0),
        };
        matrix.set_arrays(indices, values)?;
        check_rocsparse_indextype(index_type, "idx_type")?;
        check_rocsparse_index_base(base, "idx_base")?;
        check_rocsparse_datatype(data_type, "data_type")?;
        Ok(matrix)
    }

    fn set_arrays(&mut self, indices: *const c_void, values: *const c_void) -> Result<()> {
        ensure!(!indices.is_null() || self.stored() == 0, NullPointer, "ell_col_ind is null");
        ensure!(!values.is_null() || self.stored() == 0, NullPointer, "ell_val is null");
        (self.indices, self.values) = (Borrowed::new(indices), Borrowed::new(values));
        Ok(())
    }

    /// The places for values in one batch, padding included.
    fn stored(&self) -> i64 {
        product_of([self.rows, self.ell_cols]).try_into().unwrap_or(i64::MAX)
    }

    fn layout_in_force(&self) -> Result<lacuna_bell_layout> {
        Ok(match self.layout {
            lacuna_bell_layout_default if Release::current()? == Release::Rocsparse5 => lacuna_bell_layout_by_rows,
            lacuna_bell_layout_default => lacuna_bell_layout_by_slots,
            chosen => chosen,
        })
    }

    pub(super) fn view(&self) -> Result<Blocked> {
        let Self { rows, cols, block, ell_cols, batches, indices, values, .. } = *self;
        let general = self.attributes[rocsparse_spmat_matrix_type as usize] == rocsparse_matrix_type_general;
        ensure!(general, NotImplemented, "the matrix type of A must be general");
        ensure!(self.index_type != rocsparse_indextype_u16, NotImplemented, "indices must have 32 or 64 bits");
        ensure!(ell_cols.is_multiple_of(block), InvalidSize, "ell_cols is {ell_cols}, not whole blocks of {block}");
        let layout = match self.layout_in_force()? {
            lacuna_bell_layout_by_rows => Layout::ByRows,
            _ => Layout::BySlots(order_of(self.direction)),
        };
        let (slots, wide_indices, base) =
            (ell_cols / block, self.index_type == rocsparse_indextype_i64, self.base as u8);
        Ok(Blocked { rows, cols, block, slots, batches, layout, wide_indices, base, indices, values })
    }
}

/// The place of an attribute, given the buffer that holds its value.
fn attribute_number(attribute: rocsparse_spmat_attribute, data: *const c_void, data_size: usize) -> Result<usize> {
    check_rocsparse_spmat_attribute(attribute, "attribute")?;
    ensure!(!data.is_null(), NullPointer, "data is null");
    ensure!(data_size == size_of::<c_int>(), InvalidSize, "data_size is {data_size}, not that of an enumeration");
    Ok(attribute as usize)
}

/// The calls that exist for both `rocsparse_spmat_descr` and `rocsparse_const_spmat_descr`.
macro_rules! calls_of_constness {
    ($descr:ty, $array:ty, $create:ident, $get:ident, $get_values:ident) => {
        calls! {
            fn $create(
                descr: *mut $descr,
                rows: i64,
                cols: i64,
                ell_block_dir: rocsparse_direction,
                ell_block_dim: i64,
                ell_cols: i64,
                ell_col_ind: $array,
                ell_val: $array,
                idx_type: rocsparse_indextype,
                idx_base: rocsparse_index_base,
                data_type: rocsparse_datatype,
            ) {
                let (sizes, arrays) = ([rows, cols, ell_block_dim, ell_cols], [ell_col_ind as _, ell_val as _]);
                let created = _rocsparse_spmat_descr::new(sizes, ell_block_dir, arrays, idx_type, idx_base, data_type);
                objects::create(descr.cast(), "descr", created)
            }

            fn $get(
                descr: $descr,
                rows: *mut i64,
                cols: *mut i64,
                ell_block_dir: *mut rocsparse_direction,
                ell_block_dim: *mut i64,
                ell_cols: *mut i64,
                ell_col_ind: *mut $array,
                ell_val: *mut $array,
                idx_type: *mut rocsparse_indextype,
                idx_base: *mut rocsparse_index_base,
                data_type: *mut rocsparse_datatype,
            ) {
                let matrix = objects::get(descr, "descr")?;
                give!(
                    rows = matrix.rows as i64,
                    cols = matrix.cols as i64,
                    ell_block_dir = matrix.direction,
                    ell_block_dim = matrix.block as i64,
                    ell_cols = matrix.ell_cols as i64,
                    ell_col_ind = matrix.indices.0,
                    ell_val = matrix.values.0,
                    idx_type = matrix.index_type,
                    idx_base = matrix.base,
                    data_type = matrix.data_type,
                )
            }

            fn $get_values(descr: $descr, values: *mut $array) {
                let matrix = objects::get(descr, "descr")?;
                give!(values = matrix.values.0)
            }
        }
    };
}

calls_of_constness!(
    rocsparse_spmat_descr,
    *mut c_void,
    rocsparse_create_bell_descr,
    rocsparse_bell_get,
    rocsparse_spmat_get_values
);
calls_of_constness!(
    rocsparse_const_spmat_descr,
    *const c_void,
    rocsparse_create_const_bell_descr,
    rocsparse_const_bell_get,
    rocsparse_const_spmat_get_values
);

calls! {
    fn rocsparse_destroy_spmat_descr(descr: rocsparse_const_spmat_descr) {
        objects::destroy(descr, "descr")
    }

    fn rocsparse_bell_set_pointers(descr: rocsparse_spmat_descr, ell_col_ind: *mut c_void, ell_val: *mut c_void) {
        objects::get_mut(descr, "descr")?.set_arrays(ell_col_ind, ell_val)
    }

    fn rocsparse_spmat_set_values(descr: rocsparse_spmat_descr, values: *mut c_void) {
        let matrix = objects::get_mut(descr, "descr")?;
        ensure!(!values.is_null(), NullPointer, "values is null");
        matrix.values = Borrowed(values);
        Ok(())
    }

    /// `nnz` is `rows * ell_cols`.
    fn rocsparse_spmat_get_size(descr: rocsparse_const_spmat_descr, rows: *mut i64, cols: *mut i64, nnz: *mut i64) {
        let matrix = objects::get(descr, "descr")?;
        give!(rows = matrix.rows as i64, cols = matrix.cols as i64, nnz = matrix.stored())
    }

    fn rocsparse_spmat_get_nnz(descr: rocsparse_const_spmat_descr, nnz: *mut i64) {
        give!(nnz = objects::get(descr, "descr")?.stored())
    }

    /// Always refused: the count of a Blocked-ELL matrix follows from its shape.
    fn rocsparse_spmat_set_nnz(descr: rocsparse_spmat_descr, nnz: i64) {
        objects::get(descr, "descr")?;
        size(nnz, "nnz")?;
        Err(error!(InvalidValue, "the nnz of a Blocked-ELL matrix cannot be set"))
    }

    fn rocsparse_spmat_get_format(descr: rocsparse_const_spmat_descr, format: *mut rocsparse_format) {
        objects::get(descr, "descr")?;
        give!(format = rocsparse_format_bell)
    }

    fn rocsparse_spmat_get_index_base(descr: rocsparse_const_spmat_descr, idx_base: *mut rocsparse_index_base) {
        give!(idx_base = objects::get(descr, "descr")?.base)
    }

    fn rocsparse_spmat_get_strided_batch(descr: rocsparse_const_spmat_descr, batch_count: *mut rocsparse_int) {
        give!(batch_count = objects::get(descr, "descr")?.batches as rocsparse_int)
    }

    /// Each batch has indices and values of its own, which directly follow those of the one before.
    fn rocsparse_spmat_set_strided_batch(descr: rocsparse_spmat_descr, batch_count: rocsparse_int) {
        let matrix = objects::get_mut(descr, "descr")?;
        matrix.batches = types::batch_count(batch_count)?;
        Ok(())
    }

    fn rocsparse_spmat_get_attribute(
        descr: rocsparse_const_spmat_descr,
        attribute: rocsparse_spmat_attribute,
        data: *mut c_void,
        data_size: usize,
    ) {
        let value = objects::get(descr, "descr")?.attributes[attribute_number(attribute, data, data_size)?];
        data.cast::<c_int>().write_unaligned(value);
        Ok(())
    }

    fn rocsparse_spmat_set_attribute(
        descr: rocsparse_spmat_descr,
        attribute: rocsparse_spmat_attribute,
        data: *const c_void,
        data_size: usize,
    ) {
        let (matrix, number) = (objects::get_mut(descr, "descr")?, attribute_number(attribute, data, data_size)?);
        let checks = [
            check_rocsparse_fill_mode,
            check_rocsparse_diag_type,
            check_rocsparse_matrix_type,
            check_rocsparse_storage_mode,
        ];
        matrix.attributes[number] = checks[number](data.cast::<c_int>().read_unaligned(), "data")?;
        Ok(())
    }

    /// Says how this matrix is stored, whichever release Lacuna answers as.
    fn lacuna_bell_set_layout(descr: rocsparse_const_spmat_descr, layout: lacuna_bell_layout) {
        let matrix = objects::get_mut(descr.cast_mut(), "descr")?;
        matrix.layout = check_lacuna_bell_layout(layout, "layout")?;
        Ok(())
    }

    /// The layout in force, which is never `lacuna_bell_layout_default`.
    fn lacuna_bell_get_layout(descr: rocsparse_const_spmat_descr, layout: *mut lacuna_bell_layout) {
        give!(layout = objects::get(descr, "descr")?.layout_in_force()?)
    }
}
