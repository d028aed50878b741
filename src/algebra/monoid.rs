//! Monoids, semirings, and reductions of batches.

use multiversion::multiversion;

use super::batch::{self, Unaligned};
use super::ops::Reduction;
use super::{BinaryOp, BinaryOpcode, Element, Type, TypeCode, Value};
use crate::base::Result;
use crate::ensure;

/// Independent running sums in a fold: enough to fill two vector registers of single precision.
const LANES: usize = 16;
/// Values folded between two looks at the terminal value.
const TERMINAL_INTERVAL: usize = 1024;

/// The constants and typed loops of a built-in monoid.
pub(super) struct Reducer {
    identity: fn() -> Value,
    terminal: fn() -> Option<Value>,
    fold: fn(acc: &mut [u8], x: &[u8]),
    fold_segments: fn(z: &mut [u8], x: &[u8], ends: &[u32]),
    pub(super) scatter: fn(acc: &mut [u8], slots: &[usize], x: &[u8]),
}

impl Reducer {
    pub(super) const fn of<Op: Reduction<T>, T: Element>() -> Self {
        Self {
            identity: || Value::of(Op::IDENTITY),
            terminal: || Op::TERMINAL.map(Value::of),
            fold: |acc, x| {
                let acc = &mut batch::typed_mut::<T>(acc)[0];
                *acc = Unaligned(fold::<Op, T>(acc.0, batch::typed(x)));
            },
            fold_segments: |z, x, ends| {
                let (z, x) = (batch::typed_mut::<T>(z), batch::typed::<T>(x));
                let mut start = 0;
                for s in 0..z.len() {
                    let end = ends[s] as usize;
                    z[s] = Unaligned(fold::<Op, T>(x[start].0, &x[start + 1..end]));
                    start = end;
                }
            },
            scatter: |acc, slots, x| {
                let (acc, x) = (batch::typed_mut::<T>(acc), batch::operand::<T>(x, slots.len(), true));
                for t in 0..slots.len() {
                    let sum = &mut acc[slots[t]];
                    *sum = Unaligned(Op::apply(sum.0, x[t].0));
                }
            },
        }
    }
}

#[inline(always)]
fn fold<Op: Reduction<T>, T: Element>(mut acc: T, mut x: &[Unaligned<T>]) -> T {
    if !Op::READS_X {
        return x.last().map_or(acc, |last| Op::apply(acc, last.0));
    }
    if x.len() >= 2 * LANES {
        let (groups, rest) = x.as_chunks();
        (acc, x) = (Op::apply(acc, fold_groups::<Op, T>(groups)), rest);
    }
    // Vectorising this short tail would only add code.
    while let [next, rest @ ..] = x {
        (acc, x) = (Op::apply(acc, next.0), rest);
    }
    acc
}

#[multiversion(targets("x86_64+avx2"))]
fn fold_groups<Op: Reduction<T>, T: Element>(groups: &[[Unaligned<T>; LANES]]) -> T {
    let mut sums = groups[0];
    for group in &groups[1..] {
        for lane in 0..LANES {
            sums[lane] = Unaligned(Op::apply(sums[lane].0, group[lane].0));
        }
    }
    let mut total = sums[0].0;
    for sum in &sums[1..] {
        total = Op::apply(total, sum.0);
    }
    total
}

/// An associative, commutative operator with its identity.
#[derive(Clone, Debug)]
pub struct Monoid {
    pub op: BinaryOp,
    pub identity: Value,
    /// The value that no further operand changes. `ANY` reports its identity here, but what ends an `ANY` sum
    /// is its first operand, whatever the value.
    pub terminal: Option<Value>,
}

impl Monoid {
    /// The built-in monoid of an operator. On booleans any name of the operator will do.
    pub fn builtin(opcode: BinaryOpcode, ty: Type) -> Option<Self> {
        let opcode = if ty.code() == TypeCode::Bool { opcode.on_booleans() } else { opcode };
        let op = BinaryOp::builtin(opcode, ty)?;
        let reducer = op.definition().reducer?;
        Some(Self { op, identity: (reducer.identity)(), terminal: (reducer.terminal)() })
    }

    /// A monoid from its parts. An operator that has a built-in monoid keeps that monoid's values.
    pub fn new(op: &BinaryOp, identity: Value, terminal: Option<Value>) -> Result<Self> {
        ensure!(op.is_closed(), DomainMismatch, "a monoid's operator takes and gives one type, and no positions");
        let (ty, given) = (op.z_type(), identity.ty());
        ensure!(given == ty, DomainMismatch, "the identity is {given}, but the operator is {ty}");
        Ok(Self::builtin(op.opcode(), ty).unwrap_or_else(|| Self { op: op.canonical(), identity, terminal }))
    }

    pub fn ty(&self) -> Type {
        self.identity.ty()
    }

    /// Whether a sum of one or more operands that has reached `value` can stop.
    pub fn is_terminal(&self, value: &[u8]) -> bool {
        self.op.opcode() == BinaryOpcode::Any || self.terminal.as_ref().is_some_and(|end| end.bytes() == value)
    }

    /// Adds the batch `x` to the single value `acc`, and says whether that made it terminal.
    pub fn fold(&self, acc: &mut [u8], x: &[u8]) -> bool {
        let size = self.ty().size();
        assert!(acc.len() == size && x.len().is_multiple_of(size));
        let Some(reducer) = self.op.definition().reducer else {
            return self.fold_one_by_one(acc, x, &mut Value::zero(self.ty()));
        };
        let stride = if self.terminal.is_some() { TERMINAL_INTERVAL * size } else { usize::MAX };
        x.chunks(stride).any(|x| {
            (reducer.fold)(acc, x);
            self.is_terminal(acc)
        })
    }

    fn fold_one_by_one(&self, acc: &mut [u8], x: &[u8], spare: &mut Value) -> bool {
        x.chunks_exact(acc.len()).any(|x| {
            self.op.accumulate(acc, x, spare);
            self.is_terminal(acc)
        })
    }

    /// `z[s]` = the sum of `x[ends[s - 1]..ends[s]]`, where the first segment starts at 0 and none is empty.
    pub fn fold_segments(&self, z: &mut [u8], x: &[u8], ends: &[u32]) {
        let ty = self.ty();
        batch::assert_operand(z, Some(ty), ends.len());
        if let Some(reducer) = self.op.definition().reducer {
            return (reducer.fold_segments)(z, x, ends);
        }
        let (mut start, mut spare) = (0, Value::zero(ty));
        for (z, &end) in z.chunks_exact_mut(ty.size()).zip(ends) {
            let end = end as usize * ty.size();
            let (first, rest) = x[start..end].split_at(ty.size());
            z.copy_from_slice(first);
            self.fold_one_by_one(z, rest, &mut spare);
            start = end;
        }
    }
}

#[derive(Clone, Debug)]
pub struct Semiring {
    pub add: Monoid,
    pub multiply: BinaryOp,
}

impl Semiring {
    pub fn new(add: Monoid, multiply: &BinaryOp) -> Result<Self> {
        let (product, sum) = (multiply.z_type(), add.ty());
        ensure!(product == sum, DomainMismatch, "the multiplier gives {product}, but the monoid adds {sum}");
        Ok(Self { add, multiply: multiply.canonical() })
    }

    /// The built-in monoid `add` over the products of the built-in `multiply` on `ty`.
    pub fn builtin(add: BinaryOpcode, multiply: BinaryOpcode, ty: Type) -> Option<Self> {
        let multiply = BinaryOp::builtin(multiply, ty)?.canonical();
        Some(Self { add: Monoid::builtin(add, multiply.z_type())?, multiply })
    }
}
