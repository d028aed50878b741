//! From an index to its positions in an index list.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::base::{Array, Result, SharedSlice, threads};
use crate::storage::IndexSlice;

/// A table with a place for every index is used up to this many places for each step of other work.
const PLACES_PER_STEP: u64 = 4;

/// A chained hash table, whose links are positions plus one.
pub struct Inverse<'a> {
    indices: IndexSlice<'a>,
    heads: Array<usize>,
    next: Array<usize>,
    /// `None` when each index has a chain of its own.
    hash_shift: Option<u32>,
    has_long_chains: bool,
}

impl<'a> Inverse<'a> {
    /// For indices below `limit`, and about `lookups` look-ups.
    pub fn new(indices: IndexSlice<'a>, limit: u64, lookups: usize) -> Result<Self> {
        let len = indices.len();
        let hashed = limit / PLACES_PER_STEP > len.saturating_add(lookups) as u64;
        let chains = if hashed { (4 * len).next_power_of_two() } else { limit as usize };
        let hash_shift = hashed.then(|| u64::BITS - chains.ilog2());
        let (mut heads, mut next) = (Array::<usize>::scratch(chains)?, Array::workspace(len)?);
        // SAFETY: the atomics have the integers' layout, and the borrow is exclusive.
        let shared_heads = unsafe { &*(std::ptr::from_mut::<[usize]>(&mut heads) as *const [AtomicUsize]) };
        let (shared_next, has_long_chains) = (SharedSlice::new(&mut next), AtomicBool::new(false));
        threads::for_each_range(len, |positions| {
            let mut links = 0;
            for position in positions {
                let link = shared_heads[chain_of(indices.get(position), hash_shift)].swap(position + 1, Relaxed);
                // SAFETY: the ranges of different tasks are disjoint.
                unsafe { shared_next.set(position, link) };
                links |= link;
            }
            has_long_chains.fetch_or(links != 0, Relaxed);
        });
        Ok(Self { indices, heads, next, hash_shift, has_long_chains: has_long_chains.into_inner() })
    }

    /// Whether every index has exactly one position.
    pub fn is_permutation(&self) -> bool {
        self.hash_shift.is_none() && !self.has_long_chains && self.indices.len() == self.heads.len()
    }

    /// Visits the positions that hold `index`, in no particular order.
    #[inline(always)]
    pub fn for_each_position(&self, index: u64, mut visit: impl FnMut(u64)) {
        let mut link = self.heads[chain_of(index, self.hash_shift)];
        while let Some(position) = link.checked_sub(1) {
            if self.hash_shift.is_none() || self.indices.get(position) == index {
                visit(position as u64);
            }
            link = if self.has_long_chains { self.next[position] } else { 0 };
        }
    }
}

#[inline(always)]
fn chain_of(index: u64, hash_shift: Option<u32>) -> usize {
    hash_shift.map_or(index, |shift| index.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> shift) as usize
}
