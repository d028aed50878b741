//! User-defined operators for the compile matrix, written as users write them.

use std::ffi::{CString, c_void};
use std::sync::Arc;

use crate::algebra::c_source::{CFunction, CSource};
use crate::algebra::{BinaryOp, IndexBinaryOp, Monoid, Semiring, Type, Value};
use crate::base::Result;

const ADD: &str = r"
#include <math.h>
#define THREADS 2
static inline float larger(float x, float y) { return isnan(x) || y > x ? y : x; }
void add(Row *restrict z, const Row *x, const Row *y) {
    Row sum;
    for (register size_t k = 0; k < sizeof sum / sizeof(float); k++) sum.at[k] = larger(x->at[k], y->at[k]);
    memcpy(z, &sum, sizeof sum * THREADS / 2);
};";

const MULTIPLY: &str = r"
void multiply(Row *z, const Row *x, GrB_Index ix, GrB_Index jx, const void *y, GrB_Index iy, GrB_Index jy,
              const int64_t *theta) {
    static const double scales[2] = {M_PI, DBL_EPSILON};
    const float *right = (const float *) y;
    const _Bool is_far = llabs((int64_t) (ix - jy)) > *theta || jx + iy == UINT64_MAX;
    *z = *x;
    z->at[0] = is_far ? -INFINITY : fminf(sqrt(right[0]), FLT_MAX) * scales[jx % 2] + cabs(GxB_CMPLX(1, pow(2, jy)));
}";

/// Samples are compiled and never applied.
extern "C" fn no_add(_: *mut c_void, _: *const c_void, _: *const c_void) {}
extern "C" fn no_multiply(
    _: *mut c_void,
    _: *const c_void,
    _: u64,
    _: u64,
    _: *const c_void,
    _: u64,
    _: u64,
    _: *const c_void,
) {
}

fn source(name: &str, definition: &str) -> Arc<CSource> {
    let [name, definition] = [name, definition].map(|text| CString::new(text).ok());
    Arc::new(CSource::new(name.as_deref(), definition.as_deref()))
}

/// On a struct of this many floats.
pub fn user_semiring(floats: usize) -> Result<Semiring> {
    let ty = Type::user(floats * size_of::<f32>());
    let rows = vec![(ty, Some(source("Row", &format!("typedef struct {{ float at[{floats}]; }} Row;")))); 3];
    let add = CFunction::new(source("add", ADD), rows.clone());
    let multiply = CFunction::new(source("multiply", MULTIPLY), [rows, vec![(Type::INT64, None)]].concat());
    // SAFETY: the functions touch nothing.
    let (add, multiply) = unsafe {
        (
            BinaryOp::user(no_add, Some(add), ty, ty, ty),
            IndexBinaryOp::user(no_multiply, Some(multiply), ty, ty, ty, Type::INT64),
        )
    };
    let all = |x: f32| Value::from_bytes(ty, bytemuck::cast_slice(&vec![x; floats]));
    Semiring::new(
        Monoid::new(&add, all(f32::NEG_INFINITY), Some(all(f32::INFINITY)))?,
        &multiply.bind(&Value::of(3_i64))?,
    )
}
