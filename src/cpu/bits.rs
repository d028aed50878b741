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
/// members do.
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
}

/// Turns words of members into short lists of them.
pub struct MemberList {
    members: [u64; 2 * WORD],
    len: usize,
}

impl Default for MemberList {
    #[inline]
    fn default() -> Self {
        Self { members: [0; 2 * WORD], len: 0 }
    }
}

impl MemberList {
    /// `take` gets the members both as `u64` and as `usize`.
    #[inline(always)]
    pub fn add(&mut self, first: usize, word: u64, take: &mut impl FnMut(&[u64], &[usize])) {
        let mut len = self.len;
        for member in ones(word, first) {
            self.members[len] = member as u64;
            len += 1;
        }
        self.len = len;
        if len > WORD {
            self.finish(take);
        }
    }

    pub fn finish(&mut self, take: &mut impl FnMut(&[u64], &[usize])) {
        let members = &self.members[..std::mem::take(&mut self.len)];
        take(members, bytemuck::cast_slice(members));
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
    Ok(threads::try_map(tasks, |task| Ok(sum_of_flags(&bytes[threads::share(bytes.len(), task, tasks)])))?.iter().sum())
}

/// As [`count_ones`], on this thread.
pub fn sum_of_flags(bytes: &[u8]) -> u64 {
    // Short chunks let the sums stay in bytes, a vector of them at a time.
    bytes.chunks(224).map(|chunk| u64::from(chunk.iter().fold(0u8, |sum, &byte| sum.wrapping_add(byte)))).sum()
}
