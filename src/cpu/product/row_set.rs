//! The set of minors in the row being formed, which gives each a cell and lists them in order.

use crate::base::{Array, Result, reserve};
use crate::cpu::bits::{MemberList, SparseBits, sum_of_flags};
use crate::storage::pack_bits;

/// With a bit for every minor when that is affordable, else hashed.
pub enum RowSet {
    /// A minor is its own cell.
    Direct(SparseBits),
    /// The same with a byte a minor, for rows so full that a pass over all minors is cheap.
    Crowded(Array<u8>),
    Hashed(HashSet),
}

pub struct HashSet {
    /// One more than each cell's minor, or 0.
    keys: Array<u64>,
    shift: u32,
    members: Vec<(u64, usize)>,
}

impl RowSet {
    /// A bit and a cell for every minor are affordable while there are at most this many minors a term.
    const MINORS_PER_TERM: u64 = 64;

    /// Rows are crowded from one term for this many minors.
    const CROWDED: u64 = 16;

    /// A set for one thread's `terms`, of which an average row has `row_terms`.
    pub fn new(minors: u64, terms: usize, row_terms: usize) -> Result<Self> {
        if minors / Self::CROWDED <= row_terms as u64 {
            return Array::scratch(minors as usize).map(Self::Crowded);
        }
        Ok(match minors / Self::MINORS_PER_TERM <= terms as u64 && minors <= u32::MAX.into() {
            true => Self::Direct(SparseBits::new(minors as usize)?),
            false => Self::Hashed(HashSet { keys: Array::scratch(0)?, shift: 0, members: Vec::new() }),
        })
    }

    /// Readies the empty set for up to `most` members, and gives the number of cells that they may take.
    pub fn begin(&mut self, most: usize) -> Result<usize> {
        match self {
            Self::Direct(bits) => Ok(bits.capacity()),
            Self::Crowded(marks) => Ok(marks.len()),
            Self::Hashed(set) => {
                let cells = (2 * most.max(1)).next_power_of_two();
                if cells > set.keys.len() {
                    set.keys = Array::scratch(cells)?;
                }
                set.shift = u64::BITS - cells.ilog2();
                reserve(&mut set.members, most).map(|()| cells)
            }
        }
    }

    /// The minor's cell, and whether it is new.
    #[inline]
    pub fn insert(&mut self, minor: u64) -> (usize, bool) {
        match self {
            Self::Direct(bits) => (minor as usize, bits.insert(minor as usize)),
            Self::Crowded(marks) => (minor as usize, std::mem::replace(&mut marks[minor as usize], 1) == 0),
            Self::Hashed(set) => set.insert(minor),
        }
    }

    /// Empties the set, and gives the number of its members.
    pub fn count_and_clear(&mut self) -> usize {
        match self {
            Self::Direct(bits) => bits.count_and_clear(),
            Self::Crowded(marks) => (sum_of_flags(marks) as usize, marks.fill(0)).0,
            Self::Hashed(set) => set.members.drain(..).map(|(_, cell)| set.keys[cell] = 0).count(),
        }
    }

    /// Empties the set, passing `take` its minors in order, a batch at a time, with their cells.
    pub fn drain(&mut self, mut take: impl FnMut(&[u64], &[usize])) {
        let mut list = MemberList::default();
        match self {
            Self::Direct(bits) => bits.drain_words(|first, word| list.add(first, word, &mut take)),
            Self::Crowded(marks) => {
                (0..marks.len()).step_by(64).for_each(|first| list.add(first, pack_bits(&marks[first..]), &mut take));
                marks.fill(0);
            }
            Self::Hashed(set) => {
                set.members.sort_unstable_by_key(|member| member.0);
                set.members.iter().for_each(|&(minor, cell)| take(&[minor], &[cell]));
                self.count_and_clear();
            }
        }
        list.finish(&mut take);
    }
}

impl HashSet {
    #[inline]
    fn insert(&mut self, minor: u64) -> (usize, bool) {
        let mut cell = (minor.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> self.shift) as usize;
        while self.keys[cell] != 0 {
            if self.keys[cell] == minor + 1 {
                return (cell, false);
            }
            cell = (cell + 1) & (usize::MAX >> self.shift);
        }
        self.keys[cell] = minor + 1;
        self.members.push((minor, cell));
        (cell, true)
    }
}
