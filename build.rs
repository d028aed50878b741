//! Link settings for the shared library.

fn main() {
    // Worker threads and fork handlers outlive `dlclose`.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    println!("cargo::rerun-if-changed=build.rs");
}
