//! Which places a mask allows, and `T<M>`: the entries of a matrix that it allows.

use super::assemble::{Contents, assemble_within};
use super::batch::ABSENT;
use super::bits::Bits;
use super::merge::{for_each_common, intersection};
use super::span::{Cursor, spans};
use crate::algebra::{Type, TypeCode};
use crate::base::{Array, Result, threads};
use crate::for_entries;
use crate::storage::{Line, Store, View};

#[derive(Clone, Copy)]
pub struct Mask<'a> {
    pub view: View<'a>,
    pub structural: bool,
    pub complement: bool,
}

impl Mask<'_> {
    /// Whether a place is allowed, given the slot of the mask's entry there.
    #[inline(always)]
    pub fn allows(&self, entry: Option<usize>) -> bool {
        entry.is_some_and(|slot| self.is_true(slot)) != self.complement
    }

    /// Whether a place in one of the mask's whole lines is allowed.
    #[inline(always)]
    pub fn allows_in(&self, line: &Line, minor: u64) -> bool {
        if !line.is_dense() {
            return self.allows(line.find(minor));
        }
        let slot = line.dense_slot(minor);
        (line.holds(slot) & self.is_true(slot)) != self.complement
    }

    /// Sets `verdicts` to 1 where allowed and 0 elsewhere, for the places of a whole line from the minor `first` on.
    pub fn verdicts(&self, line: Line, first: u64, verdicts: &mut [u8]) {
        let (line, complement) = (line.clip(first..first + verdicts.len() as u64), u8::from(self.complement));
        if let Some(present) = self.view.present.filter(|_| self.structural) {
            return verdicts
                .iter_mut()
                .zip(&present[line.start..])
                .for_each(|(verdict, held)| *verdict = held ^ complement);
        }
        verdicts.fill(complement);
        for_entries!(line, |minor, slot| verdicts[(minor - first) as usize] ^= u8::from(self.is_true(slot)));
    }

    /// The allowed minors of one of the mask's whole lines.
    pub fn allowed_bits(&self, line: Line) -> Result<Bits> {
        let minors = self.view.minors as usize;
        let mut verdicts = Array::<u8>::workspace(minors)?;
        threads::for_each_chunk(&mut verdicts, |first, chunk| self.verdicts(line, first as u64, chunk));
        Bits::of_bytes(&verdicts)
    }

    #[inline(always)]
    pub fn is_true(&self, slot: usize) -> bool {
        self.structural || is_nonzero(self.view.values.ty, self.view.values.at(slot))
    }
}

#[inline]
pub fn is_nonzero(ty: Type, value: &[u8]) -> bool {
    match ty.code() {
        TypeCode::Bool => value[0] != 0,
        TypeCode::Fp32 | TypeCode::Fc32 => value.as_chunks().0.iter().any(|&part| f32::from_ne_bytes(part) != 0.0),
        TypeCode::Fp64 | TypeCode::Fc64 => value.as_chunks().0.iter().any(|&part| f64::from_ne_bytes(part) != 0.0),
        _ => value.iter().any(|&byte| byte != 0),
    }
}

/// The entries of `source` that the mask allows, cast to `ty`.
pub fn restrict(source: &View, mask: &Mask, ty: Type) -> Result<Store> {
    let contents = Contents::copied(source.values, ty);
    if !mask.complement && source.is_dense() {
        return intersection(source, &mask.view, &contents, &|sink, line, mut mask_line| {
            while mask_line.slots() > 0 && line.slots() > 0 {
                sink.fill(|room| {
                    let mut len = 0;
                    for_entries!(mask_line.split_off_front(room.size()), |minor, mask_slot| {
                        room.set(len, minor, line.dense_slot(minor), ABSENT);
                        len += usize::from(line.holds(line.dense_slot(minor)) & mask.is_true(mask_slot));
                    });
                    len
                });
            }
        });
    }
    if !mask.complement {
        return intersection(source, &mask.view, &contents, &|sink, line, mask_line| {
            for_each_common(line, mask_line, |minor, slot, mask_slot| {
                if mask.is_true(mask_slot) {
                    sink.push(minor, slot, ABSENT);
                }
            });
        });
    }
    let spans = spans(&[source])?;
    assemble_within(source.shape(), &contents, spans.len(), source.nvals as usize, &|task, sink| {
        let mut mask_lines = Cursor::new(&mask.view, &spans[task]);
        for (major, line) in Cursor::new(source, &spans[task]) {
            let mut mask_line = mask_lines.line_at(major);
            sink.line(major);
            for_entries!(line, |minor, slot| if mask.allows(mask_line.seek(minor)) {
                sink.push(minor, slot, ABSENT);
            });
        }
    })
}
