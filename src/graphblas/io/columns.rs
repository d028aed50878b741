//! Full vectors used as plain arrays: the parts of a container, and the lists of `build` and `extractTuples`.

use super::arrays::{Part, buffer_of};
use super::layout::Widths;
use crate::algebra::Type;
use crate::base::{Result, threads};
use crate::cpu::apply::cast;
use crate::graphblas::format::{format_bit, to_format, without_iso};
use crate::graphblas::matrix::{Matrix, State};
use crate::graphblas::operand::Operand;
use crate::graphblas::operators::TypeObject;
use crate::graphblas::require_castable;
use crate::storage::{Buffer, Format, IndexArray, Indices, Orientation, Pattern, Store, Width};
use crate::{ensure, error};

/// The first `len` values in a buffer.
#[derive(Clone)]
pub struct Column {
    pub ty: Type,
    pub len: u64,
    pub buffer: Buffer,
}

impl Column {
    pub fn empty(ty: Type) -> Result<Self> {
        Ok(Self { ty, len: 0, buffer: Buffer::zeros()? })
    }

    pub fn of_indices(indices: Indices, len: u64) -> Self {
        Self { ty: if indices.width == Width::W32 { Type::UINT32 } else { Type::UINT64 }, len, buffer: indices.buffer }
    }

    /// The values of a store that has an entry in every slot.
    fn of_values(store: &Store) -> Result<Self> {
        Ok(Self { ty: store.ty, len: store.nvals, buffer: without_iso(store)?.values })
    }

    /// The values of a vector that has every entry.
    pub fn of_full(vector: &Operand) -> Result<Self> {
        ensure!(vector.store.is_complete(), InvalidObject, "the vector must have all of its entries");
        Self::of_values(&vector.store)
    }

    /// The values, or else the indices, of a vector's entries.
    pub fn listing(vector: &Matrix, use_indices: bool) -> Result<Self> {
        let store = vector.snapshot()?.store;
        if !use_indices && store.is_complete() {
            return Self::of_values(&store);
        }
        let store = to_format(&store, Format::Sparse)?;
        match &store.pattern {
            Pattern::Sparse { indices, .. } if use_indices => Ok(Self::of_indices(indices.clone(), store.nvals)),
            _ => Self::of_values(&store),
        }
    }

    /// The width of the column's type, if that can hold indices as it is.
    pub fn width(&self) -> Option<Width> {
        match self.ty {
            Type::INT32 | Type::UINT32 => Some(Width::W32),
            Type::INT64 | Type::UINT64 => Some(Width::W64),
            _ => None,
        }
    }

    pub fn into_indices(self) -> Result<Indices> {
        require_castable(self.ty, Type::UINT64, "a list of indices")?;
        Ok(match self.width() {
            Some(width) => Indices { buffer: self.buffer, width },
            None => {
                let wide = cast(&self.into_vector().store, Type::UINT64)?;
                Indices { buffer: Self::of_values(&wide)?.buffer, width: Width::W64 }
            }
        })
    }

    pub fn bytes(&self) -> Result<&[u8]> {
        Ok(&self.buffer.host()?.as_slice()[..self.len as usize * self.ty.size()])
    }

    fn into_vector(self) -> Operand {
        Operand::new(
            Store::new(self.ty, (1, self.len), self.len, Pattern::Full, self.buffer, false),
            Orientation::ByCol,
        )
    }
}

impl State {
    /// Replaces the contents, whatever their type and shape.
    pub fn become_matrix(&mut self, contents: Operand) -> Result<()> {
        self.type_object = TypeObject::of(contents.ty()).ok_or_else(|| error!(InvalidObject, "the type was freed"))?;
        self.set_contents(contents);
        Ok(())
    }

    /// Makes this the full vector of the column's values, which it shares.
    pub fn become_column(&mut self, column: Column) -> Result<()> {
        self.policy.allowed |= format_bit(Format::Full);
        self.become_matrix(column.into_vector())
    }
}

/// The rows, columns and values of the entries, each only if it is `wanted`.
pub fn tuples(contents: &Operand, wanted: [bool; 3]) -> Result<[Option<Column>; 3]> {
    let store = match contents.store.is_dense() {
        true => to_format(&contents.store, Format::Hypersparse)?,
        false => Store::clone(&contents.store),
    };
    let (store, widths) = (store.with_own_arrays()?, Widths::narrowest(&store));
    let (wants_majors, wants_minors) = contents.orientation.order((wanted[0], wanted[1]));
    let minors = buffer_of(&store, Part::Indices).filter(|_| wants_minors).map(|buffer| {
        Indices { buffer: buffer.clone(), width: Widths::of(&store).minors }.with_width(store.slots(), widths.minors)
    });
    let majors = wants_majors.then(|| major_of_each_entry(&store, widths.majors));
    let column =
        |indices: Option<Result<Indices>>| indices.map(|it| Ok(Column::of_indices(it?, store.nvals))).transpose();
    let (rows, cols) = contents.orientation.order((column(majors)?, column(minors)?));
    Ok([rows, cols, wanted[2].then(|| Column::of_values(&store)).transpose()?])
}

fn major_of_each_entry(store: &Store, width: Width) -> Result<Indices> {
    let (view, mut majors) = (store.view()?, IndexArray::new(store.slots(), width)?);
    let shared = majors.shared();
    threads::for_each_range(view.slots, |slots| {
        for (major, line) in view.lines_in(slots) {
            // SAFETY: the ranges of different tasks are disjoint.
            (line.start..line.end).for_each(|slot| unsafe { shared.set(slot, major) });
        }
    });
    Ok(majors.into())
}
