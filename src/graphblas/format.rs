//! Which format a matrix is held in. The rules are SuiteSparse's, because clients can see the outcome.

use std::sync::Arc;

use parking_lot::RwLock;

use super::placement::{self, Job};
use crate::base::Result;
use crate::cpu::convert;
use crate::device::{self, Stream};
use crate::gpu::graph::entrywise;
use crate::storage::{Format, Orientation, Store};

/// The bits of `GxB_SPARSITY_CONTROL`.
pub const fn format_bit(format: Format) -> u8 {
    match format {
        Format::Hypersparse => 1,
        Format::Sparse => 2,
        Format::Bitmap => 4,
        Format::Full => 8,
    }
}

pub const ANY_FORMAT: u8 = 15;
/// Writing this many places on the host takes longer than a few launches.
pub const LARGE_BITMAP: u64 = 1 << 16;

/// What new matrices start with.
#[derive(Clone, Copy)]
pub struct Defaults {
    pub orientation: Orientation,
    pub hyper_switch: f32,
    /// By the smaller dimension: 1, 2, up to 4, up to 8, and so on.
    pub bitmap_switches: [f32; 8],
}

impl Defaults {
    pub const INITIAL: Self = Self {
        orientation: Orientation::ByRow,
        hyper_switch: 0.0625,
        bitmap_switches: [0.04, 0.05, 0.06, 0.08, 0.10, 0.20, 0.30, 0.40],
    };

    pub fn orientation_for(&self, (rows, cols): (u64, u64)) -> Orientation {
        match (rows, cols) {
            (_, 1) => Orientation::ByCol,
            (1, _) => Orientation::ByRow,
            _ => self.orientation,
        }
    }

    pub fn policy_for(&self, (rows, cols): (u64, u64)) -> Policy {
        let size_class = (rows.min(cols).next_power_of_two().ilog2() as usize).min(7);
        Policy { allowed: ANY_FORMAT, hyper_switch: self.hyper_switch, bitmap_switch: self.bitmap_switches[size_class] }
    }
}

pub static DEFAULTS: RwLock<Defaults> = RwLock::new(Defaults::INITIAL);

#[derive(Clone, Copy)]
pub struct Policy {
    /// A non-empty set of [`format_bit`]s.
    pub allowed: u8,
    /// The share of occupied lines up to which a matrix turns hypersparse; it turns back at twice that.
    pub hyper_switch: f32,
    /// The density above which a matrix turns into a bitmap; it turns back at half that.
    pub bitmap_switch: f32,
}

impl Policy {
    pub fn allows(&self, format: Format, store: &Store) -> bool {
        let has = |format| self.allowed & format_bit(format) != 0;
        match format {
            Format::Hypersparse => has(format) && store.majors > 1,
            Format::Sparse => has(format) || (has(Format::Hypersparse) && store.majors <= 1),
            Format::Bitmap => has(format) || has(Format::Full),
            Format::Full => has(format),
        }
    }

    /// The store in the format that this policy gives it.
    pub fn conform(&self, store: Arc<Store>) -> Result<Arc<Store>> {
        let is_dense = self.makes_dense(&store, store.is_dense());
        self.conform_as(store, is_dense)
    }

    /// As [`Self::conform`], once [`Self::makes_dense`] has been asked.
    pub fn conform_as(&self, store: Arc<Store>, is_dense: bool) -> Result<Arc<Store>> {
        let allows = |format| self.allows(format, &store);
        let format = match (allows(Format::Hypersparse), allows(Format::Sparse)) {
            _ if is_dense && allows(Format::Full) && store.is_complete() => Format::Full,
            _ if is_dense => Format::Bitmap,
            (true, true) if self.has_few_lines(&store)? => Format::Hypersparse,
            (_, true) => Format::Sparse,
            (_, false) => Format::Hypersparse,
        };
        if format == store.format() { Ok(store) } else { to_format(&store, format).map(Arc::new) }
    }

    /// Whether the entries are to be bitmap or full. Those that were so stay so down to a lower density.
    pub fn makes_dense(&self, store: &Store, were_dense: bool) -> bool {
        let (places, nvals) = (store.majors as f64 * store.minors as f64, store.nvals as f64);
        let dense_enough = match store.format() {
            Format::Full => true,
            Format::Bitmap if were_dense => nvals > f64::from(self.bitmap_switch / 2.0) * places,
            _ => nvals > f64::from(self.bitmap_switch) * places && places < (1u64 << 60) as f64,
        };
        (self.allows(Format::Full, store) && store.is_complete())
            || (self.allows(Format::Bitmap, store) && dense_enough)
            || self.allows_only_dense()
    }

    pub fn allows_only_dense(&self) -> bool {
        self.allowed & (format_bit(Format::Hypersparse) | format_bit(Format::Sparse)) == 0
    }

    /// Whether a sparse store would have stayed hypersparse, had it been so.
    pub fn keeps_hypersparse(&self, store: &Store) -> Result<bool> {
        let most = 2.0 * store.majors as f64 * f64::from(self.hyper_switch);
        let may = store.format() == Format::Sparse && self.allows(Format::Hypersparse, store);
        Ok(may && !self.makes_dense(store, false) && occupied_lines(store)? as f64 <= most)
    }

    fn has_few_lines(&self, store: &Store) -> Result<bool> {
        let most = store.majors as f64 * f64::from(self.hyper_switch);
        Ok(match store.format() {
            Format::Hypersparse => store.lines() as f64 <= 2.0 * most,
            _ if store.nvals as f64 <= most => true,
            Format::Sparse => occupied_lines(store)? as f64 <= most,
            _ => false,
        })
    }
}

/// Whether a store that is due a dense or a sparse format had better stay as it is until the format is seen.
pub fn can_wait(store: &Store, is_dense: bool) -> bool {
    if !store.is_on_host() {
        // A pass over a wide bitmap with few entries costs more than compressing it.
        return is_dense || !store.is_dense() || entrywise::is_thin(store.shape());
    }
    // A large bitmap that says little would have to cross the bus, while the GPU can make it in no time.
    let says_little =
        if store.is_dense() { store.iso && store.format() == Format::Full } else { is_nearly_empty(store, 0) };
    is_dense && says_little && store.places() >= LARGE_BITMAP && device::started()
}

/// Whether the store would have hardly any entries, even with `more`.
pub fn is_nearly_empty(store: &Store, more: usize) -> bool {
    store.nvals + (more as u64) < store.places() / 4096
}

/// Runs a conversion where the store is. Only one that is on the device alone is worth placing.
fn where_it_is<T>(
    store: &Store,
    on_gpu: impl Fn(Stream) -> Result<T>,
    on_cpu: impl FnOnce() -> Result<T>,
) -> Result<T> {
    if store.nvals == 0 || store.is_on_host() {
        return on_cpu();
    }
    placement::run(&Job::new(&[store], store.slots() as f64), on_gpu, on_cpu)
}

/// The same entries in `format`. Only a complete store can be full.
pub fn to_format(store: &Store, format: Format) -> Result<Store> {
    if format == Format::Full {
        return convert::to_format(store, format);
    }
    where_it_is(store, |stream| entrywise::to_format(stream, store, format), || convert::to_format(store, format))
}

/// The same store with one value a slot.
pub fn without_iso(store: &Store) -> Result<Store> {
    where_it_is(store, |stream| entrywise::without_iso(stream, store), || convert::without_iso(store))
}

fn occupied_lines(store: &Store) -> Result<usize> {
    where_it_is(store, |stream| entrywise::occupied_lines(stream, store), || convert::occupied_lines(&store.view()?))
}
