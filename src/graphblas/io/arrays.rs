//! A store as the five arrays that cross the interface, by pack, by container or in a blob.

use std::sync::Arc;

use super::check;
use super::layout::Widths;
use crate::algebra::Type;
use crate::base::Result;
use crate::base::allocator::Allocator;
use crate::graphblas::format::{to_format, without_iso};
use crate::graphblas::matrix::{State, require_valid_shape};
use crate::graphblas::operand::Operand;
use crate::storage::{Buffer, Format, Indices, Orientation, Pattern, Store, Width};
use crate::{ensure, note};

/// In the order in which a blob holds them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Offsets,
    List,
    Present,
    Indices,
    Values,
}

impl Part {
    pub const ALL: [Self; 5] = [Self::Offsets, Self::List, Self::Present, Self::Indices, Self::Values];

    pub fn belongs_to(self, format: Format) -> bool {
        match self {
            Self::Offsets | Self::Indices => matches!(format, Format::Hypersparse | Format::Sparse),
            Self::List => format == Format::Hypersparse,
            Self::Present => format == Format::Bitmap,
            Self::Values => true,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Offsets => "the array of offsets",
            Self::List => "the hyperlist",
            Self::Present => "the bitmap",
            Self::Indices => "the array of indices",
            Self::Values => "the array of values",
        }
    }
}

/// All that describes a store but its arrays.
#[derive(Clone, Copy)]
pub struct Outline {
    pub ty: Type,
    /// Majors and minors.
    pub shape: (u64, u64),
    pub format: Format,
    /// Counts only if hypersparse.
    pub lines: u64,
    /// Does not count if full.
    pub nvals: u64,
    pub iso: bool,
    pub widths: Widths,
}

impl Outline {
    pub fn of(store: &Store) -> Self {
        let (format, lines, widths) = (store.format(), store.lines() as u64, Widths::of(store));
        Self { ty: store.ty, shape: store.shape(), format, lines, nvals: store.nvals, iso: store.iso, widths }
    }

    /// The number of elements in an array, saturating.
    pub fn len(&self, part: Part) -> u64 {
        let places = self.shape.0.saturating_mul(self.shape.1);
        match (part, self.format) {
            _ if !part.belongs_to(self.format) => 0,
            (Part::Offsets, Format::Sparse) => self.shape.0.saturating_add(1),
            (Part::Offsets, _) => self.lines.saturating_add(1),
            (Part::List, _) => self.lines,
            (Part::Values, _) if self.iso => 1,
            (_, Format::Bitmap | Format::Full) => places,
            _ => self.nvals,
        }
    }

    pub fn element_size(&self, part: Part) -> usize {
        match part {
            Part::Offsets => self.widths.offsets.bytes(),
            Part::List => self.widths.majors.bytes(),
            Part::Present => 1,
            Part::Indices => self.widths.minors.bytes(),
            Part::Values => self.ty.size(),
        }
    }

    /// The bytes in use in an array, saturating.
    pub fn bytes(&self, part: Part) -> u64 {
        self.len(part).saturating_mul(self.element_size(part) as u64)
    }
}

/// The store's array of this kind, if it has one.
pub fn buffer_of(store: &Store, part: Part) -> Option<&Buffer> {
    match (part, &store.pattern) {
        (Part::Offsets, Pattern::Hypersparse { offsets, .. } | Pattern::Sparse { offsets, .. }) => {
            Some(&offsets.buffer)
        }
        (Part::Indices, Pattern::Hypersparse { indices, .. } | Pattern::Sparse { indices, .. }) => {
            Some(&indices.buffer)
        }
        (Part::List, Pattern::Hypersparse { list, .. }) => Some(&list.buffer),
        (Part::Present, Pattern::Bitmap { present }) => Some(present),
        (Part::Values, _) => Some(&store.values),
        _ => None,
    }
}

/// What incoming arrays may get wrong without being refused.
#[derive(Clone, Copy)]
pub struct Tolerance {
    /// Lines out of order are sorted.
    pub unsorted: bool,
    /// A bitmap's entries are counted.
    pub miscounted: bool,
}

impl Tolerance {
    pub const NONE: Self = Self { unsorted: false, miscounted: false };
    pub const ALL: Self = Self { unsorted: true, miscounted: true };
}

/// Arrays from outside, of which nothing is known yet.
pub struct Incoming {
    pub outline: Outline,
    /// Each array with the number of its bytes that may be read.
    arrays: [Option<(Buffer, u64)>; 5],
}

impl Incoming {
    pub fn new(outline: Outline) -> Self {
        Self { outline, arrays: Default::default() }
    }

    pub fn put(&mut self, part: Part, buffer: Buffer, bytes: u64) {
        self.arrays[part as usize] = Some((buffer, bytes));
    }

    fn sized(&self, part: Part) -> Result<Buffer> {
        let (array, needed) = (&self.arrays[part as usize], self.outline.bytes(part));
        let given = array.as_ref().map_or(0, |&(_, bytes)| bytes);
        ensure!(given >= needed, InvalidValue, "{} has {given} bytes, and needs {needed}", part.name());
        array.as_ref().map_or_else(Buffer::zeros, |(buffer, _)| Ok(buffer.clone()))
    }

    fn indices(&self, part: Part, width: Width) -> Result<Indices> {
        Ok(Indices { buffer: self.sized(part)?, width })
    }

    /// The number of entries that the offsets of a sparse format state.
    pub fn last_offset(&self) -> Result<u64> {
        let len = self.outline.len(Part::Offsets) as usize;
        Ok(self.indices(Part::Offsets, self.outline.widths.offsets)?.host(len)?.get(len - 1))
    }

    /// A valid store of these arrays, which it shares unless they had to be repaired. None of them is changed.
    pub fn into_store(self, tolerance: Tolerance) -> Result<Store> {
        let Outline { ty, shape, format, lines, mut nvals, iso, widths } = self.outline;
        require_valid_shape(shape)?;
        if Part::Offsets.belongs_to(format) {
            let stated = self.last_offset()?;
            ensure!(stated == nvals, InvalidValue, "the offsets end at {stated}, and there are {nvals} entries");
        }
        let (offsets, indices) =
            (self.indices(Part::Offsets, widths.offsets)?, self.indices(Part::Indices, widths.minors)?);
        let pattern = match format {
            Format::Hypersparse => {
                ensure!(lines <= shape.0, InvalidValue, "the hyperlist has {lines} of only {} lines", shape.0);
                let list = self.indices(Part::List, widths.majors)?;
                Pattern::Hypersparse { lines: lines as usize, list, offsets, indices }
            }
            Format::Sparse => Pattern::Sparse { offsets, indices },
            Format::Bitmap => {
                let places = self.outline.len(Part::Present);
                ensure!(nvals <= places, InvalidValue, "{nvals} entries do not fit in {places} places");
                Pattern::Bitmap { present: self.sized(Part::Present)? }
            }
            Format::Full => {
                nvals = shape.0.saturating_mul(shape.1);
                Pattern::Full
            }
        };
        note!("format={format:?} nvals={nvals}");
        let store = check::valid(Store::new(ty, shape, nvals, pattern, self.sized(Part::Values)?, iso), tolerance)?;
        let store = widths.at_least(Widths::narrowest(&store)).given_to(&store)?;
        if format == Format::Hypersparse && shape.0 <= 1 { to_format(&store, Format::Sparse) } else { Ok(store) }
    }
}

/// How a caller wants a matrix's arrays.
#[derive(Clone, Copy)]
pub struct Request {
    pub orientation: Orientation,
    pub format: Format,
    pub accepts_iso: bool,
    /// The allocator that it will free them with.
    pub heap: Allocator,
}

impl State {
    /// Empties the matrix, and gives its entries in wide arrays that nothing else uses. A failure loses no entry.
    pub fn unpack(&mut self, request: Request) -> Result<Store> {
        self.require_writable()?;
        let Request { orientation, format, accepts_iso, heap } = request;
        let contents = self.finished()?.clone();
        let is_complete = contents.store.is_complete();
        ensure!(format != Format::Full || is_complete, InvalidValue, "a matrix with missing entries is not full");
        let oriented = contents.ready(orientation).map_or_else(|| contents.clone().into_oriented(orientation), Ok)?;
        let mut store = Widths::WIDE.given_to(&to_format(&oriented, format)?)?;
        if !accepts_iso {
            store = without_iso(&store)?;
        }
        let empty = Operand::new(Store::empty(store.ty, store.shape())?, orientation);
        drop((contents, oriented));

        // Arrays are handed over without a copy only once the old contents are gone. Those are kept just when the
        // converted store could not take their place.
        let stands_in = orientation == self.orientation() && (format != Format::Hypersparse || store.majors > 1);
        let old = Some(self.set_contents(empty)).filter(|_| !stands_in);
        let outcome = store.buffers_mut().try_for_each(|buffer| buffer.make_exportable(heap));
        if let Err(error) = outcome {
            self.set_contents(old.unwrap_or(Operand { store: Arc::new(store), orientation }));
            return Err(error);
        }
        Ok(store)
    }
}
