//! C definitions as device code.
//!
//! Each function gets a namespace with its own copy of its types, and kernels handle those types as plain bytes. So
//! neither the names nor the macros of one definition can meet another's, or a kernel's.

use std::collections::{BTreeMap, BTreeSet};

use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_128;

use super::Unit;
use super::screen::{Screened, screen};
use crate::algebra::{Type, Value};
use crate::base::Result;
use crate::error;

const LIBRARY: &str = include_str!("../../../kernels_common/c_library.h");
/// How an expression names a function's namespace. A hash of the namespace's text follows.
const NAMESPACE: &str = "lacuna_c::unit_";
const HASH_DIGITS: usize = 32;

/// The text of each namespace by its hash, and the expressions. Like loaded programs, they last as long as the process.
static NAMESPACES: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());
static EXPRESSIONS: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());

/// The definitions that the expressions in `text` call, to be put before it. `None` if they call none.
pub fn gpu_definitions(text: &str) -> Option<String> {
    let hashes: BTreeSet<&str> = text.split(NAMESPACE).skip(1).filter_map(|rest| rest.get(..HASH_DIGITS)).collect();
    if hashes.is_empty() {
        return None;
    }
    let namespaces = NAMESPACES.lock();
    let declare = |hash: &str| Some(format!("namespace {NAMESPACE}{hash} {{\n{}}}\n", namespaces.get(hash)?));
    Some(LIBRARY.to_owned() + &hashes.into_iter().filter_map(declare).collect::<String>())
}

/// `types` are those of `z` and of the values among the arguments, and then that of `theta`.
pub(super) fn expression(
    unit: &Unit,
    types: &[Type],
    arguments: &[&str],
    theta: Option<&Value>,
) -> Result<&'static str> {
    let names = types.iter().map(|ty| {
        ty.gpu_name().ok_or_else(|| error!(NotImplemented, "values of {} bytes are too large for a kernel", ty.size()))
    });
    let names = names.collect::<Result<Vec<_>>>()?;
    let parameters: Vec<&str> = arguments.iter().copied().chain(theta.map(|_| "theta")).collect();
    let text = definitions(unit)? + &caller(unit.name, &names, &parameters);
    let hash = format!("{:0HASH_DIGITS$x}", xxh3_128(text.as_bytes()));
    let theta = theta.and_then(Value::gpu_literal).map(|literal| format!(", {literal}")).unwrap_or_default();
    let expression = format!("{NAMESPACE}{hash}::lacuna_call({}{theta})", arguments.join(", "));
    NAMESPACES.lock().insert(hash, text);

    let mut expressions = EXPRESSIONS.lock();
    let lasting = expressions.get(expression.as_str()).copied().unwrap_or_else(|| expression.leak());
    expressions.insert(lasting);
    Ok(lasting)
}

fn definitions(unit: &Unit) -> Result<String> {
    let Screened { text, macros } = screen(&unit.text)?;
    // NVRTC cannot save and restore a macro.
    if let Some(name) = macros.iter().find(|name| is_defined_earlier(name)) {
        return Err(error!(NotImplemented, "the definition redefines the macro {name}"));
    }
    let mut whole = format!("LACUNA_BEGIN_C\n{text}");
    whole.extend(unit.sizes.iter().map(|(name, size)| {
        format!("static_assert(sizeof({name}) == {size}, \"{name} was said to have {size} bytes\");\n")
    }));
    whole.extend(macros.iter().map(|name| format!("#undef {name}\n")));
    Ok(whole + "LACUNA_END_C\n")
}

fn is_defined_earlier(name: &str) -> bool {
    let mut in_library = LIBRARY.lines().filter_map(|line| line.strip_prefix("#define ")?.split([' ', '(']).next());
    name == "LANES" || name.starts_with("LACUNA_") || in_library.any(|known| known == name)
}

/// A function of values that calls the user's function of pointers. Parameters named from `i` or `j` are indices.
fn caller(function: &str, types: &[&str], parameters: &[&str]) -> String {
    let (z, mut operands) = (types[0], types[1..].iter());
    let (mut declared, mut passed) = (Vec::new(), Vec::new());
    for name in parameters {
        match if name.starts_with(['i', 'j']) { None } else { operands.next() } {
            Some(ty) => {
                declared.push(format!("::lacuna_c::Cell<sizeof({ty})> lacuna_{name}"));
                passed.push(format!("lacuna_{name}.address()"));
            }
            None => {
                declared.push(format!("::u64 lacuna_{name}"));
                passed.push(format!("lacuna_{name}"));
            }
        }
    }
    let (declared, passed) = (declared.join(", "), passed.join(", "));
    format!(
        "LACUNA_FN {z} lacuna_call({declared}) {{
    ::lacuna_c::Cell<sizeof({z})> lacuna_z;
    {function}(lacuna_z.address(), {passed});
    return lacuna_z.as<{z}>();
}}
"
    )
}
