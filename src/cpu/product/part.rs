//! The pieces of a product that tasks compute, and joining them.

use super::Problem;
use super::sums::Sums;
use crate::base::{Result, reserve};
use crate::cpu::assemble::{Contents, assemble};
use crate::cpu::batch::ABSENT;
use crate::storage::{Store, Values};

/// Consecutive entries of the result.
#[derive(Default)]
pub struct Part {
    /// Each line's major, and the end of its entries.
    lines: Vec<(u64, usize)>,
    /// Each entry's minor, and the number of its sum.
    pub entries: Vec<(u64, usize)>,
}

impl Part {
    /// Gives this major to the entries added since the last call.
    #[inline]
    pub fn end_line(&mut self, major: u64) -> Result<()> {
        if self.entries.len() > self.lines.last().map_or(0, |line| line.1) {
            reserve(&mut self.lines, 1)?;
            self.lines.push((major, self.entries.len()));
        }
        Ok(())
    }
}

/// The store of `parts`, which are in order and do not overlap.
pub fn concatenate(problem: &Problem, shape: (u64, u64), parts: &[(Part, impl Sums)]) -> Result<Store> {
    let parts: Vec<_> = parts.iter().map(|(part, sums)| (part, sums.bytes())).collect();
    concatenate_bytes(problem, shape, &parts)
}

fn concatenate_bytes(problem: &Problem, shape: (u64, u64), parts: &[(&Part, &[u8])]) -> Result<Store> {
    let ty = problem.product.semiring.add.ty();
    let contents = match &problem.product.iso {
        Some(value) => Contents::Iso(value.clone()),
        None => Contents::copied_per_task(ty, |task| Values { ty, bytes: parts[task].1, iso: false }),
    };
    assemble(shape, &contents, parts.len(), &|task, sink| {
        let (part, mut start) = (parts[task].0, 0);
        for &(major, end) in &part.lines {
            sink.line(major);
            part.entries[start..end].iter().for_each(|&(minor, sum)| sink.push(minor, sum, ABSENT));
            start = end;
        }
    })
}
