//! What one step computes, and what follows from its operands' patterns alone.

use crate::algebra::{BinaryOp, Type, UnaryOp, Value};
use crate::storage::{Buffer, Store};

/// How `T` comes from its operands. A thunk or a bound scalar is an operand with one value everywhere.
#[derive(Clone, Copy)]
pub enum Rule<'a> {
    Copy,
    Unary(&'a UnaryOp),
    Select(&'a UnaryOp),
    Intersect(&'a BinaryOp),
    /// With values for the missing operands, or else with single entries copied.
    Unite(&'a BinaryOp, Option<(&'a Value, &'a Value)>),
}

/// The result `T` of an operation, before the mask and accumulator.
#[derive(Clone, Copy)]
pub struct Term<'a> {
    pub rule: Rule<'a>,
    pub left: &'a Store,
    pub right: Option<&'a Store>,
    /// The value of every entry, where that is known beforehand.
    pub iso: Option<&'a Value>,
}

#[derive(Clone, Copy)]
pub struct Mask<'a> {
    pub store: &'a Store,
    pub structural: bool,
    pub complement: bool,
}

/// The output's old entries, if an accumulator or a mask without `replace` can keep any.
#[derive(Clone, Copy)]
pub struct Old<'a> {
    pub store: &'a Store,
    pub accum: Option<&'a BinaryOp>,
    pub replace: bool,
    /// Whether the result will take the place of `store`, which nothing else uses. Its arrays may then be overwritten.
    pub is_spare: bool,
}

/// `C<M> = accum(C, T)` on stores of one shape and orientation.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub term: Term<'a>,
    pub mask: Option<Mask<'a>>,
    pub old: Option<Old<'a>>,
    /// The type of `C`.
    pub ty: Type,
    /// The value of every entry of the new `C`, where that is known beforehand.
    pub iso: Option<&'a Value>,
    /// Whether majors are columns.
    pub flipped: bool,
    pub needs_bitmap: bool,
}

/// Whether the store has an entry and finding it takes a search.
pub fn is_sparse(store: &Store) -> bool {
    store.nvals > 0 && !store.is_dense() && !store.is_complete()
}

/// Whether the store has an entry and its slots are its places.
pub fn is_placed(store: &Store) -> bool {
    store.nvals > 0 && !is_sparse(store)
}

pub fn share_pattern(first: &Store, second: &Store) -> bool {
    let same = |(first, second): (&Buffer, &Buffer)| first.is_same_as(second);
    (first.format(), first.nvals, first.lines()) == (second.format(), second.nvals, second.lines())
        && first.pattern_buffers().zip(second.pattern_buffers()).all(same)
}

impl<'a> Term<'a> {
    pub fn copy_of(store: &'a Store) -> Self {
        Self { rule: Rule::Copy, left: store, right: None, iso: None }
    }

    pub fn ty(&self) -> Type {
        match self.rule {
            Rule::Copy | Rule::Select(_) => self.left.ty,
            Rule::Unary(op) => op.z_type(),
            Rule::Intersect(op) | Rule::Unite(op, _) => op.z_type(),
        }
    }

    pub fn operands(&self) -> impl Iterator<Item = &'a Store> + use<'a> {
        [self.left].into_iter().chain(self.right)
    }

    pub fn unites(&self) -> bool {
        matches!(self.rule, Rule::Unite(..))
    }

    pub fn selects(&self) -> bool {
        matches!(self.rule, Rule::Select(_))
    }

    pub fn is_empty(&self) -> bool {
        let is_empty = |store: &Store| store.nvals == 0;
        if self.unites() { self.operands().all(is_empty) } else { self.operands().any(is_empty) }
    }

    fn is_complete(&self) -> bool {
        match self.rule {
            Rule::Select(_) => false,
            Rule::Unite(..) => self.operands().any(Store::is_complete),
            _ => self.operands().all(Store::is_complete),
        }
    }

    /// The operands that have an entry wherever `T` has one.
    fn covers(&self) -> impl Iterator<Item = &'a Store> + use<'a> {
        let term = *self;
        let has_all = move |store: &Store| term.operands().all(|other| other.nvals == 0 || share_pattern(store, other));
        self.operands().filter(move |store| !term.unites() || store.is_complete() || has_all(store))
    }
}

impl<'a> Step<'a> {
    /// `T` alone, cast to `ty`.
    pub fn making(term: Term<'a>, ty: Type) -> Self {
        Self { term, mask: None, old: None, ty, iso: None, flipped: false, needs_bitmap: false }
    }

    pub fn shape(&self) -> (u64, u64) {
        self.term.left.shape()
    }

    pub fn places(&self) -> u64 {
        self.term.left.places()
    }

    pub fn stores(&self) -> impl Iterator<Item = &'a Store> + use<'a> {
        self.term.operands().chain(self.mask.map(|mask| mask.store)).chain(self.old.map(|old| old.store))
    }

    pub fn accum(&self) -> Option<&'a BinaryOp> {
        self.old.and_then(|old| old.accum)
    }

    /// Whether old entries go where the mask does not allow a change.
    pub fn replaces(&self) -> bool {
        self.mask.is_some() && self.old.is_some_and(|old| old.replace)
    }

    fn listing_mask(&self) -> Option<&'a Store> {
        self.mask.filter(|mask| !mask.complement).map(|mask| mask.store)
    }

    /// The smallest sparse store that has an entry wherever `T` has an allowed one.
    pub fn term_guide(&self) -> Option<&'a Store> {
        self.term.covers().chain(self.listing_mask()).filter(|store| is_sparse(store)).min_by_key(|store| store.nvals)
    }

    /// A sparse store outside whose entries the output stays as it is.
    pub fn guide(&self) -> Option<&'a Store> {
        match self.old {
            Some(_) if self.replaces() => None,
            Some(Old { accum: None, .. }) => self.listing_mask().filter(|store| is_sparse(store)),
            _ => self.term_guide(),
        }
    }

    /// Whether the new `C` is sure to have an entry in every place.
    pub fn gives_complete(&self) -> bool {
        let keeps_all = self.old.is_some_and(|old| old.store.is_complete()) && !self.replaces();
        if self.term.is_complete() { self.mask.is_none() || keeps_all } else { keeps_all && self.accum().is_some() }
    }

    /// An operand whose pattern the new `C` is sure to have.
    pub fn known_pattern(&self) -> Option<&'a Store> {
        let is_plain = |mask: Mask| mask.structural && !mask.complement;
        if self.old.is_some() || self.term.selects() || !self.mask.is_none_or(is_plain) {
            return None;
        }
        let candidate = self.term.covers().chain(self.listing_mask()).min_by_key(|store| store.nvals)?;
        let includes = |store: &Store| store.is_complete() || share_pattern(store, candidate);
        let in_term = match self.term.unites() {
            true => self.term.operands().any(includes),
            false => self.term.operands().all(includes),
        };
        (in_term && self.listing_mask().is_none_or(includes)).then_some(candidate)
    }

    /// Whether the values of the new `C` are the left operand's, as they stand.
    pub fn keeps_left_values(&self) -> bool {
        matches!(self.term.rule, Rule::Copy | Rule::Select(_))
            && self.old.is_none()
            && self.term.left.ty == self.ty
            && !self.term.left.iso
    }
}
