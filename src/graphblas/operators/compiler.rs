//! Compiles C definitions for the CPU with the system's compiler, for objects that were given nothing else.

use std::collections::BTreeMap;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use parking_lot::Mutex;

use crate::algebra::c_source::{CFunction, CSource, POLICY, Permission};
use crate::base::Result;
use crate::{ensure, error, note};

/// What a definition may use without including anything.
const HEADER: &str = include_str!("definitions.h");
/// Hidden, so that a function is not displaced by one of the same name in the process.
const LIBRARY_FLAGS: [&str; 4] = ["-shared", "-fPIC", "-fvisibility=hidden", "-Werror=implicit-function-declaration"];
const EXPORT: &str = "__attribute__((visibility(\"default\"))) const uintptr_t lacuna_answer";

/// The words of the caller's settings. They are split as a shell would, but no shell sees them.
pub struct Toolchain {
    /// The compiler and its flags.
    pub before_source: String,
    /// The linker's flags and the libraries.
    pub after_source: String,
}

impl Toolchain {
    /// The address of the function, which stays loaded. `None` if the caller has switched compilation off.
    pub fn function(&self, function: &CFunction) -> Result<Option<usize>> {
        let unit = function.unit().ok_or_else(|| error!(NullPointer, "function is NULL, and {}", Self::NEEDS))?;
        let (name, mut text) = (unit.name, unit.text);
        text.extend(unit.sizes.iter().map(|(ty, size)| {
            format!("_Static_assert(sizeof({ty}) == {size}, \"{ty} was said to have {size} bytes\");\n")
        }));
        // The declaration gives an inline function a body to point to.
        self.evaluate(&format!("{text}extern __typeof__({name}) {name};\n{EXPORT} = (uintptr_t) &{name};\n"))
    }

    /// The size of the type. `None` if the caller has switched compilation off.
    pub fn size(&self, ty: &CSource) -> Result<Option<usize>> {
        let (name, text) = ty.parts().ok_or_else(|| error!(InvalidValue, "the size is 0, and {}", Self::NEEDS))?;
        let preface = POLICY.read().preface.clone();
        self.evaluate(&format!("{preface}\n\n{text}\n\n{EXPORT} = sizeof({name});\n"))
    }

    const NEEDS: &str = "compiling needs a C definition and a name that is a C identifier";

    /// The value of the text's `lacuna_answer`.
    fn evaluate(&self, text: &str) -> Result<Option<usize>> {
        static ANSWERS: Mutex<BTreeMap<[String; 3], usize>> = Mutex::new(BTreeMap::new());
        let key = [self.before_source.clone(), self.after_source.clone(), text.to_owned()];
        let (permission, known) = (POLICY.read().permission, ANSWERS.lock().get(&key).copied());
        match (permission, known) {
            (Permission::Nothing, _) => Ok(None),
            (Permission::Compile, None) => {
                let answer = self.compile_and_load(text)?;
                Ok(Some(*ANSWERS.lock().entry(key).or_insert(answer)))
            }
            _ => Ok(known),
        }
    }

    fn compile_and_load(&self, text: &str) -> Result<usize> {
        let words = |line| shlex::split(line).ok_or_else(|| error!(Compile, "a quote is not closed in {line:?}"));
        let (before, after) = (words(&self.before_source)?, words(&self.after_source)?);
        let (compiler, flags) = before.split_first().ok_or_else(|| error!(Compile, "no C compiler is named"))?;

        let unwritable = |reason| error!(Compile, "cannot write a definition to a temporary folder: {reason}");
        let folder = tempfile::Builder::new().prefix("lacuna-").permissions(Permissions::from_mode(0o700)).tempdir();
        let folder = folder.map_err(unwritable)?;
        let (source, library) = (folder.path().join("definition.c"), folder.path().join("definition.so"));
        std::fs::write(&source, format!("{HEADER}#line 1 \"definition\"\n{text}")).map_err(unwritable)?;

        let mut command = Command::new(compiler);
        command.args(flags).args(LIBRARY_FLAGS).arg(&source).arg("-o").arg(&library).args(after).arg("-lm");
        let output = command.env_remove("LD_PRELOAD").stdin(Stdio::null()).output();
        let output = output.map_err(|reason| error!(Compile, "cannot run the C compiler {compiler:?}: {reason}"))?;
        let messages = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), Compile, "{compiler} rejects the definition: {}", messages.trim());
        note!("compiled=definition");

        // SAFETY: the caller asked for this code to be run, and the text defines the symbol as a word.
        let answer = unsafe {
            Library::open(Some(&library), RTLD_NOW | RTLD_LOCAL).and_then(|library| {
                let answer = **library.get::<*const usize>(c"lacuna_answer")?;
                std::mem::forget(library);
                Ok(answer)
            })
        };
        answer.map_err(|reason| {
            let detail = std::error::Error::source(&reason).map_or(reason.to_string(), ToString::to_string);
            error!(Compile, "cannot load the compiled definition: {detail}")
        })
    }
}
