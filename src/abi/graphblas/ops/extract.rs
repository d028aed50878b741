//! `extract`

use super::lists::ListArgument;
use crate::abi::graphblas::arguments::{target, vector_target};
use crate::abi::graphblas::handles::required;
use crate::abi::graphblas::operators::GrB_BinaryOp;
use crate::abi::graphblas::{GrB_Descriptor, GrB_Index, GrB_Matrix, GrB_Vector};
use crate::graphblas::ops::extract::{extract, extract_column};
use crate::graphblas::ops::lists::IndexList;

/// Takes the parts of the names, and the parameters that give the rows and the columns.
macro_rules! extract_calls {
    ($prefix:ident, $name:ident, ($($I:ident: $I_type:ty),*), ($($J:ident: $J_type:ty),*)) => {
        pastey::paste! {exports!(
            /// `C<Mask> = accum(C, A(I, J))`
            #[reports_to(C)]
            fn [<$prefix _Matrix_ $name>](
                C: GrB_Matrix, Mask: GrB_Matrix, accum: GrB_BinaryOp, A: GrB_Matrix,
                $($I: $I_type,)* $($J: $J_type,)* desc: GrB_Descriptor,
            ) {
                let (target, a) = (target(C, Mask, accum, desc)?, required(A, "A")?);
                let rows = ($($I,)*).list(target.descriptor.row_list)?;
                extract(&target, a, &rows, &($($J,)*).list(target.descriptor.column_list)?)
            }

            /// `w<mask> = accum(w, u(I))`
            #[reports_to(w)]
            fn [<$prefix _Vector_ $name>](
                w: GrB_Vector, mask: GrB_Vector, accum: GrB_BinaryOp, u: GrB_Vector, $($I: $I_type,)*
                desc: GrB_Descriptor,
            ) {
                let (target, u) = (vector_target(w, mask, accum, desc)?, required(u, "u")?);
                extract(&target, u, &($($I,)*).list(target.descriptor.row_list)?, &IndexList::All)
            }

            /// `w<mask> = accum(w, A(I, j))`
            #[reports_to(w)]
            fn [<$prefix _Col_ $name>](
                w: GrB_Vector, mask: GrB_Vector, accum: GrB_BinaryOp, A: GrB_Matrix, $($I: $I_type,)* j: GrB_Index,
                desc: GrB_Descriptor,
            ) {
                let (target, a) = (target(w, mask, accum, desc)?, required(A, "A")?);
                extract_column(&target, a, &($($I,)*).list(target.descriptor.row_list)?, j)
            }
        );}
    };
}
extract_calls!(GrB, extract, (I: *const GrB_Index, ni: GrB_Index), (J: *const GrB_Index, nj: GrB_Index));
extract_calls!(GxB, extract_Vector, (I: GrB_Vector), (J: GrB_Vector));
