//! Sorting tuples by place: one parallel pass into buckets, then a sort of each bucket in cache.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::base::{Array, Result, SharedSlice, threads};

/// Records a bucket holds, on average.
const BUCKET: usize = 1 << 13;
const MOST_BUCKETS: usize = 1 << 12;
const DIGIT_BITS: u32 = 11;

/// The places of `len` tuples, in order, each with its tuple's position. Equal places keep the order of their tuples.
pub struct SortedPlaces {
    layout: Layout,
    records: Records,
}

/// The narrowest record that holds a place and a position sorts the fastest.
enum Records {
    Packed64(Array<u64>),
    Packed128(Array<[u64; 2]>),
    Unpacked(Array<Unpacked>),
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Unpacked([u64; 3]);

#[derive(Clone, Copy)]
struct Layout {
    /// The least major and minor, which records leave out.
    origin: (u64, u64),
    minor_bits: u32,
    position_bits: u32,
    place_bits: u32,
}

impl Layout {
    #[inline(always)]
    fn key(&self, (major, minor): (u64, u64)) -> u128 {
        u128::from(major - self.origin.0) << (self.minor_bits % 64) | u128::from(minor - self.origin.1)
    }

    #[inline(always)]
    fn place(&self, key: u128) -> (u64, u64) {
        (
            self.origin.0 + (key >> (self.minor_bits % 64)) as u64,
            self.origin.1 + (key as u64 & ((1 << self.minor_bits) - 1)),
        )
    }
}

trait Record: Pod + Send + Sync {
    type Order: Ord;

    fn pack(key: u128, position: usize, position_bits: u32) -> Self;
    fn unpack(self, position_bits: u32) -> (u128, usize);
    fn order(&self) -> Self::Order;
}

impl Record for u64 {
    type Order = Self;

    fn pack(key: u128, position: usize, position_bits: u32) -> Self {
        (key as u64) << position_bits | position as u64
    }

    fn unpack(self, position_bits: u32) -> (u128, usize) {
        ((self >> position_bits).into(), (self & ((1 << position_bits) - 1)) as usize)
    }

    fn order(&self) -> Self {
        *self
    }
}

impl Record for [u64; 2] {
    type Order = u128;

    fn pack(key: u128, position: usize, position_bits: u32) -> Self {
        bytemuck::cast(key << position_bits | position as u128)
    }

    fn unpack(self, position_bits: u32) -> (u128, usize) {
        (self.order() >> position_bits, self.order() as usize & ((1 << position_bits) - 1))
    }

    fn order(&self) -> u128 {
        bytemuck::cast(*self)
    }
}

impl Record for Unpacked {
    type Order = [u64; 3];

    fn pack(key: u128, position: usize, _: u32) -> Self {
        Self([(key >> 64) as u64, key as u64, position as u64])
    }

    fn unpack(self, _: u32) -> (u128, usize) {
        (u128::from(self.0[0]) << 64 | u128::from(self.0[1]), self.0[2] as usize)
    }

    fn order(&self) -> [u64; 3] {
        self.0
    }
}

impl SortedPlaces {
    /// Every place must lie between `least` and `greatest` in both its major and its minor.
    pub fn new(
        len: usize,
        place: impl Fn(usize) -> (u64, u64) + Sync,
        least: (u64, u64),
        greatest: (u64, u64),
    ) -> Result<Self> {
        let bits = |largest: u64| u64::BITS - largest.leading_zeros();
        let (minor_bits, position_bits) = (bits(greatest.1 - least.1), bits(len as u64));
        let place_bits = bits(greatest.0 - least.0) + minor_bits;
        let layout = Layout { origin: least, minor_bits, position_bits, place_bits };
        let key = |position| layout.key(place(position));
        let records = match place_bits + position_bits {
            0..=64 => Records::Packed64(sort(len, &layout, key)?),
            65..=128 => Records::Packed128(sort(len, &layout, key)?),
            _ => Records::Unpacked(sort(len, &layout, key)?),
        };
        Ok(Self { layout, records })
    }

    /// The place of rank `rank`, and its tuple's position.
    #[inline(always)]
    pub fn get(&self, rank: usize) -> ((u64, u64), usize) {
        let bits = self.layout.position_bits;
        // Each arm decodes by itself, so that the narrow one does no 128-bit shifts.
        let decode = |(key, position)| (self.layout.place(key), position);
        match &self.records {
            Records::Packed64(records) => decode(records[rank].unpack(bits)),
            Records::Packed128(records) => decode(records[rank].unpack(bits)),
            Records::Unpacked(records) => decode(records[rank].unpack(bits)),
        }
    }
}

fn sort<R: Record>(len: usize, layout: &Layout, key: impl Fn(usize) -> u128 + Sync) -> Result<Array<R>> {
    let tasks = threads::task_count(len * 8).min(2 * threads::limit());
    let bucket_bits = (len / BUCKET).max(tasks).min(MOST_BUCKETS).ilog2().min(layout.place_bits);
    let bucket_of = |key: u128| (key >> (layout.place_bits - bucket_bits)) as usize;
    let share = |task| threads::share(len, task, tasks);
    let mut cursors = threads::try_map(tasks, |task| {
        let mut counts = vec![0; 1 << bucket_bits];
        match bucket_bits {
            0 => counts[0] = share(task).len(),
            _ => share(task).for_each(|position| counts[bucket_of(key(position))] += 1),
        }
        Ok(counts)
    })?;
    let mut next = 0;
    let mut claim = |count: &mut usize| next += std::mem::replace(count, next);
    (0..1 << bucket_bits).for_each(|bucket| cursors.iter_mut().for_each(|counts| claim(&mut counts[bucket])));

    let mut records = Array::<R>::workspace(len)?;
    let shared = SharedSlice::new(&mut records);
    threads::for_each(tasks, |task| {
        let mut cursors = cursors[task].clone();
        for position in share(task) {
            let (key, bits) = (key(position), layout.position_bits);
            let cursor = &mut cursors[bucket_of(key)];
            // SAFETY: the counts give each task its own positions in each bucket.
            unsafe { shared.set(*cursor, R::pack(key, position, bits)) };
            *cursor += 1;
        }
    });
    let bucket = |at: usize| -> Range<usize> { cursors[0][at]..cursors[0].get(at + 1).copied().unwrap_or(len) };
    threads::try_for_each_with(
        1 << bucket_bits,
        || Array::workspace(0),
        |spare, at| {
            // SAFETY: the buckets are disjoint.
            sort_bucket(unsafe { shared.part(bucket(at)) }, spare, layout, layout.place_bits - bucket_bits)
        },
    )?;
    Ok(records)
}

/// Sorts records that are in order of position, and whose keys differ only in their low `bits`.
fn sort_bucket<R: Record>(records: &mut [R], spare: &mut Array<R>, layout: &Layout, bits: u32) -> Result<()> {
    let len = records.len();
    let passes = bits.div_ceil(len.max(2).ilog2().min(DIGIT_BITS));
    // A radix pass costs about as much as three levels of comparisons, as long as it stays in cache.
    if 3 * passes > len.max(1).ilog2() || size_of_val(records) > 1 << 24 {
        records.sort_unstable_by_key(R::order);
        return Ok(());
    }
    if spare.len() < len {
        *spare = Array::workspace(len)?;
    }
    let (mut from, mut to, mut cursors) = (records, &mut spare[..len], [0u32; 1 << DIGIT_BITS]);
    for pass in 0..passes {
        let width = bits.div_ceil(passes);
        let digit =
            |record: &R| (record.unpack(layout.position_bits).0 >> (pass * width)) as usize & ((1 << width) - 1);
        let (cursors, mut next) = (&mut cursors[..1 << width], 0);
        cursors.fill(0);
        from.iter().for_each(|record| cursors[digit(record)] += 1);
        cursors.iter_mut().for_each(|count| next += std::mem::replace(count, next));
        for record in &*from {
            let cursor = &mut cursors[digit(record)];
            to[*cursor as usize] = *record;
            *cursor += 1;
        }
        (from, to) = (to, from);
    }
    if passes % 2 == 1 {
        to.copy_from_slice(from);
    }
    Ok(())
}
