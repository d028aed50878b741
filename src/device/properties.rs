//! What launch code needs to know about a GPU, whether it is present or only compiled for.

use crate::base::Result;
use crate::error;

const KIB: usize = 1024;

/// Both vendors' limit on the threads of a block.
pub(super) const MAX_BLOCK_THREADS: u32 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Vendor {
    Nvidia,
    Amd,
}

impl Vendor {
    /// The name that `LACUNA_BACKEND` and the log use.
    pub fn backend(self) -> &'static str {
        match self {
            Self::Nvidia => "cuda",
            Self::Amd => "hip",
        }
    }

    /// The most blocks along each axis, for blocks of any size. AMD counts a grid's threads in 32 bits.
    pub(super) fn max_grid(self) -> [u32; 3] {
        match self {
            Self::Nvidia => [i32::MAX as u32, 65535, 65535],
            Self::Amd => [u32::MAX / MAX_BLOCK_THREADS, 65535, 65535],
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Properties {
    pub vendor: Vendor,
    /// Such as `sm_90` or `gfx90a`.
    pub arch: String,
    pub name: String,
    /// The width of a warp or wavefront: `LANES` in kernels.
    pub lanes: u32,
    pub multiprocessors: u32,
    pub threads_per_multiprocessor: u32,
    /// The most shared memory, static and dynamic together, of one block. Static alone is at most 48 KiB.
    pub shared_bytes_per_block: usize,
    pub shared_bytes_per_multiprocessor: usize,
    pub l2_bytes: usize,
    pub max_grid: [u32; 3],
}

impl Properties {
    /// The architectures that [`Self::of_target`] knows.
    pub const TARGETS: [&str; 6] = ["sm_75", "sm_80", "sm_90", "gfx90a", "gfx942", "gfx1100"];

    /// A typical card of the named architecture, for compiling without one.
    pub fn of_target(arch: &str) -> Result<Self> {
        use Vendor::{Amd, Nvidia};
        let (vendor, name, lanes, multiprocessors, threads, block_kib, multiprocessor_kib, l2_mib) = match arch {
            "sm_75" => (Nvidia, "T4", 32, 40, 1024, 64, 64, 4),
            "sm_80" => (Nvidia, "A100", 32, 108, 2048, 163, 164, 40),
            "sm_90" => (Nvidia, "H200", 32, 132, 2048, 227, 228, 60),
            "gfx90a" => (Amd, "MI210", 64, 104, 2048, 64, 64, 8),
            "gfx942" => (Amd, "MI300X", 64, 304, 2048, 64, 64, 4),
            "gfx1100" => (Amd, "RX 7900 XTX", 32, 48, 2048, 64, 64, 6),
            _ => return Err(error!(InvalidValue, "unknown target {arch:?}; use one of {}", Self::TARGETS.join(", "))),
        };
        Ok(Self {
            vendor,
            arch: arch.into(),
            name: name.into(),
            lanes,
            multiprocessors,
            threads_per_multiprocessor: threads,
            shared_bytes_per_block: block_kib * KIB,
            shared_bytes_per_multiprocessor: multiprocessor_kib * KIB,
            l2_bytes: l2_mib * KIB * KIB,
            max_grid: vendor.max_grid(),
        })
    }

    /// 90 for `sm_90`; `None` on AMD.
    pub fn compute_capability(&self) -> Option<u32> {
        self.arch.strip_prefix("sm_")?.parse().ok()
    }
}
