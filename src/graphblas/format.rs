//! Which format a matrix is held in. The rules are SuiteSparse's, because clients can see the outcome.

use std::sync::Arc;

use parking_lot::RwLock;

use crate::base::Result;
use crate::cpu::convert;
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
        match self.choose(&store)? {
            format if format == store.format() => Ok(store),
            format => convert::to_format(&store, format).map(Arc::new),
        }
    }

    fn choose(&self, store: &Store) -> Result<Format> {
        let allows = |format| self.allows(format, store);
        let (places, nvals) = (store.majors as f64 * store.minors as f64, store.nvals as f64);
        let dense_enough = match store.format() {
            Format::Bitmap => nvals > f64::from(self.bitmap_switch / 2.0) * places,
            Format::Full => true,
            _ => nvals > f64::from(self.bitmap_switch) * places && places < (1u64 << 60) as f64,
        };
        Ok(match (allows(Format::Hypersparse), allows(Format::Sparse)) {
            _ if allows(Format::Full) && store.is_complete() => Format::Full,
            (false, false) => Format::Bitmap,
            _ if allows(Format::Bitmap) && dense_enough => Format::Bitmap,
            (true, true) if self.has_few_lines(store)? => Format::Hypersparse,
            (_, true) => Format::Sparse,
            (true, false) => Format::Hypersparse,
        })
    }

    fn has_few_lines(&self, store: &Store) -> Result<bool> {
        let most = store.majors as f64 * f64::from(self.hyper_switch);
        Ok(match store.format() {
            Format::Hypersparse => store.lines() as f64 <= 2.0 * most,
            _ if store.nvals as f64 <= most => true,
            Format::Sparse => convert::occupied_lines(&store.view()?)? as f64 <= most,
            _ => false,
        })
    }
}
