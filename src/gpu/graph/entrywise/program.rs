//! The programs of this family. A step's kernel is specialised on types and operators; formats are left to
//! run time, except in large launches.

use std::collections::HashMap;
use std::sync::LazyLock;

use parking_lot::RwLock;

use super::super::launch::{Kernels, THREADS};
use super::super::prelude::{Prelude, on_gpu};
use super::step::{Rule, Step};
use crate::algebra::{BinaryOp, Type, UnaryOp};
use crate::base::Result;
use crate::device::{Kernel, Program, Source, Stream};
use crate::source;

/// Stands in for the type of what is not read, so that the real one makes no new program.
const UNREAD: Type = Type::UINT8;

macro_rules! step_sources {
    ($kernel:literal) => {
        &[
            source!("kernels_common/complex.h"),
            source!("kernels_common/algebra.h"),
            Source::PRELUDE,
            source!("kernels_common/tally.h"),
            source!("kernels_common/graph/view.h"),
            source!("kernels_common/graph/ranks.h"),
            source!("kernels_common/graph/entrywise/find.h"),
            source!("kernels_common/graph/entrywise/step.h"),
            source!($kernel),
        ]
    };
}

pub fn untyped_program() -> Program {
    const SOURCES: &[Source] = &[
        Source::PRELUDE,
        source!("kernels_common/tally.h"),
        source!("kernels_common/graph/view.h"),
        source!("kernels_common/graph/ranks.h"),
        source!("kernels_common/graph/entrywise/find.h"),
        source!("kernels_common/graph/entrywise/merge.cu"),
        source!("kernels_common/graph/entrywise/formats.cu"),
        source!("kernels_common/graph/entrywise/element.cu"),
        source!("kernels_common/graph/entrywise/picks.cu"),
    ];
    Program::new("entrywise_untyped", SOURCES, Prelude::new().into())
}

pub fn untyped(stream: Stream) -> Result<Kernels> {
    Kernels::load(stream, &untyped_program())
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Walk {
    Sweep,
    Follow,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Operator {
    expression: &'static str,
    x: Option<Type>,
    y: Option<Type>,
    z: Type,
    is_positional: bool,
}

impl Operator {
    fn unary(op: &UnaryOp) -> Result<Self> {
        let expression = on_gpu(op.gpu_expression())?;
        Ok(Self { expression, x: op.x_type(), y: op.thunk_type(), z: op.z_type(), is_positional: op.is_positional() })
    }

    fn binary(op: &BinaryOp) -> Result<Self> {
        let expression = on_gpu(op.gpu_expression())?;
        Ok(Self { expression, x: op.x_type(), y: op.y_type(), z: op.z_type(), is_positional: op.is_positional() })
    }

    fn declare(self, name: &str, prelude: Prelude) -> Result<Prelude> {
        let mut prelude = prelude.line(format!("struct {name} {{")).alias("Z", Some(self.z))?;
        for (alias, reader, ty) in [("X", "x_from", self.x), ("Y", "y_from", self.y)] {
            let value = if ty.is_some() { format!("lacuna::cast<{alias}>(value)") } else { "false".into() };
            let head = format!("template <class T> static LACUNA_FN {alias} {reader}([[maybe_unused]] T value)");
            prelude = prelude.alias(alias, ty)?.line(format!("{head} {{ return {value}; }}"));
        }
        Ok(prelude
            .line("static LACUNA_FN Z apply([[maybe_unused]] X x, [[maybe_unused]] Y y, i64 i, i64 j) {")
            .line("    [[maybe_unused]] i64 ix = i, jx = j, iy = i, jy = j;")
            .line(format!("    return {};", self.expression))
            .line("}};"))
    }
}

/// Everything that a step's program depends on. Looking it up is much cheaper than writing out the prelude.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Signature {
    rule: &'static str,
    operator: Option<Operator>,
    accum: Option<Operator>,
    /// The stored types of the operands whose values are read.
    pub left: Option<Type>,
    pub right: Option<Type>,
    term: Type,
    out: Type,
}

impl Signature {
    pub fn of(step: &Step) -> Result<Self> {
        let term = &step.term;
        let accum = step.accum().filter(|_| step.iso.is_none()).map(Operator::binary).transpose()?;
        let copying = || match accum {
            Some(_) => Self { accum, ..Self::copying(term.ty(), step.ty) },
            None => Self::copying(term.ty(), step.ty).by_size(),
        };
        let (rule, operator) = match term.rule {
            Rule::Select(op) => ("SELECT", Operator::unary(op)?),
            _ if step.iso.is_some() => return Ok(Self { left: None, ..Self::copying(UNREAD, UNREAD) }),
            Rule::Copy => return Ok(copying()),
            _ if term.iso.is_some() => return Ok(copying()),
            Rule::Unary(op) => ("INTERSECT", Operator::unary(op)?),
            Rule::Intersect(op) => ("INTERSECT", Operator::binary(op)?),
            Rule::Unite(op, None) => ("UNITE", Operator::binary(op)?),
            Rule::Unite(op, Some(_)) => ("UNITE_FILLED", Operator::binary(op)?),
        };
        let copies_singles = matches!(term.rule, Rule::Unite(_, None));
        let copies_left = copies_singles || (term.selects() && step.iso.is_none());
        let left = (copies_left || operator.x.is_some()).then_some(term.left.ty);
        let right = term.right.filter(|_| copies_singles || operator.y.is_some()).map(|store| store.ty);
        let (term, out) = match step.iso {
            // A user-defined type casts only to itself.
            Some(_) => (left.unwrap_or(UNREAD), left.filter(|ty| !ty.is_builtin()).unwrap_or(UNREAD)),
            None => (term.ty(), step.ty),
        };
        Ok(Self { rule, operator: Some(operator), accum, left, right, term, out })
    }

    fn copying(from: Type, to: Type) -> Self {
        Self { rule: "COPY", operator: None, accum: None, left: Some(from), right: None, term: from, out: to }
    }

    /// A copy that casts nothing is the same for all types of one size.
    fn by_size(self) -> Self {
        let words = [Type::UINT8, Type::UINT16, Type::UINT32, Type::UINT64];
        let word = words.into_iter().find(|word| self.term == self.out && word.size() == self.out.size());
        word.map_or(self, |word| Self::copying(word, word))
    }

    pub fn is_positional(&self) -> bool {
        self.operator.is_some_and(|operator| operator.is_positional)
    }

    /// The types in which the operator takes its operands.
    pub fn operator_types(&self) -> [Option<Type>; 2] {
        self.operator.map_or([None; 2], |operator| [operator.x, operator.y])
    }

    /// `pins` are statements that set some of `follow`'s arguments to the values that they will have.
    pub fn program(&self, walk: Walk, pins: &str) -> Result<Program> {
        let mut prelude = Prelude::new()
            .define("PIN_ARGUMENTS", pins)
            .define("RULE", self.rule)
            .define("ACCUMULATES", self.accum.is_some())
            .define("POSITIONAL", self.is_positional());
        for (name, ty) in
            [("Left", self.left), ("Right", self.right), ("Term", Some(self.term)), ("Out", Some(self.out))]
        {
            prelude = prelude.alias(name, ty.or(Some(UNREAD)))?;
        }
        for (name, operator) in [("Operator", self.operator), ("Accumulator", self.accum)] {
            if let Some(operator) = operator {
                prelude = operator.declare(name, prelude)?;
            }
        }
        let sources: &[Source] = match walk {
            Walk::Sweep => step_sources!("kernels_common/graph/entrywise/sweep.cu"),
            Walk::Follow => step_sources!("kernels_common/graph/entrywise/follow.cu"),
        };
        Ok(Program::new("entrywise_step", sources, prelude.into()).unfused())
    }

    pub fn pinned_follow(&self, stream: Stream, pins: &str) -> Result<Kernel> {
        stream.gpu().load(&self.program(Walk::Follow, pins)?)?.kernel("follow")
    }

    /// The kernel, and how many of its blocks the GPU holds at once.
    pub fn kernel(&self, stream: Stream, walk: Walk) -> Result<(Kernel, u32)> {
        type Loaded = HashMap<(usize, Walk, Signature), (Kernel, u32)>;
        static LOADED: LazyLock<RwLock<Loaded>> = LazyLock::new(RwLock::default);
        let key = (stream.gpu().ordinal(), walk, *self);
        if let Some(&loaded) = LOADED.read().get(&key) {
            return Ok(loaded);
        }
        let name = if walk == Walk::Sweep { "sweep" } else { "follow" };
        let kernel = stream.gpu().load(&self.program(walk, "")?)?.kernel(name)?;
        let blocks = kernel.resident_blocks(THREADS, 0)?.max(1) * stream.gpu().properties().multiprocessors;
        LOADED.write().insert(key, (kernel, blocks));
        Ok((kernel, blocks))
    }
}
