//! Making, copying, asking about and freeing matrices, vectors and scalars.

use std::ffi::{c_char, c_int};

use super::GrB_Index;
use super::handles::{create, destroy, optional, output, required};
use super::operators::GrB_Type;
use crate::graphblas::matrix::Matrix;

pub struct GB_Matrix_opaque(());
pub struct GB_Vector_opaque(());
pub struct GB_Scalar_opaque(());
pub type GrB_Matrix = *mut GB_Matrix_opaque;
pub type GrB_Vector = *mut GB_Vector_opaque;
pub type GrB_Scalar = *mut GB_Scalar_opaque;
handles!(GB_Matrix_opaque => Matrix, GB_Vector_opaque => Matrix, GB_Scalar_opaque => Matrix);

exports!(
    fn GrB_Matrix_new(A: *mut GrB_Matrix, ty: GrB_Type, nrows: GrB_Index, ncols: GrB_Index) {
        create(A, "A", || Matrix::new(required(ty, "the type")?, (nrows, ncols)))
    }

    fn GrB_Vector_new(v: *mut GrB_Vector, ty: GrB_Type, n: GrB_Index) {
        create(v, "v", || Matrix::new(required(ty, "the type")?, (n, 1)))
    }

    fn GrB_Matrix_nrows(nrows: *mut GrB_Index, A: GrB_Matrix) {
        *output(nrows, "nrows")? = required(A, "A")?.shape().0;
        Ok(())
    }

    fn GrB_Matrix_ncols(ncols: *mut GrB_Index, A: GrB_Matrix) {
        *output(ncols, "ncols")? = required(A, "A")?.shape().1;
        Ok(())
    }

    fn GrB_Vector_size(n: *mut GrB_Index, v: GrB_Vector) {
        *output(n, "n")? = required(v, "v")?.shape().0;
        Ok(())
    }
);

macro_rules! common_calls {
    ($prefix:ident, $kind:ident) => {
        pastey::paste! {exports!(
            fn [<$prefix _ $kind _dup>](copy: *mut [<GrB_ $kind>], object: [<GrB_ $kind>]) {
                create(copy, "the copy", || required(object, "the input")?.duplicate())
            }

            #[reports_to(object)]
            fn [<$prefix _ $kind _clear>](object: [<GrB_ $kind>]) {
                required(object, "the object")?.lock().clear()
            }

            fn [<$prefix _ $kind _nvals>](nvals: *mut GrB_Index, object: [<GrB_ $kind>]) {
                // An iso full matrix may have more entries than can be counted.
                *output(nvals, "nvals")? = required(object, "the object")?.lock().nvals()?.min(i64::MAX as u64);
                Ok(())
            }

            fn [<$prefix _ $kind _error>](message: *mut *const c_char, object: [<GrB_ $kind>]) {
                let object = optional(object, "the object")?;
                *output(message, "the message")? = object.map_or(c"".as_ptr(), |object| object.header.error());
                Ok(())
            }

            #[any_time(true)]
            fn [<$prefix _ $kind _free>](object: *mut [<GrB_ $kind>]) {
                destroy(object)
            }
        );}
    };
}
common_calls!(GrB, Matrix);
common_calls!(GrB, Vector);
common_calls!(GrB, Scalar);
common_calls!(GxB, Scalar);

macro_rules! wait {
    ($kind:ident) => {
        pastey::paste! {exports!(
            /// Finishes deferred work on the host and on the GPU, in either mode, and reports its errors.
            #[reports_to(object)]
            fn [<GrB_ $kind _wait>](object: [<GrB_ $kind>], _mode: c_int) {
                required(object, "the object")?.wait()
            }
        );}
    };
}
wait!(Matrix);
wait!(Vector);
wait!(Scalar);

exports!(
    fn GrB_Scalar_new(s: *mut GrB_Scalar, ty: GrB_Type) {
        create(s, "s", || Matrix::new(required(ty, "the type")?, (1, 1)))
    }

    fn GxB_Scalar_new(s: *mut GrB_Scalar, ty: GrB_Type) {
        create(s, "s", || Matrix::new(required(ty, "the type")?, (1, 1)))
    }

    fn GxB_Scalar_wait(s: *mut GrB_Scalar) {
        required(*output(s, "s")?, "s")?.wait()
    }
);
