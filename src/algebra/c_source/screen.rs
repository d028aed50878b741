//! Finds C that a GPU's compiler would accept, but that would fault there or not do what it does on the host.
//!
//! This looks at tokens only, and refuses when in doubt: the price is a call that runs on the CPU.

use std::collections::BTreeSet;

use crate::base::Result;
use crate::{ensure, error};

/// `kernels_common/c_library.h` stands in for these.
const STANDARD_HEADERS: [&str; 10] =
    ["GraphBLAS", "complex", "float", "inttypes", "limits", "math", "stdbool", "stddef", "stdint", "string"];
const HOST_WORDS: [&str; 14] = [
    "extern", "asm", "__asm__", "_Complex", "complex", "_Atomic", "_Pragma", "malloc", "free", "alloca", "printf",
    "assert", "clock", "__FILE__",
];
const QUALIFIERS: [&str; 5] = ["const", "volatile", "restrict", "__restrict", "__restrict__"];

pub(super) struct Screened {
    /// Without comments and `#include` lines.
    pub text: String,
    /// The macros that it defines.
    pub macros: BTreeSet<String>,
}

pub(super) fn screen(source: &str) -> Result<Screened> {
    let source = without_comments(&source.replace("\r\n", "\n").replace("\\\n", ""))?;
    let (mut text, mut macros) = (String::new(), BTreeSet::new());
    let (mut code, mut macro_bodies, mut tested) = (Vec::new(), Vec::new(), Vec::new());
    for line in source.lines() {
        match tokens(line)[..] {
            ["#", "include", "<", header, ".", "h", ">"] if STANDARD_HEADERS.contains(&header) => continue,
            ["#", "define", name, ref body @ ..] => {
                macros.insert(name.to_owned());
                macro_bodies.extend(body.iter().chain(&[";"]));
            }
            ["#", "if" | "ifdef" | "ifndef" | "elif" | "undef", ref words @ ..] => tested.extend(words),
            ["#", "else" | "endif"] => {}
            ["#", ..] => return Err(error!(NotImplemented, "the definition has the line {}", line.trim())),
            ref words => code.extend(words),
        }
        text.extend([line, "\n"]);
    }
    let is_foreign = |word: &&str| is_identifier(word) && *word != "defined" && !macros.contains(*word);
    if let Some(name) = tested.into_iter().find(is_foreign) {
        return Err(error!(NotImplemented, "the definition depends on the host's macro {name}"));
    }
    check_functions(&code)?;
    code.extend::<Vec<&str>>(macro_bodies);
    check_words(&code)?;
    check_stored_pointers(&code)?;
    check_made_pointers(&code)?;
    Ok(Screened { text, macros })
}

pub(super) fn is_identifier(word: &str) -> bool {
    word.chars().all(is_word_character) && word.starts_with(|first: char| !first.is_ascii_digit())
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The length of the word, literal or other character that `text` starts with.
fn token_length(text: &str) -> usize {
    let first = text.chars().next().unwrap_or_default();
    if is_word_character(first) {
        return text.find(|next| !is_word_character(next)).unwrap_or(text.len());
    }
    if !matches!(first, '"' | '\'') {
        return first.len_utf8();
    }
    let mut is_escaped = false;
    let is_end = |next| {
        let is_end = next == first && !is_escaped;
        is_escaped = next == '\\' && !is_escaped;
        is_end
    };
    text[1..].find(is_end).map_or(text.len(), |end| end + 2)
}

fn tokens(line: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (Vec::new(), line.trim_start());
    while !rest.is_empty() {
        let (token, after) = rest.split_at(token_length(rest));
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}

fn without_comments(mut rest: &str) -> Result<String> {
    let mut text = String::new();
    while !rest.is_empty() {
        let (kept, length) = if rest.starts_with("//") {
            (" ", rest.find('\n').unwrap_or(rest.len()))
        } else if let Some(comment) = rest.strip_prefix("/*") {
            let end = comment.find("*/").ok_or_else(|| error!(NotImplemented, "a comment does not end"))?;
            (" ", end + "/**/".len())
        } else {
            let length = token_length(rest);
            (&rest[..length], length)
        };
        text += kept;
        rest = &rest[length..];
    }
    Ok(text)
}

fn check_words(code: &[&str]) -> Result<()> {
    if let Some(word) = code.iter().find(|word| HOST_WORDS.contains(word)) {
        return Err(error!(NotImplemented, "the definition uses {word}"));
    }
    let is_long_literal = |pair: &[&str]| pair[0] == "." && !is_identifier(pair[1]) && pair[1].ends_with(['l', 'L']);
    let is_long = |pair: &[&str]| matches!(pair, ["long", "double"] | ["double", "long"]) || is_long_literal(pair);
    ensure!(!code.windows(2).any(is_long), NotImplemented, "the definition uses long double");
    Ok(())
}

/// A thread's stack is small, and its memory is not the host's: so no recursion, and no variable that outlives a call.
fn check_functions(code: &[&str]) -> Result<()> {
    let (mut depth, mut function) = (0, None);
    for (at, &token) in code.iter().enumerate() {
        let next = code.get(at + 1).copied();
        match (token, next) {
            ("{" | "(", _) => depth += 1,
            (")", Some(";")) if depth == 1 && function.is_some() => {
                return Err(error!(NotImplemented, "the definition declares a function without its body"));
            }
            ("}", _) if depth == 1 => (depth, function) = (0, None),
            ("}" | ")", _) => depth -= 1,
            ("static", _) if depth > 0 && next != Some("const") => {
                return Err(error!(NotImplemented, "the definition has a static variable"));
            }
            (name, Some("(")) if depth == 0 && is_identifier(name) && !name.starts_with('_') => function = Some(name),
            (name, _) if function == Some(name) && next == Some("(") => {
                return Err(error!(NotImplemented, "{name} is recursive"));
            }
            _ => {}
        }
    }
    Ok(())
}

/// A pointer within a value is an address on the host.
fn check_stored_pointers(code: &[&str]) -> Result<()> {
    for start in 0..code.len() {
        let is_type =
            matches!(code[start..], ["typedef", ..] | ["struct" | "union", "{", ..] | ["struct" | "union", _, "{", ..]);
        let (mut braces, mut brackets) = (0, 0);
        for &token in code[start..].iter().take_while(|_| is_type) {
            braces += i32::from(token == "{") - i32::from(token == "}");
            brackets += i32::from(token == "[") - i32::from(token == "]");
            ensure!(token != "*" || brackets > 0, NotImplemented, "a type of the definition holds a pointer");
            if token == ";" && braces == 0 {
                break;
            }
        }
    }
    Ok(())
}

/// So is a pointer made from a value, by a cast or by writing through the pointer's own address.
fn check_made_pointers(code: &[&str]) -> Result<()> {
    let code: Vec<&str> = code.iter().copied().filter(|token| !QUALIFIERS.contains(token)).collect();
    let pointers = declared_pointers(&code);
    let is_pointer = |operand: &[&str]| match operand {
        [name, after @ ..] if pointers.contains(name) => !matches!(after, ["[", ..] | ["-", ">", ..]),
        _ => false,
    };
    for at in 0..code.len() {
        let operand = |from: usize| &code[from + code[from..].iter().take_while(|&&token| token == "(").count()..];
        let is_made = match code[at..] {
            ["*", ")", ..] => !is_pointer(operand(at + 2)) && !operand(at + 2).starts_with(&["&"]),
            ["&", ..] if at == 0 || code[at - 1] != "&" => is_pointer(operand(at + 1)),
            _ => false,
        };
        ensure!(!is_made, NotImplemented, "the definition makes a pointer from a value");
    }
    Ok(())
}

/// The names in `TYPE *name`, where that starts a statement or is a function's parameter.
fn declared_pointers<'a>(code: &[&'a str]) -> BTreeSet<&'a str> {
    let (mut pointers, mut depth) = (BTreeSet::new(), 0);
    for at in 0..code.len() {
        depth += i32::from(code[at] == "{") - i32::from(code[at] == "}");
        if let ["*", name, ..] = code[at..] {
            let words = code[..at].iter().rev().take_while(|word| is_identifier(word)).count();
            let starts_statement = at == words || matches!(code[at - words - 1], ";" | "{" | "}");
            let is_type = words > 0 && !matches!(code[at - words], "return" | "else" | "do");
            if is_type && (depth == 0 || starts_statement) {
                pointers.insert(name);
            }
        }
    }
    pointers
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_function(body: &str) -> String {
        format!("void f(void *z, const uint64_t *restrict x, GrB_Index i) {{ {body} }}")
    }

    #[test]
    fn ordinary_c_passes() {
        let bodies = [
            "*(uint64_t *) z = *x * i; // long double *) i",
            "const uint32_t *halves = (const uint32_t *)(x); *((uint32_t *) z) = halves[0] & halves[1];",
            "double d = 1.5; static const int k[2] = {1, 2}; memcpy(z, &d, 8); *(char *) &d = '\\'' * k[0];",
        ];
        let types = "#include <math.h>\n#ifndef N\n#define N \\\n 2\n#endif\ntypedef struct { int a[N * 2]; } T;\n";
        for body in bodies {
            let screened = screen(&format!("{types}{}", in_function(body))).unwrap();
            assert!(screened.macros.contains("N") && !screened.text.contains("include"));
        }
    }

    #[test]
    fn what_needs_the_host_is_refused() {
        let cases = [
            ("typedef struct { int n; double *p; } T;".into(), "holds a pointer"),
            ("typedef double *T;".into(), "holds a pointer"),
            (in_function("double d = *(double *) *x;"), "makes a pointer"),
            (in_function("double d = *(double *) x[0];"), "makes a pointer"),
            (in_function("double d = *(double *const) i;"), "makes a pointer"),
            (in_function("double *p; memcpy(&p, x, 8);"), "makes a pointer"),
            ("#define AT(v) ((double *) (v))".into(), "makes a pointer"),
            (in_function("static int calls; calls++;"), "static variable"),
            (in_function("if (i) f(z, x, i - 1);"), "recursive"),
            (in_function("long double d = 1;"), "long double"),
            (in_function("double d = 1.0L / 3;"), "long double"),
            ("double g(double);".into(), "without its body"),
            ("extern int limit;".into(), "extern"),
            ("#include \"mine.h\"".into(), "mine.h"),
            ("#ifdef __AVX__\n#endif".into(), "__AVX__"),
            ("/* open".into(), "does not end"),
        ];
        for (text, reason) in cases {
            let message = screen(&text).err().unwrap_or_else(|| panic!("{text} passed")).to_string();
            assert!(message.contains(reason), "{text}: {message}");
        }
    }
}
