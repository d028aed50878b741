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
                $crate::abi::graphblas::entry::enter(stringify!($name), false $(|| $any_time)?, output, &mut |status| {
                    let outcome: $crate::base::Result<_> = $body;
                    outcome.map(|value| *status = value.into())
                })
            }
        }
    )*};
}

/// Not generic, so that a thousand entry points share one copy. The status comes back apart, so that the result
/// fits a register.
pub fn enter(
    name: &'static str,
    any_time: bool,
    output: Option<&Header>,
    body: &mut dyn FnMut(&mut GrB_Info) -> Result<()>,
) -> GrB_Info {
    let mut status = GrB_Info::GrB_SUCCESS;
    let outcome = guarded(name, || {
        if !any_time {
            lifecycle::require_initialized()?;
        }
        body(&mut status)
    });
    if let Some(output) = output {
        output.record(outcome.as_ref().err());
    }
    outcome.map_or_else(|error| error.kind().into(), |()| status)
}
