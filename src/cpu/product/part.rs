//! The pieces of a product that tasks compute, and joining them.

use super::Problem;
use crate::base::{Result, reserve};
use crate::cpu::assemble::{Contents, assemble};
use crate::storage::{IndexSlice, Line, Store, Width};

/// Consecutive entries of the result.
pub struct Part {
    /// Each line's major, and the end of its entries.
    lines: Vec<(u64, usize)>,
    minors: Minors,
    sums: Vec<u8>,
}

enum Minors {
    Narrow(Vec<u32>),
    Wide(Vec<u64>),
}

impl Part {
    pub fn new(minors: u64) -> Self {
        let minors = match Width::holding(minors) {
            Width::W32 => Minors::Narrow(Vec::new()),
            Width::W64 => Minors::Wide(Vec::new()),
        };
        Self { lines: Vec::new(), minors, sums: Vec::new() }
    }

    /// Adds entries to the line `major`, which must be the last one or a later one.
    pub fn extend(&mut self, major: u64, minors: &[u64], sums: &[u8]) -> Result<()> {
        if minors.is_empty() {
            return Ok(());
        }
        match &mut self.minors {
            Minors::Narrow(list) => reserve(list, minors.len()).map(|()| list.extend(minors.iter().map(|&j| j as u32))),
            Minors::Wide(list) => reserve(list, minors.len()).map(|()| list.extend(minors)),
        }?;
        reserve(&mut self.sums, sums.len())?;
        self.sums.extend_from_slice(sums);
        self.lines.pop_if(|line| line.0 == major);
        reserve(&mut self.lines, 1)?;
        self.lines.push((major, self.minors().len()));
        Ok(())
    }

    fn minors(&self) -> IndexSlice<'_> {
        match &self.minors {
            Minors::Narrow(list) => IndexSlice::Narrow(list),
            Minors::Wide(list) => IndexSlice::Wide(list),
        }
    }
}

/// The store of `parts`, which are in order and do not overlap.
pub fn concatenate(problem: &Problem, shape: (u64, u64), parts: &[Part]) -> Result<Store> {
    let ty = problem.ty();
    let contents = match &problem.product.iso {
        Some(value) => Contents::Iso(value.clone()),
        None => Contents::Moved(ty, Box::new(|task| &parts[task].sums)),
    };
    assemble(shape, &contents, parts.len(), &|task, sink| {
        let (part, mut start) = (&parts[task], 0);
        for &(major, end) in &part.lines {
            sink.line(major);
            sink.push_line(Line::sparse(part.minors(), std::mem::replace(&mut start, end)..end));
        }
    })
}
