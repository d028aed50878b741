//! The macros that define rocSPARSE's entry points and enumerations.

/// Exports each function with the C ABI and `rocsparse_status` as its result. A body is an `unsafe` context, and
/// gives a `Result<()>`. `#[takes(handle)]` checks that handle first, as it has a status of its own.
macro_rules! calls {
    ($(
        $(#[doc = $doc:literal])*
        $(#[takes($handle:ident)])?
        fn $name:ident($($parameter:ident: $type:ty),* $(,)?) $body:block
    )*) => {$(
        $(#[doc = $doc])*
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name($($parameter: $type),*) -> $crate::abi::rocsparse::rocsparse_status {
            // SAFETY: the C caller vouches for its handles and pointers.
            #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
            unsafe {
                $crate::abi::rocsparse::status::enter(stringify!($name), None$(.or(Some($handle)))?, &mut || $body)
            }
        }
    )*};
}

/// Defines each C enumeration, with members named by the prefix, and a function `check_NAME` of a value and its
/// parameter's name. They are integers, since C may pass any value.
macro_rules! enumerations {
    ($(
        $(#[doc = $doc:literal])*
        $name:ident as $prefix:ident { $($(#[doc = $member_doc:literal])* $member:ident = $value:literal),* $(,)? }
    )*) => {pastey::paste! {$(
        $(#[doc = $doc])*
        pub type $name = std::ffi::c_int;
        $($(#[doc = $member_doc])* pub const [<$prefix _ $member>]: $name = $value;)*

        #[allow(dead_code)]
        pub(super) fn [<check_ $name>](value: $name, parameter: &str) -> $crate::base::Result<$name> {
            let known = [$($value),*].contains(&value);
            $crate::ensure!(known, InvalidValue, "{parameter} is {value}, which is no {}", stringify!($name));
            Ok(value)
        }
    )*}};
}

/// `give!(rows = 3, cols = 4)` writes through those output parameters, unless any of them is null.
macro_rules! give {
    ($($output:ident = $value:expr),* $(,)?) => {{
        $($crate::ensure!(!$output.is_null(), NullPointer, "{} is null", stringify!($output));)*
        $($output.write($value);)*
        Ok(())
    }};
}
