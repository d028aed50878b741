//! The sum of a matrix's entries under a monoid.

use std::sync::atomic::{AtomicBool, Ordering};

use super::batch::{Reader, bytes_of, for_each_batch, pieces};
use crate::algebra::{Monoid, Value};
use crate::base::{Result, threads};
use crate::storage::View;

/// Values added between looks at whether another task has reached a terminal value.
const RUN: usize = 4096;

/// For a store that is not iso.
pub fn reduce(view: &View, monoid: &Monoid) -> Result<Value> {
    let (tasks, terminal) = (threads::task_count(view.slots / 4), AtomicBool::new(false));
    let sums = threads::try_map(tasks, |task| {
        let (new_reader, mut sum) = (|| Reader::new(view.values.ty, Some(monoid.ty())), None);
        let mut add = |batch: &[u8]| {
            if monoid.fold(sum.get_or_insert_with(|| monoid.identity.clone()).bytes_mut(), batch) {
                terminal.store(true, Ordering::Relaxed);
            }
            !terminal.load(Ordering::Relaxed)
        };
        let slots = threads::share(view.slots, task, tasks);
        if view.present.is_some() {
            let mut reader = new_reader()?;
            for_each_batch(view, slots, &mut |batch| add(reader.gather(&view.values, batch.left())));
        } else if view.values.ty == monoid.ty() {
            view.values.bytes[bytes_of(slots, monoid.ty())].chunks(RUN * monoid.ty().size()).all(add);
        } else {
            let mut reader = new_reader()?;
            pieces(slots).all(|piece| add(reader.range(&view.values, piece)));
        }
        Ok(sum)
    })?;
    Ok(sums
        .into_iter()
        .flatten()
        .reduce(|sum, part| add(monoid, sum, &part))
        .unwrap_or_else(|| monoid.identity.clone()))
}

/// The sum of `count` copies of `value`, by doubling. `count` must not be 0.
pub fn repeat(monoid: &Monoid, value: &Value, count: u64) -> Value {
    let value = value.cast(monoid.ty());
    (0..count.ilog2()).rev().fold(value.clone(), |sum, bit| {
        let doubled = add(monoid, sum.clone(), &sum);
        if count >> bit & 1 == 1 { add(monoid, doubled, &value) } else { doubled }
    })
}

fn add(monoid: &Monoid, mut sum: Value, more: &Value) -> Value {
    monoid.op.scatter(sum.bytes_mut(), &[0], more.bytes());
    sum
}
