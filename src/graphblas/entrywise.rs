//! Operations whose result `T` has at each place a function of the inputs there, as steps for the GPU.

use super::placement::{self, Job};
use crate::algebra::{BinaryOp, Bool, Type, UnaryOp, Value};
use crate::base::Result;
use crate::cpu::apply::{Map, cast};
use crate::cpu::merge::Merge;
use crate::cpu::ops::pairwise::{Lone, Pairwise};
use crate::cpu::select::sole_selected_value;
use crate::device::Stream;
use crate::gpu::graph::entrywise::{self, Mask, Old, Rule, Step, Term, share_pattern};
use crate::storage::{Orientation, Pattern, Store, Values};

/// Looking up one place, or changing one of a large sparse output, costs about this many steps on the CPU.
const STEPS_PER_LOOKUP: f64 = 4.0;
const STEPS_PER_CHANGE: f64 = 64.0;

/// How `T` comes from one input, or for `Pair` from two.
#[derive(Clone, Copy)]
pub enum Formula<'a> {
    Copy,
    Map(Map<'a>),
    Select(&'a UnaryOp, &'a Value),
    Pair(&'a BinaryOp, Lone<'a>),
}

impl Formula<'_> {
    pub fn result_type(self, input: Type) -> Type {
        match self {
            Self::Copy | Self::Select(..) => input,
            Self::Map(map) => map.z_type(),
            Self::Pair(op, _) => op.z_type(),
        }
    }
}

/// `C<M> = accum(C, T)`, for a `C` of type `ty`.
#[derive(Clone, Copy)]
pub struct Entrywise<'a> {
    pub formula: Formula<'a>,
    pub inputs: (&'a Store, Option<&'a Store>),
    pub mask: Option<Mask<'a>>,
    pub old: Option<Old<'a>>,
    pub ty: Type,
    pub orientation: Orientation,
    pub needs_bitmap: bool,
}

/// A store's values as far as they are known without reading its array.
fn known_values(ty: Type, iso: Option<&Value>) -> Values<'_> {
    iso.map_or(Values { ty, bytes: &[], iso: false }, Values::constant)
}

impl<'a> Entrywise<'a> {
    /// `T` alone, cast to `ty`.
    pub fn making(formula: Formula<'a>, inputs: (&'a Store, Option<&'a Store>), ty: Type) -> Self {
        Self { formula, inputs, mask: None, old: None, ty, orientation: Orientation::ByRow, needs_bitmap: false }
    }

    /// Runs one of two ways of doing this step, for which the stores need not be in one orientation yet.
    pub fn place<T>(&self, on_gpu: impl Fn(Stream) -> Result<T>, on_cpu: impl FnOnce() -> Result<T>) -> Result<T> {
        let others = [self.inputs.1, self.mask.map(|mask| mask.store), self.old.map(|old| old.store)];
        let (mut stores, mut count) = ([self.inputs.0; 4], 1);
        for store in others.into_iter().flatten() {
            if !stores[..count].iter().any(|&known| std::ptr::eq(known, store)) {
                stores[count] = store;
                count += 1;
            }
        }
        let term = self.term_steps();
        let merged = self.old.filter(|old| !old.store.is_dense()).map_or(0.0, |old| old.store.nvals as f64);
        let job = Job::new(&stores[..count], term + merged.min(STEPS_PER_CHANGE * term));
        placement::run(&job.with_gpu_steps(term + merged).only_if(self.has_kernel()), on_gpu, on_cpu)
    }

    /// The new `C`, from the GPU or from `on_cpu`.
    pub fn run_or(&self, on_cpu: impl FnOnce() -> Result<Store>) -> Result<Store> {
        self.place(|stream| self.on_gpu(stream), on_cpu)
    }

    /// Whether the CPU would leave a bitmap `C` a bitmap, which the format that callers see depends on.
    pub fn keeps_format(&self) -> bool {
        match self.old.filter(|old| old.store.nvals > 0) {
            Some(old) => self.mask.is_none() || !old.replace,
            None => self.mask.is_none(),
        }
    }

    fn term_steps(&self) -> f64 {
        let (left, right) = self.inputs;
        let is_positional = match self.formula {
            Formula::Map(Map::Unary(op, _)) | Formula::Select(op, _) => op.is_positional(),
            Formula::Map(Map::BindFirst(op, _) | Map::BindSecond(op, _)) | Formula::Pair(op, _) => op.is_positional(),
            _ => false,
        };
        let is_constant = left.iso && right.is_none_or(|right| right.iso && left.is_complete() && right.is_complete());
        if is_constant && !is_positional && self.mask.is_none() && self.old.is_none() {
            return 0.0;
        }
        let slots = |store: &Store| store.host_slots() as f64;
        let steps = match (self.formula, right) {
            (Formula::Pair(_, Lone::Dropped), Some(right)) => 2.0 * slots(left).min(slots(right)),
            _ => slots(left) + right.map_or(0.0, slots),
        };
        match self.mask {
            Some(mask) if !mask.complement => (steps + slots(mask.store)).min(STEPS_PER_LOOKUP * slots(mask.store)),
            _ => steps,
        }
    }

    fn has_kernel(&self) -> bool {
        let expression = match self.formula {
            Formula::Map(Map::Unary(op, _)) | Formula::Select(op, _) => Some(op.gpu_expression()),
            Formula::Map(Map::BindFirst(op, _) | Map::BindSecond(op, _)) | Formula::Pair(op, _) => {
                Some(op.gpu_expression())
            }
            _ => None,
        };
        let accum = self.old.and_then(|old| old.accum).map(BinaryOp::gpu_expression);
        [expression, accum].into_iter().flatten().all(|expression| expression.is_some())
    }

    /// The new `C`. The stores must all be in `self.orientation`.
    pub fn on_gpu(&self, stream: Stream) -> Result<Store> {
        let (input, input_iso) = (self.inputs.0, self.inputs.0.iso_value()?);
        let everywhere =
            |value: &Value, ty: Option<Type>| ty.map(|ty| Store::constant(&value.cast(ty), input.shape())).transpose();
        let scalar = match self.formula {
            Formula::Map(Map::Unary(op, Some(thunk))) | Formula::Select(op, thunk) => {
                everywhere(thunk, op.thunk_type())?
            }
            Formula::Map(Map::BindFirst(op, x)) => everywhere(x, op.x_type().or(Some(x.ty())))?,
            Formula::Map(Map::BindSecond(op, y)) => everywhere(y, op.y_type())?,
            _ => None,
        };
        let of_input = |rule| Term { rule, left: input, right: scalar.as_ref(), iso: None };
        let (term, iso) = match self.formula {
            Formula::Copy => (Term::copy_of(input), input_iso),
            Formula::Map(map) => {
                let term = match (map, &scalar) {
                    (Map::Cast(_), _) => Term::copy_of(input),
                    (Map::Unary(op, _), _) => of_input(Rule::Unary(op)),
                    (Map::BindFirst(op, _), Some(x)) => {
                        Term { left: x, right: Some(input), ..of_input(Rule::Intersect(op)) }
                    }
                    (Map::BindFirst(op, _) | Map::BindSecond(op, _), _) => of_input(Rule::Intersect(op)),
                };
                (term, map.constant(input_iso.as_ref()).filter(|value| value.ty() == term.ty()))
            }
            Formula::Select(op, thunk) => match Map::Unary(op, Some(thunk)).constant(input_iso.as_ref()) {
                Some(verdict) if verdict.get::<Bool>() == Bool::from(true) => (Term::copy_of(input), input_iso),
                Some(_) => {
                    let inputs = (&Store::empty(input.ty, input.shape())?, None);
                    return Entrywise { formula: Formula::Copy, inputs, ..*self }.on_gpu(stream);
                }
                None => (of_input(Rule::Select(op)), input_iso.or_else(|| sole_selected_value(op, thunk, input.ty))),
            },
            Formula::Pair(op, lone) => self.pair(op, lone)?,
        };
        let term = Term { iso: iso.as_ref(), ..term };
        let (Self { mask, old, ty, needs_bitmap, .. }, iso) = (*self, self.sole_value(&term)?);
        let flipped = self.orientation == Orientation::ByCol;
        entrywise::run(stream, &Step { term, mask, old, ty, iso: iso.as_ref(), flipped, needs_bitmap })
    }

    fn pair(&self, op: &'a BinaryOp, lone: Lone<'a>) -> Result<(Term<'a>, Option<Value>)> {
        let (left, right) = (self.inputs.0, self.inputs.1.unwrap_or(self.inputs.0));
        let is_aligned = (left.is_complete() && right.is_complete()) || share_pattern(left, right);
        let lone = if is_aligned { Lone::Dropped } else { lone };
        let (left_iso, right_iso) = (left.iso_value()?, right.iso_value()?);
        let values = (known_values(left.ty, left_iso.as_ref()), known_values(right.ty, right_iso.as_ref()));
        let pairwise = Pairwise { op, lone, left: values.0, right: values.1, orientation: self.orientation };
        let iso = match pairwise.lone_maps() {
            Some((map, _)) if right.nvals == 0 => map.constant(left_iso.as_ref()),
            Some((_, map)) if left.nvals == 0 => map.constant(right_iso.as_ref()),
            _ => pairwise.iso_value(),
        };
        let rule = match lone {
            Lone::Dropped => Rule::Intersect(op),
            Lone::Copied => Rule::Unite(op, None),
            Lone::Filled(alpha, beta) => Rule::Unite(op, Some((alpha, beta))),
        };
        Ok((Term { rule, left, right: Some(right), iso: None }, iso))
    }

    /// The value of every entry of the new `C`, if they are sure to agree.
    fn sole_value(&self, term: &Term) -> Result<Option<Value>> {
        let Some(old) = self.old.filter(|old| old.store.nvals > 0) else {
            return Ok(term.iso.map(|value| value.cast(self.ty)));
        };
        let old_iso = old.store.iso_value()?;
        if term.is_empty() {
            return Ok(old_iso);
        }
        let (left, right) = (known_values(self.ty, old_iso.as_ref()), known_values(term.ty(), term.iso));
        Ok(Merge { ty: self.ty, left, right, op: old.accum, orientation: self.orientation }.iso_value())
    }
}

/// The same pattern with values of type `ty`. Values that are on the device alone may be cast there.
pub fn cast_values(store: &Store, ty: Type) -> Result<Store> {
    if store.ty == ty || store.nvals == 0 || store.iso || store.is_on_host() {
        return cast(store, ty);
    }
    let count = store.slots() as u64;
    let slots = Store::new(store.ty, (1, count), count, Pattern::Full, store.values.clone(), false);
    let slots = Entrywise::making(Formula::Map(Map::Cast(ty)), (&slots, None), ty).run_or(|| cast(&slots, ty))?;
    Ok(store.with_values(ty, slots.values, slots.iso))
}
