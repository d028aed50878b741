//! The library's source with its macros expanded.
//!
//! Stable compilers expand only under `RUSTC_BOOTSTRAP`. Set for cargo, that would rebuild the dependencies that
//! watch it, so this program stands in as the wrapper of the workspace's compiler and sets it there alone.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

const WRAPPER_MARK: &str = "LACUNA_HEADERS_WRAPS_RUSTC";

/// Does not return when cargo has called this program in place of the compiler.
pub fn act_as_compiler_if_asked() -> Result<()> {
    if env::var_os(WRAPPER_MARK).is_none() {
        return Ok(());
    }
    let mut arguments = env::args_os().skip(1);
    let compiler = arguments.next().context("cargo named no compiler")?;
    Err(Command::new(compiler).args(arguments).env("RUSTC_BOOTSTRAP", "lacuna").exec().into())
}

pub fn library() -> Result<syn::File> {
    let output = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
        .args(["rustc", "--quiet", "--package=lacuna", "--lib", "--profile=check", "--", "-Zunpretty=expanded"])
        .env("RUSTC_WORKSPACE_WRAPPER", env::current_exe()?)
        .env(WRAPPER_MARK, "1")
        .stderr(Stdio::inherit())
        .output()
        .context("running cargo")?;
    ensure!(output.status.success(), "the library's macros could not be expanded");
    syn::parse_file(&String::from_utf8(output.stdout)?).context("parsing the expanded library")
}
