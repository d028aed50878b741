//! Folds and scatters give what applying the operator one value at a time gives.

use std::ffi::c_void;

use lacuna::algebra::{BinaryOp, BinaryOpcode, Monoid, Type, Value};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

unsafe extern "C" fn add_triples(z: *mut c_void, x: *const c_void, y: *const c_void) {
    // SAFETY: the operator is declared on a type of three bytes.
    unsafe {
        let (x, y) = (x.cast::<[u8; 3]>().read(), y.cast::<[u8; 3]>().read());
        z.cast::<[u8; 3]>().write([0, 1, 2].map(|at| x[at].saturating_add(y[at] % 2)));
    }
}

fn monoids() -> Vec<Monoid> {
    let pairs = BinaryOpcode::BUILTIN.iter().flat_map(|&opcode| Type::BUILTIN.map(|ty| (opcode, ty)));
    let mut monoids: Vec<_> = pairs.filter_map(|(opcode, ty)| Monoid::builtin(opcode, ty)).collect();
    let triple = Type::user(3);
    // SAFETY: the function takes and gives three bytes.
    let op = unsafe { BinaryOp::user(add_triples, None, triple, triple, triple) };
    monoids.push(Monoid::new(&op, Value::zero(triple), Some(Value::from_bytes(triple, &[255; 3]))).unwrap());
    monoids
}

/// Values whose floating-point sums and products are exact in any order, one byte off their alignment.
fn batch(ty: Type, seeds: &[i8]) -> Vec<u8> {
    let value = |&seed: &i8| match ty {
        _ if !ty.is_builtin() => Value::from_bytes(ty, &[seed as u8; 3]),
        _ if ty.is_inexact() => Value::of((seed | 1).signum()).cast(ty),
        Type::BOOL => Value::of(seed / 100).cast(ty),
        _ => Value::of(seed).cast(ty),
    };
    std::iter::once(0).chain(seeds.iter().flat_map(|seed| value(seed).bytes().to_vec())).collect()
}

fn sum(op: &BinaryOp, first: &[u8], rest: &[u8]) -> Value {
    rest.chunks(first.len()).fold(Value::from_bytes(op.z_type(), first), |sum, next| {
        let mut result = Value::zero(op.z_type());
        op.apply(result.bytes_mut(), sum.bytes(), next, None);
        result
    })
}

/// Compares by value, as the order of a complex product decides the sign of its zero part.
fn assert_same(monoid: &Monoid, actual: &[u8], expected: &Value) {
    let actual = Value::from_bytes(monoid.ty(), actual);
    let number = |value: &Value| value.get::<lacuna::algebra::Complex64>();
    let same = actual == *expected || (monoid.ty().is_complex() && number(&actual) == number(expected));
    assert!(same, "{:?} gave {actual:?}, not {expected:?}", monoid.op);
}

fn seeded() -> Config {
    Config { cases: 8, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn fold_sums_the_batch(seeds in prop_oneof![
        vec(any::<i8>(), 1..70),
        vec(any::<i8>(), 1020..1100),
    ]) {
        for monoid in monoids() {
            let x = &batch(monoid.ty(), &seeds)[1..];
            let mut acc = monoid.identity.clone();
            let stopped = monoid.fold(acc.bytes_mut(), x);
            if monoid.op.opcode() == BinaryOpcode::Any {
                prop_assert!(stopped && x.chunks(monoid.ty().size()).any(|value| value == acc.bytes()));
            } else {
                assert_same(&monoid, acc.bytes(), &sum(&monoid.op, monoid.identity.bytes(), x));
                prop_assert_eq!(stopped, monoid.terminal.as_ref() == Some(&acc));
            }
        }
    }

    #[test]
    fn segments_and_slots_are_summed_apart(segments in vec(vec(any::<i8>(), 1..50), 1..5)) {
        let slots: Vec<_> = segments.iter().enumerate().flat_map(|(slot, seeds)| vec![slot; seeds.len()]).collect();
        let ends: Vec<_> = (0..segments.len()).map(|slot| slots.partition_point(|&s| s <= slot) as u32).collect();
        for monoid in monoids() {
            let size = monoid.ty().size();
            let x = &batch(monoid.ty(), &segments.concat())[1..];
            let mut folded = vec![0; ends.len() * size];
            monoid.fold_segments(&mut folded, x, &ends);
            let mut scattered = monoid.identity.bytes().repeat(ends.len());
            monoid.op.scatter(&mut scattered, &slots, x);
            for (slot, seeds) in segments.iter().enumerate() {
                let own = &batch(monoid.ty(), seeds)[1..];
                assert_same(&monoid, &folded[slot * size..][..size], &sum(&monoid.op, &own[..size], &own[size..]));
                assert_same(&monoid, &scattered[slot * size..][..size], &sum(&monoid.op, monoid.identity.bytes(), own));
            }
        }
    }
}

#[test]
fn scatter_keeps_the_order_of_its_operands() {
    let minus = BinaryOp::builtin(BinaryOpcode::Minus, Type::INT8).unwrap();
    let mut acc = [10, 20];
    minus.scatter(&mut acc, &[1, 0, 1], &[1, 2, 3]);
    assert_eq!(acc, [8, 16]);
}

#[test]
fn an_empty_batch_does_not_end_a_sum() {
    for monoid in monoids() {
        let mut acc = monoid.identity.clone();
        assert!(!monoid.fold(acc.bytes_mut(), &[]), "{:?}", monoid.op);
        assert_eq!(acc, monoid.identity);
    }
}
