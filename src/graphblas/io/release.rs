//! Which release of SuiteSparse:GraphBLAS we answer as.
//!
//! That is the one in `LACUNA_GRAPHBLAS_RELEASE`, else that of the library which we displace, else the one that this
//! drop-in library stands for, else that of our header.

use std::ffi::CStr;
use std::fmt;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::base::mapped::{self, Library};
use crate::base::{Result, settings};
use crate::{ensure, error, note};

const SETTING: &str = "LACUNA_GRAPHBLAS_RELEASE";
const LIBRARY: &str = "libgraphblas";

/// Major, minor and patch numbers in ten bits each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Release(u32);

static CURRENT: AtomicU32 = AtomicU32::new(Release::TEN.0);

impl Release {
    const NINE: Self = Self::new([9, 4, 5]);
    const TEN: Self = Self::new([10, 5, 1]);

    const fn new([major, minor, patch]: [u32; 3]) -> Self {
        Self(major << 20 | (minor & 0x3ff) << 10 | patch & 0x3ff)
    }

    /// A major number alone stands for the release that we were tested against.
    fn served(numbers: &[u32]) -> Option<Self> {
        match *numbers {
            [9] => Some(Self::NINE),
            [10] => Some(Self::TEN),
            [major @ (9 | 10), minor] => Some(Self::new([major, minor, 0])),
            [major @ (9 | 10), minor, patch] => Some(Self::new([major, minor, patch])),
            _ => None,
        }
    }

    pub fn numbers(self) -> [i32; 3] {
        [20, 10, 0].map(|shift| (self.0 >> shift & 0x3ff) as i32)
    }

    /// Clients compare this with the date in the header that they were built with.
    pub fn date(self) -> &'static CStr {
        match self {
            Self::NINE => c"Feb 20, 2025",
            Self::TEN => c"Sept 12, 2026",
            _ => c"unknown",
        }
    }

    /// Whether this is a 9.x release, which knows only 64-bit indices.
    #[inline]
    pub fn is_nine(self) -> bool {
        self.0 >> 20 == 9
    }
}

impl fmt::Display for Release {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.numbers();
        write!(formatter, "{major}.{minor}.{patch}")
    }
}

#[inline]
pub fn current() -> Release {
    Release(CURRENT.load(Ordering::Relaxed))
}

/// Settles the release, at initialisation.
pub fn choose() -> Result<()> {
    let (release, reason) = if let Some(setting) = settings::variable(SETTING) {
        let numbers: Option<Vec<u32>> = setting.split('.').map(|part| part.parse().ok()).collect();
        let release = numbers.as_deref().and_then(Release::served);
        let unknown = || error!(InvalidValue, "{SETTING} is {setting:?}; use 9, 10, or a full number such as 9.4.5");
        (release.ok_or_else(unknown)?, SETTING.into())
    } else if let Some(library) = mapped::displaced(LIBRARY) {
        (of_displaced(&library)?, library.path.display().to_string())
    } else if let Some(library) = mapped::own().filter(|library| library.soname.starts_with(LIBRARY)) {
        (Release::served(&library.version()).unwrap_or(Release::TEN), library.soname)
    } else {
        (Release::TEN, "GraphBLAS.h".into())
    };
    note!("release={release} release_from={reason:?}");
    CURRENT.store(release.0, Ordering::Relaxed);
    Ok(())
}

fn of_displaced(library: &Library) -> Result<Release> {
    let path = library.path.display();
    let release = Release::served(&library.version()).ok_or_else(|| {
        error!(NotImplemented, "cannot stand in for {path}: only releases 9 and 10 of SuiteSparse:GraphBLAS are served")
    })?;
    let missing = library.names_missing_here(&["GrB_", "GxB_"]);
    ensure!(
        missing.is_empty(),
        NotImplemented,
        "cannot stand in for {path}: it exports {} public names that Lacuna lacks, such as {}; \
         if the program uses none of them, set {SETTING}={release}",
        missing.len(),
        missing[..missing.len().min(5)].join(", ")
    );
    Ok(release)
}
