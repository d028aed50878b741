//! Sets of small integers as bits, which stay in cache where bytes would not.

use crate::base::{Array, Result, threads};
use crate::storage::pack_bits;

const WORD: usize = u64::BITS as usize;

pub struct Bits(Array<u64>);

impl Bits {
    /// An empty set of members below `capacity`.
    pub fn new(capacity: usize) -> Result<Self> {
        Array::scratch(capacity.div_ceil(WORD)).map(Self)
    }

    /// The positions of the bytes that are 1, where all others are 0.
    pub fn of_bytes(bytes: &[u8]) -> Result<Self> {
        Array::from_fn(bytes.len().div_ceil(WORD), |word| pack_bits(&bytes[word * WORD..])).map(Self)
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

    pub fn count_and_clear(&mut self) -> usize {
        let mut count = 0;
        self.drain_words(|_, word| count += word.count_ones() as usize);
        count
    }

    /// Empties the set, calling `visit(first member of the word, word)` for its words in order.
    #[inline(always)]
    pub fn drain_words(&mut self, mut visit: impl FnMut(usize, u64)) {
        for (group, summary) in self.in_use.0.iter_mut().enumerate() {
            for at in ones(std::mem::take(summary), group * WORD) {
                visit(at * WORD, self.words[at]);
            }
        }
    }

    /// Uses the set up.
    pub fn ranks(&mut self) -> Result<Ranks<'_>> {
        let (mut before, mut len) = (Array::workspace(self.words.len())?, 0);
        self.drain_words(|first, word| (before[first / WORD], len) = (len, len + word.count_ones()));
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
pub fn ones(mut word: u64, first: usize) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (word != 0).then(|| first + word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        position
    })
}

/// How many of `bytes`, each 0 or 1, are 1.
pub fn count_ones(bytes: &[u8]) -> Result<u64> {
    let tasks = threads::task_count(bytes.len() / 16);
    // Short chunks let the sums stay in bytes, a vector of them at a time.
    let sum = |chunk: &[u8]| u64::from(chunk.iter().fold(0u8, |sum, &byte| sum.wrapping_add(byte)));
    let count = |task| Ok(bytes[threads::share(bytes.len(), task, tasks)].chunks(224).map(sum).sum::<u64>());
    Ok(threads::try_map(tasks, count)?.into_iter().sum())
}
