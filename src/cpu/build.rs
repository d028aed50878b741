//! A store from tuples in any order, with duplicates combined in the order given.

use std::sync::atomic::{AtomicBool, Ordering};

use super::assemble::{Contents, Evaluator, assemble_within};
use super::batch::{BATCH, Batch, BinaryKernel, Reader, bytes_of, pieces};
use super::sort::SortedPlaces;
use crate::algebra::{BinaryOp, Coordinates, Type, Value};
use crate::base::{Result, threads};
use crate::storage::{IndexSlice, Orientation, Store, Values};
use crate::{ensure, with_indices};

#[derive(Clone, Copy)]
pub struct Tuples<'a> {
    /// `None` when every major is 0, as in a vector.
    pub majors: Option<IndexSlice<'a>>,
    pub minors: IndexSlice<'a>,
    pub values: Values<'a>,
}

/// What to do with tuples that share a place.
#[derive(Clone, Copy)]
pub enum Duplicates<'a> {
    Refuse,
    KeepLast,
    /// The operator must not be positional.
    Combine(&'a BinaryOp),
}

impl<'a> Duplicates<'a> {
    pub fn operator(self) -> Option<&'a BinaryOp> {
        if let Self::Combine(op) = self { Some(op) } else { None }
    }

    /// Fails if tuples do share a place, and must not.
    pub fn check(self, repeats: bool) -> Result<()> {
        let refused = matches!(self, Self::Refuse) && repeats;
        ensure!(!refused, InvalidValue, "duplicates appear in the tuples, and no operator was given to combine them");
        Ok(())
    }
}

impl Tuples<'_> {
    #[inline(always)]
    fn place(&self, position: usize) -> (u64, u64) {
        (self.majors.map_or(0, |majors| majors.get(position)), self.minors.get(position))
    }
}

/// The least and greatest major and minor among some tuples, and whether they are in order.
#[derive(Clone, Copy)]
pub struct Extent {
    least: (u64, u64),
    pub greatest: (u64, u64),
    pub sorted: bool,
}

impl Extent {
    const EMPTY: Self = Self { least: (u64::MAX, u64::MAX), greatest: (0, 0), sorted: true };

    /// The extent, if every tuple lies within `shape`. `orientation` only words errors.
    pub fn checked(tuples: &Tuples, shape: (u64, u64), orientation: Orientation) -> Result<Self> {
        if tuples.minors.is_empty() {
            return Ok(Self::EMPTY);
        }
        let extent = Self::of(tuples)?;
        let ((row, col), (rows, cols)) = (orientation.order(extent.greatest), orientation.order(shape));
        ensure!(row < rows, IndexOutOfBounds, "row index {row} is out of range for {rows} rows");
        ensure!(col < cols, IndexOutOfBounds, "column index {col} is out of range for {cols} columns");
        Ok(extent)
    }

    fn of(tuples: &Tuples) -> Result<Self> {
        let len = tuples.minors.len();
        let tasks = threads::task_count(len);
        let of_share = |task| {
            let own = threads::share(len, task, tasks);
            let bounds = |indices: IndexSlice| {
                with_indices!(indices.part(own.clone()), |indices| {
                    indices.iter().fold((u64::MAX, 0), |(least, most), &index| {
                        (least.min(index.into()), u64::from(index).max(most))
                    })
                })
            };
            let (majors, minors) = (tuples.majors.map_or((0, 0), bounds), bounds(tuples.minors));
            let sorted =
                (own.start.max(1)..own.end).all(|position| tuples.place(position - 1) <= tuples.place(position));
            Ok(Self { least: (majors.0, minors.0), greatest: (majors.1, minors.1), sorted })
        };
        Ok(threads::try_map(tasks, of_share)?.into_iter().fold(Self::EMPTY, Self::join))
    }

    #[inline(always)]
    fn join(self, other: Self) -> Self {
        Self {
            least: (self.least.0.min(other.least.0), self.least.1.min(other.least.1)),
            greatest: (self.greatest.0.max(other.greatest.0), self.greatest.1.max(other.greatest.1)),
            sorted: self.sorted & other.sorted,
        }
    }
}

/// The tuples in order of place.
struct Ranked<'a> {
    tuples: &'a Tuples<'a>,
    sorted: Option<SortedPlaces>,
}

impl Ranked<'_> {
    #[inline(always)]
    fn get(&self, rank: usize) -> ((u64, u64), usize) {
        match &self.sorted {
            Some(sorted) => sorted.get(rank),
            None => (self.tuples.place(rank), rank),
        }
    }

    /// The first rank from `rank` on that starts a new place.
    #[inline]
    fn boundary(&self, rank: usize) -> usize {
        let len = self.tuples.minors.len();
        if rank == 0 {
            return 0;
        }
        let previous = self.get(rank - 1).0;
        (rank..len).find(|&rank| self.get(rank).0 != previous).unwrap_or(len)
    }

    fn positions<'b>(&self, ranks: impl Iterator<Item = usize>, room: &'b mut [usize; BATCH]) -> &'b [usize] {
        let mut len = 0;
        for rank in ranks {
            room[len] = self.get(rank).1;
            len += 1;
        }
        &room[..len]
    }
}

/// The result has the type `ty`, or that of the combining operator's result. `orientation` only words errors.
pub fn build(
    shape: (u64, u64),
    orientation: Orientation,
    tuples: &Tuples,
    duplicates: Duplicates,
    ty: Type,
) -> Result<Store> {
    build_within(shape, Extent::checked(tuples, shape, orientation)?, tuples, duplicates, ty)
}

/// As [`build`], for tuples whose extent is known.
pub fn build_within(
    shape: (u64, u64),
    Extent { least, greatest, sorted }: Extent,
    tuples: &Tuples,
    duplicates: Duplicates,
    ty: Type,
) -> Result<Store> {
    let len = tuples.minors.len();
    let ty = duplicates.operator().map_or(ty, BinaryOp::z_type);
    if len == 0 {
        return Store::empty(ty, shape);
    }
    let sort = || SortedPlaces::new(len, |position| tuples.place(position), least, greatest);
    let ranked = Ranked { tuples, sorted: (!sorted).then(sort).transpose()? };

    let contents = match (duplicates, tuples.values.iso_value()) {
        (Duplicates::Combine(op), _) => Contents::computed(ty, |_| combiner(&ranked, op)),
        (_, Some(value)) => Contents::Iso(value.cast(ty)),
        (_, None) => Contents::computed(ty, |_| last_of_each(&ranked, ty)),
    };
    let (tasks, repeats) = (threads::task_count(len * 4), AtomicBool::new(false));
    // An entry's left and right slots are the range of its tuples' ranks.
    let store = assemble_within(shape, &contents, tasks, len, &|task, sink| {
        let share = threads::share(len, task, tasks);
        let (mut first, end, mut repeated) = (ranked.boundary(share.start), ranked.boundary(share.end), false);
        if first >= end {
            return;
        }
        let mut place = ranked.get(first).0;
        sink.line(place.0);
        for rank in first + 1..end {
            let next = ranked.get(rank).0;
            repeated |= next == place;
            if next != place {
                sink.push(place.1, std::mem::replace(&mut first, rank), rank);
                if next.0 != place.0 {
                    sink.line(next.0);
                }
                place = next;
            }
        }
        sink.push(place.1, first, end);
        repeats.fetch_or(repeated, Ordering::Relaxed);
    })?;
    duplicates.check(repeats.into_inner()).map(|()| store)
}

fn last_of_each<'a>(ranked: &'a Ranked, ty: Type) -> Result<Evaluator<'a>> {
    let (values, mut room) = (&ranked.tuples.values, [0; BATCH]);
    let mut reader = Reader::new(values.ty, Some(ty))?;
    Ok(Box::new(move |batch, out| {
        let positions = ranked.positions(batch.right().iter().map(|end| end - 1), &mut room);
        out.copy_from_slice(reader.gather(values, positions));
    }))
}

fn combiner<'a>(ranked: &'a Ranked, op: &'a BinaryOp) -> Result<Evaluator<'a>> {
    const NOWHERE: Coordinates = Coordinates { rows: &[], cols: &[] };
    let (values, ty, mut room) = (&ranked.tuples.values, op.z_type(), [0; BATCH]);
    let mut reader = Reader::new(values.ty, Some(ty))?;
    let mut mixed = (!op.is_closed()).then(|| BinaryKernel::new(op, ty, values.ty, ty)).transpose()?;
    Ok(Box::new(move |batch: &Batch, out: &mut [u8]| {
        out.copy_from_slice(reader.gather(values, ranked.positions(batch.left().iter().copied(), &mut room)));
        let ranges = batch.left().iter().zip(batch.right()).enumerate();
        let mut later = ranges.flat_map(|(entry, (first, end))| (first + 1..*end).map(move |rank| (entry, rank)));
        if let Some(kernel) = &mut mixed {
            return later.for_each(|(entry, rank)| {
                let sum = &mut out[bytes_of(entry..entry + 1, ty)];
                let so_far = Values { ty, bytes: sum, iso: true };
                let new = kernel.run((&so_far, &[0], NOWHERE), (values, &[ranked.get(rank).1], NOWHERE));
                sum.copy_from_slice(new);
            });
        }
        let mut entries = [0; BATCH];
        for piece in pieces(batch.left()[0] + batch.len()..batch.right()[batch.len() - 1]) {
            let ranks = entries.iter_mut().zip(later.by_ref().take(piece.len())).map(|(target, (entry, rank))| {
                *target = entry;
                rank
            });
            let positions = ranked.positions(ranks, &mut room);
            op.scatter(out, &entries[..piece.len()], reader.gather(values, positions));
        }
    }))
}

/// The one value that all of `values` have, if they do.
pub fn uniform_value(values: &Values) -> Option<Value> {
    let (size, bytes) = (values.ty.size(), values.bytes);
    let shifted = bytes.get(size..)?;
    // Equal to itself shifted by one value; comparing stops at the first difference.
    (values.iso || *shifted == bytes[..shifted.len()]).then(|| values.value(0))
}
