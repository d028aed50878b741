//! The descriptor of a dense matrix.

use std::ffi::c_void;

use super::objects::{self, Object};
use super::types::{self, *};
use crate::base::Result;
use crate::ensure;
use crate::storage::bell::{Borrowed, Dense, Lines, Order, product_of};

pub struct _rocsparse_dnmat_descr {
    /// Its batch stride is the one that was set, also for a single batch.
    dense: Dense,
    pub(super) data_type: rocsparse_datatype,
    order: rocsparse_order,
}

pub type rocsparse_dnmat_descr = *mut _rocsparse_dnmat_descr;
pub type rocsparse_const_dnmat_descr = *const _rocsparse_dnmat_descr;

impl Object for _rocsparse_dnmat_descr {
    const MARK: u64 = u64::from_be_bytes(*b"LcnDense");
}

impl _rocsparse_dnmat_descr {
    pub(super) fn new(
        [rows, cols, ld]: [i64; 3],
        values: *const c_void,
        data_type: rocsparse_datatype,
        order: rocsparse_order,
    ) -> Result<Self> {
        let (rows, cols) = (size(rows, "the number of rows")?, size(cols, "the number of columns")?);
        check_rocsparse_datatype(data_type, "data_type")?;
        let lines = Lines { order: order_of(check_rocsparse_order(order, "order")?), pitch: size(ld, "ld")? };
        let least = if lines.order == Order::ByRows { cols } else { rows }.max(1);
        ensure!(
            lines.pitch >= least,
            InvalidSize,
            "ld is {ld}, but a {rows} by {cols} matrix in this order needs {least}"
        );
        ensure!(!values.is_null() || rows == 0 || cols == 0, NullPointer, "the dense matrix's values are null");
        let dense = Dense { rows, cols, lines, batches: 1, batch_stride: 0, values: Borrowed::new(values) };
        Ok(Self { dense, data_type, order })
    }

    pub(super) fn view(&self) -> Dense {
        Dense { batch_stride: if self.dense.batches > 1 { self.dense.batch_stride } else { 0 }, ..self.dense }
    }
}

/// The calls that exist for both `rocsparse_dnmat_descr` and `rocsparse_const_dnmat_descr`.
macro_rules! calls_of_constness {
    ($descr:ty, $values:ty, $create:ident, $get:ident, $get_values:ident) => {
        calls! {
            fn $create(
                descr: *mut $descr,
                rows: i64,
                cols: i64,
                ld: i64,
                values: $values,
                data_type: rocsparse_datatype,
                order: rocsparse_order,
            ) {
                let created = _rocsparse_dnmat_descr::new([rows, cols, ld], values, data_type, order);
                objects::create(descr.cast(), "descr", created)
            }

            fn $get(
                descr: $descr,
                rows: *mut i64,
                cols: *mut i64,
                ld: *mut i64,
                values: *mut $values,
                data_type: *mut rocsparse_datatype,
                order: *mut rocsparse_order,
            ) {
                let matrix = objects::get(descr, "descr")?;
                give!(
                    rows = matrix.dense.rows as i64,
                    cols = matrix.dense.cols as i64,
                    ld = matrix.dense.lines.pitch as i64,
                    values = matrix.dense.values.0,
                    data_type = matrix.data_type,
                    order = matrix.order,
                )
            }

            fn $get_values(descr: $descr, values: *mut $values) {
                let matrix = objects::get(descr, "descr")?;
                give!(values = matrix.dense.values.0)
            }
        }
    };
}

calls_of_constness!(
    rocsparse_dnmat_descr,
    *mut c_void,
    rocsparse_create_dnmat_descr,
    rocsparse_dnmat_get,
    rocsparse_dnmat_get_values
);
calls_of_constness!(
    rocsparse_const_dnmat_descr,
    *const c_void,
    rocsparse_create_const_dnmat_descr,
    rocsparse_const_dnmat_get,
    rocsparse_const_dnmat_get_values
);

calls! {
    fn rocsparse_destroy_dnmat_descr(descr: rocsparse_const_dnmat_descr) {
        objects::destroy(descr, "descr")
    }

    fn rocsparse_dnmat_set_values(descr: rocsparse_dnmat_descr, values: *mut c_void) {
        let matrix = objects::get_mut(descr, "descr")?;
        ensure!(!values.is_null(), NullPointer, "values is null");
        matrix.dense.values = Borrowed(values);
        Ok(())
    }

    fn rocsparse_dnmat_get_strided_batch(
        descr: rocsparse_const_dnmat_descr,
        batch_count: *mut rocsparse_int,
        batch_stride: *mut i64,
    ) {
        let dense = &objects::get(descr, "descr")?.dense;
        give!(batch_count = dense.batches as rocsparse_int, batch_stride = dense.batch_stride as i64)
    }

    fn rocsparse_dnmat_set_strided_batch(descr: rocsparse_dnmat_descr, batch_count: rocsparse_int, batch_stride: i64) {
        let dense = &mut objects::get_mut(descr, "descr")?.dense;
        let batches = types::batch_count(batch_count)?;
        let lines = if dense.lines.order == Order::ByRows { dense.rows } else { dense.cols };
        let least = if batches > 1 { product_of([lines, dense.lines.pitch]) } else { 0 };
        let apart = usize::try_from(batch_stride).is_ok_and(|stride| stride >= least);
        ensure!(apart, InvalidValue, "batch_stride is {batch_stride}; it must be at least {least}");
        (dense.batches, dense.batch_stride) = (batches, batch_stride as usize);
        Ok(())
    }
}
