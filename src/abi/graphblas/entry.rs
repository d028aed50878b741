//! The macro that defines GraphBLAS entry points.

use super::GrB_Info;
use crate::abi::boundary::guarded;
use crate::base::Result;
use crate::graphblas::header::Header;
use crate::graphblas::lifecycle;

/// Exports each function with the C ABI and `GrB_Info` as its result.
///
/// A body is an `unsafe` context, and gives a `Result` of `()`, of `bool` (found or `GrB_NO_VALUE`) or of `GrB_Info`.
/// `#[reports_to(C)]` keeps a failure's message in the object `C`, for `GrB_error`. `#[any_time(true)]` lets a
/// call run before `GrB_init` and after `GrB_finalize`.
macro_rules! exports {
    ($(
        $(#[doc = $doc:literal])*
        $(#[any_time($any_time:literal)])?
        $(#[reports_to($output:ident)])?
        fn $name:ident($($parameter:ident: $type:ty),* $(,)?) $body:block
    )*) => {$(
        $(#[doc = $doc])*
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name($($parameter: $type),*) -> $crate::abi::graphblas::GrB_Info {
            // SAFETY: the C caller vouches for its handles and pointers.
            #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
            unsafe {
                let output = None$(.or($crate::abi::graphblas::handles::header($output)))?;
                $crate::abi::graphblas::entry::enter(stringify!($name), false $(|| $any_time)?, output, &mut || {
                    let outcome: $crate::base::Result<_> = $body;
                    outcome.map($crate::abi::graphblas::GrB_Info::from)
                })
            }
        }
    )*};
}

/// Not generic, so that a thousand entry points share one copy.
pub fn enter(
    name: &'static str,
    any_time: bool,
    output: Option<&Header>,
    body: &mut dyn FnMut() -> Result<GrB_Info>,
) -> GrB_Info {
    let outcome = guarded(name, || {
        if !any_time {
            lifecycle::require_initialized()?;
        }
        body()
    });
    if let Some(output) = output {
        output.record(outcome.as_ref().err());
    }
    outcome.unwrap_or_else(|error| error.kind().into())
}
