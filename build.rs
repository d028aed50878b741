//! Compiles the C bodies of the variadic calls, and sets how the shared library is linked.

use std::env;
use std::process::Command;

const VARIADIC_CALLS: &str = "src/abi/graphblas/io/variadic.c";

fn main() {
    // Worker threads and fork handlers outlive `dlclose`.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    // A call from one of our functions to another must not reach the library that we stand beside.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-Bsymbolic-functions");
    println!("cargo::rerun-if-changed=build.rs");

    if env::var_os("CARGO_FEATURE_GRAPHBLAS").is_some() {
        println!("cargo::rerun-if-changed={VARIADIC_CALLS}");
        cc::Build::new().file(VARIADIC_CALLS).include("include").compile("lacuna_variadic");
        println!("cargo::rustc-env=LACUNA_RUSTC_VERSION={}", rustc_version().unwrap_or_default());
    }
}

fn rustc_version() -> Option<String> {
    let output = Command::new(env::var_os("RUSTC")?).arg("--version").output().ok()?;
    String::from_utf8(output.stdout).ok()?.split_whitespace().nth(1).map(str::to_owned)
}
