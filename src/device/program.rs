//! Kernel source: embedded files, and the text that specialises them.

use std::fmt::Write as _;

use xxhash_rust::xxh3::Xxh3Default;

use super::{Properties, Vendor};

/// An embedded kernel file. Those under `kernels_cuda/` and `kernels_hip/` are used for that vendor only.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    pub path: &'static str,
    pub text: &'static str,
}

/// The [`Source`] at this path from the project's root.
#[macro_export]
macro_rules! source {
    ($path:literal) => {
        $crate::device::Source { path: $path, text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $path)) }
    };
}

impl Source {
    /// Among a program's sources, marks where its prelude goes. Without it the prelude comes first.
    pub const PRELUDE: Self = Self { path: "prelude", text: "" };

    fn is_prelude(&self) -> bool {
        self.path == Self::PRELUDE.path
    }

    fn serves(&self, vendor: Vendor) -> bool {
        !self.path.starts_with(match vendor {
            Vendor::Nvidia => "kernels_hip/",
            Vendor::Amd => "kernels_cuda/",
        })
    }
}

/// What every program starts with.
const PRIMITIVES: &[Source] = &[
    source!("kernels_common/base.h"),
    source!("kernels_cuda/lanes.h"),
    source!("kernels_hip/lanes.h"),
    source!("kernels_common/lanes.h"),
    source!("kernels_common/atomics.h"),
];

/// One specialisation of a family of kernels. Its sources are joined in order; there is no `#include`.
#[derive(Clone, Debug)]
pub struct Program {
    pub name: &'static str,
    pub sources: &'static [Source],
    pub prelude: String,
    /// Whether the compiler may turn `a * b + c` into one instruction with one rounding.
    pub fuse_multiply_add: bool,
}

impl Program {
    pub fn new(name: &'static str, sources: &'static [Source], prelude: String) -> Self {
        let program = Self { name, sources, prelude, fuse_multiply_add: true };
        if program.has_user_code() { program.unfused() } else { program }
    }

    /// Starts a prelude that holds the user's own code. That rounds as it is written, and need not suit a GPU.
    pub const USER_CODE: &str = "// With user-defined functions.\n";

    pub(super) fn has_user_code(&self) -> bool {
        self.prelude.starts_with(Self::USER_CODE)
    }

    /// Rounds every product as the CPU does. Explicit calls of `fma` still fuse.
    pub fn unfused(self) -> Self {
        Self { fuse_multiply_add: false, ..self }
    }

    /// The whole translation unit for `target`.
    pub fn text(&self, target: &Properties) -> String {
        let unplaced_prelude = (!self.sources.iter().any(Source::is_prelude)).then_some(&Source::PRELUDE);
        let sources = PRIMITIVES.iter().chain(unplaced_prelude).chain(self.sources);
        let mut whole = format!("#define LANES {}\n", target.lanes);
        for source in sources.filter(|source| source.serves(target.vendor)) {
            let text = if source.is_prelude() { &self.prelude } else { source.text };
            // Writing to a string cannot fail.
            let _ = writeln!(whole, "#line 1 \"{}\"\n{}", source.path, text.replace("#pragma once", ""));
        }
        whole
    }

    /// Tells programs apart within this process, without reading their embedded text.
    pub(super) fn identity(&self) -> u128 {
        let mut hash = Xxh3Default::new();
        hash.update(bytemuck::bytes_of(&[self.sources.len(), self.fuse_multiply_add.into()]));
        for Source { text, .. } in self.sources {
            hash.update(bytemuck::bytes_of(&[text.as_ptr().addr(), text.len()]));
        }
        hash.update(self.prelude.as_bytes());
        hash.digest128()
    }
}
