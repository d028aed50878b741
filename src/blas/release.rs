//! Which release of rocSPARSE we answer as. Releases share a soname, but not a Blocked-ELL layout.

use std::sync::LazyLock;

use crate::base::{Result, mapped, settings};
use crate::{ensure, error, note};

const SETTING: &str = "LACUNA_ROCSPARSE_RELEASE";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Release {
    Rocm6,
    Rocm7,
    Rocsparse5,
}

impl Release {
    const ALL: [Self; 3] = [Self::Rocm6, Self::Rocm7, Self::Rocsparse5];

    /// The setting, else the library that we displace, else the one that this drop-in stands for, else our header's.
    pub fn current() -> Result<Self> {
        static CHOICE: LazyLock<Result<(Release, &str)>> = LazyLock::new(Release::choose);
        let (release, reason) = CHOICE.clone()?;
        note!("release={} chosen_by={reason}", release.name());
        Ok(release)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Rocm6 => "rocm-6",
            Self::Rocm7 => "rocm-7",
            Self::Rocsparse5 => "rocsparse-5",
        }
    }

    /// The library's own major and minor version.
    pub fn version(self) -> (i32, i32) {
        match self {
            Self::Rocm6 => (3, 2),
            Self::Rocm7 => (4, 0),
            Self::Rocsparse5 => (5, 0),
        }
    }

    fn choose() -> Result<(Self, &'static str)> {
        if let Some(wanted) = settings::variable(SETTING) {
            let named = Self::ALL.into_iter().find(|release| release.name().eq_ignore_ascii_case(&wanted));
            let unknown =
                || error!(InvalidValue, "{SETTING} is {wanted:?}; use {}", Self::ALL.map(Self::name).join(", "));
            return Ok((named.ok_or_else(unknown)?, "setting"));
        }
        if let Some(real) = mapped::displaced("librocsparse") {
            return Ok((Self::of_library(&real)?, "displaced_library"));
        }
        let of_own = mapped::own().as_ref().and_then(Self::of_drop_in);
        Ok(of_own.map_or((Self::Rocm6, "header"), |release| (release, "drop_in")))
    }

    /// Our drop-ins share a soname and export the calls of every release, so each is marked by a symbol.
    fn of_drop_in(library: &mapped::Library) -> Option<Self> {
        let marks = [("lacuna_stands_for_rocm_6", Self::Rocm6), ("lacuna_stands_for_rocsparse_5", Self::Rocsparse5)];
        marks.into_iter().find(|(mark, _)| library.exports(mark)).map(|(_, release)| release)
    }

    fn of_library(real: &mapped::Library) -> Result<Self> {
        if let Some(release) = Self::of_drop_in(real) {
            return Ok(release);
        }
        let path = real.path.display();
        ensure!(
            real.version().first() != Some(&0),
            NotImplemented,
            "{path} is of ROCm 5 or older, which is not served"
        );
        // A call that we lack would reach the real library with our handles.
        let missing = real.names_missing_here(&["rocsparse_"]);
        ensure!(
            missing.is_empty(),
            NotImplemented,
            "{path} exports names that Lacuna lacks: {}; set {SETTING} if the program calls none of them",
            missing.join(", ")
        );
        // Each of these calls came with its release.
        Ok(match (real.exports("rocsparse_bell_set_pointers"), real.exports("rocsparse_v2_spmv")) {
            (true, _) => Self::Rocsparse5,
            (false, true) => Self::Rocm7,
            (false, false) => Self::Rocm6,
        })
    }
}
