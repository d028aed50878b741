//! The C++ text that specialises a program.

use std::fmt::Display;

use super::launch::{POSITIONS_PER_THREAD, THREADS};
use crate::algebra::c_source::gpu_definitions;
use crate::algebra::{BinaryOpcode, Monoid, Type, Value};
use crate::base::Result;
use crate::device::Program;
use crate::error;

pub struct Prelude(String);

impl Prelude {
    pub fn new() -> Self {
        Self(String::new()).define("THREADS", THREADS).define("POSITIONS_PER_THREAD", POSITIONS_PER_THREAD)
    }

    pub fn line(mut self, line: impl AsRef<str>) -> Self {
        self.0.extend([line.as_ref(), "\n"]);
        self
    }

    pub fn define(self, name: &str, value: impl Display) -> Self {
        self.line(format!("#define {name} {value}"))
    }

    /// An operand that is not read gets a stand-in type, so that its real one makes no new program.
    pub fn alias(self, name: &str, ty: Option<Type>) -> Result<Self> {
        Ok(self.line(format!("typedef {} {name};", type_name(ty.unwrap_or(Type::BOOL))?)))
    }

    /// What `sum.h` needs.
    pub fn monoid(self, monoid: &Monoid) -> Result<Self> {
        let sum = on_gpu(monoid.op.gpu_expression())?;
        let terminal = match monoid.terminal.as_ref().and_then(Value::gpu_literal) {
            _ if monoid.op.opcode() == BinaryOpcode::Any => "true".into(),
            Some(literal) => format!("z == {literal}"),
            None => "false".into(),
        };
        Ok(self
            .alias("Z", Some(monoid.ty()))?
            .define("HAS_TERMINAL", monoid.terminal.is_some())
            .line(format!("LACUNA_FN Z add([[maybe_unused]] Z x, [[maybe_unused]] Z y) {{ return {sum}; }}"))
            .line(format!("LACUNA_FN bool is_terminal([[maybe_unused]] Z z) {{ return {terminal}; }}")))
    }
}

/// The text, after the definitions of any user-defined operators that it calls.
impl From<Prelude> for String {
    fn from(prelude: Prelude) -> Self {
        match gpu_definitions(&prelude.0) {
            Some(definitions) => [Program::USER_CODE, &definitions, &prelude.0].concat(),
            None => prelude.0,
        }
    }
}

pub fn type_name(ty: Type) -> Result<&'static str> {
    ty.gpu_name().ok_or_else(|| error!(NotImplemented, "values of {} bytes stay on the CPU", ty.size()))
}

/// Declares `name` as `source` cast to `ty`, if an operator reads it.
pub fn operand(name: &str, ty: Option<Type>, source: &str) -> Result<String> {
    let declare = |ty| format!("{ty} {name} = lacuna::cast<{ty}>({source});");
    Ok(ty.map(type_name).transpose()?.map(declare).unwrap_or_default())
}

pub fn on_gpu<T>(form: Option<T>) -> Result<T> {
    form.ok_or_else(|| error!(NotImplemented, "this type or operator runs on the CPU only"))
}
