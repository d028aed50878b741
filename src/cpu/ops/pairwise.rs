//! The values of an element-wise operation, from batches of its operands' slots.

use crate::algebra::{BinaryOp, Type, Value};
use crate::base::{Array, Result};
use crate::cpu::apply::Map;
use crate::cpu::assemble::{Contents, Evaluator};
use crate::cpu::batch::{ABSENT, BATCH, Batch, BinaryKernel, Reader, broadcast, constant_result, scatter};
use crate::cpu::merge::{Merge, MergeKernel};
use crate::storage::{Orientation, Values};

/// What becomes of an entry that only one operand has.
#[derive(Clone, Copy)]
pub enum Lone<'a> {
    Dropped,
    Copied,
    /// The operator is applied, with the first value for a missing left entry and the second for a right one.
    Filled(&'a Value, &'a Value),
}

#[derive(Clone, Copy)]
pub struct Pairwise<'a> {
    pub op: &'a BinaryOp,
    pub lone: Lone<'a>,
    pub left: Values<'a>,
    pub right: Values<'a>,
    pub orientation: Orientation,
}

impl<'a> Pairwise<'a> {
    pub fn ty(&self) -> Type {
        self.op.z_type()
    }

    /// The functions of a lone left and of a lone right entry.
    pub fn lone_maps(&self) -> Option<(Map<'a>, Map<'a>)> {
        match self.lone {
            Lone::Dropped => None,
            Lone::Copied => Some((Map::Cast(self.ty()), Map::Cast(self.ty()))),
            Lone::Filled(left, right) => Some((Map::BindSecond(self.op, right), Map::BindFirst(self.op, left))),
        }
    }

    /// The value of every entry, if they are sure to agree.
    pub fn iso_value(&self) -> Option<Value> {
        let (left, right) = (self.left.iso_value(), self.right.iso_value());
        if let Lone::Copied = self.lone {
            let Self { left, right, op, orientation, .. } = *self;
            return Merge { ty: self.ty(), left, right, op: Some(op), orientation }.iso_value();
        }
        let both = constant_result(self.op, left.as_ref(), right.as_ref())?;
        let agrees = |map: Map, value: Option<Value>| map.constant(value.as_ref()).as_ref() == Some(&both);
        self.lone_maps().is_none_or(|maps| agrees(maps.0, left) && agrees(maps.1, right)).then_some(both)
    }

    pub fn contents(self) -> Contents<'a> {
        self.iso_value().map_or_else(|| Contents::computed(self.ty(), move |_| self.evaluator()), Contents::Iso)
    }

    pub fn evaluator(self) -> Result<Evaluator<'a>> {
        let Self { op, left, right, orientation, .. } = self;
        Ok(match self.lone {
            Lone::Dropped => {
                let mut kernel = BinaryKernel::new(op, left.ty, right.ty, self.ty())?;
                Box::new(move |batch, out| {
                    let at = batch.coordinates(orientation);
                    out.copy_from_slice(kernel.run((&left, batch.left(), at), (&right, batch.right(), at)));
                })
            }
            Lone::Copied => {
                let mut kernel = MergeKernel::new(self.ty(), left.ty, right.ty, Some(op), orientation)?;
                Box::new(move |batch, out| kernel.run(&left, &right, batch, out))
            }
            Lone::Filled(left_fill, right_fill) => {
                let mut x = FillingReader::new(left, left_fill, op.x_type())?;
                let mut y = FillingReader::new(right, right_fill, op.y_type())?;
                Box::new(move |batch: &Batch, out| {
                    let at = batch.coordinates(orientation);
                    op.apply(out, x.gather(batch.left()), y.gather(batch.right()), Some((at, at)));
                })
            }
        })
    }
}

/// Reads one operand as the operator takes it, with a fixed value wherever it is [`ABSENT`].
struct FillingReader<'a> {
    values: Values<'a>,
    reader: Reader,
    /// `None` if the operator does not read this side.
    fill: Option<Value>,
    room: Array<u8>,
}

impl<'a> FillingReader<'a> {
    fn new(values: Values<'a>, fill: &Value, ty: Option<Type>) -> Result<Self> {
        let room = Array::workspace(BATCH * ty.map_or(0, Type::size))?;
        Ok(Self { values, reader: Reader::new(values.ty, ty)?, fill: ty.map(|ty| fill.cast(ty)), room })
    }

    fn gather(&mut self, slots: &[usize]) -> &[u8] {
        let Some(fill) = &self.fill else { return &[] };
        let (mut held, mut positions, mut len) = ([0; BATCH], [0; BATCH], 0);
        for (position, &slot) in slots.iter().enumerate() {
            (held[len], positions[len]) = (slot, position);
            len += usize::from(slot != ABSENT);
        }
        let size = fill.ty().size();
        let room = &mut self.room[..slots.len() * size];
        broadcast(room, fill.bytes());
        if len > 0 {
            let values = self.reader.gather(&self.values, &held[..len]);
            scatter(size, room, values, &positions[..len]);
        }
        room
    }
}
