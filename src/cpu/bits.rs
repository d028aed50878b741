//! Sets of small integers as bits, which stay in cache where bytes would not.

use crate::base::{Array, Result};

const WORD: usize = u64::BITS as usize;

pub struct Bits(Array<u64>);

impl Bits {
    /// An empty set of members below `capacity`.
    pub fn new(capacity: usize) -> Result<Self> {
        Array::scratch(capacity.div_ceil(WORD)).map(Self)
    }

    /// The positions of the bytes that are 1, where all others are 0.
    pub fn of_bytes(bytes: &[u8]) -> Result<Self> {
        // The product carries the low bit of each of eight bytes into the top byte.
        let pack = |eight: [u8; 8]| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let word = |at: usize| match bytes[at * WORD..].first_chunk::<WORD>() {
            Some(whole) => whole.as_chunks().0.iter().rev().fold(0, |word, &eight| word << 8 | pack(eight)),
            None => bytes[at * WORD..].iter().rev().fold(0, |word, &byte| word << 1 | u64::from(byte)),
        };
        Array::from_fn(bytes.len().div_ceil(WORD), word).map(Self)
    }

    #[inline(always)]
    pub fn contains(&self, member: usize) -> bool {
        self.0[member / WORD] >> (member % WORD) & 1 == 1
    }

    #[inline(always)]
    pub fn insert(&mut self, member: usize) {
        self.0[member / WORD] |= 1 << (member % WORD);
    }

    /// Removes a member and those that share its word.
    #[inline(always)]
    pub fn clear_around(&mut self, member: usize) {
        self.0[member / WORD] = 0;
    }
}

/// Bits with a summary bit for each word in use, so that making, listing and clearing the set cost little more than its
/// members do. Members must be below 2^32.
pub struct SparseBits {
    /// A word means nothing unless it is in use.
    words: Array<u64>,
    in_use: Bits,
}

impl SparseBits {
    pub fn new(capacity: usize) -> Result<Self> {
        let words = capacity.div_ceil(WORD);
        Ok(Self { words: Array::workspace(words)?, in_use: Bits::new(words)? })
    }

    pub fn capacity(&self) -> usize {
        self.words.len() * WORD
    }

    /// True if the member is new.
    #[inline(always)]
    pub fn insert(&mut self, member: usize) -> bool {
        let (at, bit) = (member / WORD, 1 << (member % WORD));
        let old = self.words[at] & u64::from(self.in_use.contains(at)).wrapping_neg();
        self.in_use.insert(at);
        self.words[at] = old | bit;
        old & bit == 0
    }

    fn words_in_use(&self) -> impl Iterator<Item = usize> {
        self.in_use.0.iter().enumerate().flat_map(|(at, &summary)| ones(summary, at * WORD))
    }

    pub fn count_and_clear(&mut self) -> usize {
        let count = self.words_in_use().map(|at| self.words[at].count_ones() as usize).sum();
        self.in_use.0.fill(0);
        count
    }

    /// Empties the set, visiting its members in order.
    #[inline(always)]
    pub fn drain(&mut self, mut visit: impl FnMut(usize)) {
        self.words_in_use().for_each(|at| ones(self.words[at], at * WORD).for_each(&mut visit));
        self.in_use.0.fill(0);
    }

    pub fn ranks(&self) -> Result<Ranks<'_>> {
        let (mut before, mut len) = (Array::workspace(self.words.len())?, 0);
        self.words_in_use().for_each(|at| (before[at], len) = (len, len + self.words[at].count_ones()));
        Ok(Ranks { words: &self.words, before, len: len as usize })
    }
}

/// Where each member of a set stands among them all.
pub struct Ranks<'a> {
    words: &'a [u64],
    before: Array<u32>,
    len: usize,
}

impl Ranks<'_> {
    pub fn members(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn of(&self, member: usize) -> usize {
        let earlier = self.words[member / WORD] & ((1 << (member % WORD)) - 1);
        (self.before[member / WORD] + earlier.count_ones()) as usize
    }
}

/// The positions of a word's ones, counted from `first`.
#[inline(always)]
fn ones(mut word: u64, first: usize) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (word != 0).then(|| first + word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        position
    })
}
