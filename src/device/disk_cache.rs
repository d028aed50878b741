//! Compiled kernels kept between runs. Any number of processes may share the folder: entries appear whole, by
//! rename, and one that is missing, damaged or someone else's is only compiled again.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read as _, Write as _};
use std::os::unix::fs::{DirBuilderExt as _, MetadataExt as _, OpenOptionsExt as _};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use xxhash_rust::xxh3::Xxh3Default;

use crate::base::settings;

const DEFAULT_LIMIT_MIB: u64 = 512;
const ENTRY_SUFFIX: &str = ".lacuna-kernel";
const PARTIAL_SUFFIX: &str = ".lacuna-partial";
/// A partial entry this old was left by a process that died.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

pub(super) struct DiskCache {
    folder: PathBuf,
    limit_bytes: u64,
}

impl DiskCache {
    /// The cache that the environment describes, if it describes one.
    pub fn configured() -> Option<&'static Self> {
        static CACHE: LazyLock<Option<DiskCache>> = LazyLock::new(|| {
            let path = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
            let absolute = |name| path(name).filter(|path| path.is_absolute());
            let user_cache = || absolute("XDG_CACHE_HOME").or_else(|| Some(absolute("HOME")?.join(".cache")));
            let folder = path("LACUNA_CACHE_DIR").or_else(|| Some(user_cache()?.join("lacuna")))?;
            let limit = settings::variable("LACUNA_CACHE_MB").and_then(|limit| limit.parse().ok());
            let limit_bytes = limit.unwrap_or(DEFAULT_LIMIT_MIB).saturating_mul(1 << 20);
            (limit_bytes > 0).then_some(DiskCache { folder: std::path::absolute(folder).ok()?, limit_bytes })
        });
        CACHE.as_ref()
    }

    pub fn read(&self, key: u128) -> Option<Vec<u8>> {
        // Without the flag, opening a pipe of that name would hang.
        let mut file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(self.path(key)).ok()?;
        let about = file.metadata().ok()?;
        // An entry is code that we will run, so only this user or root may have written it.
        // SAFETY: `geteuid` has no preconditions.
        let trusted = [0, unsafe { libc::geteuid() }].contains(&about.uid()) && about.mode() & 0o022 == 0;
        if !trusted || !about.is_file() || about.len() > self.limit_bytes {
            return None;
        }
        let (mut stored_checksum, mut image) = ([0; 16], Vec::new());
        file.read_exact(&mut stored_checksum).and_then(|()| file.read_to_end(&mut image)).ok()?;
        // Eviction goes by this time. A read-only folder cannot record it, and evicts nothing either.
        let _ = file.set_modified(SystemTime::now());
        (stored_checksum == checksum(key, &image)).then_some(image)
    }

    pub fn write(&self, key: u128, image: &[u8]) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        let mut partial = tempfile::Builder::new().suffix(PARTIAL_SUFFIX).tempfile_in(&self.folder)?;
        partial.write_all(&checksum(key, image))?;
        partial.write_all(image)?;
        partial.persist(self.path(key))?;
        self.evict()
    }

    fn path(&self, key: u128) -> PathBuf {
        self.folder.join(format!("{key:032x}{ENTRY_SUFFIX}"))
    }

    /// Removes the least recently used entries beyond the limit, and never a file that is not the cache's.
    fn evict(&self) -> io::Result<()> {
        let mut entries = Vec::new();
        // Files vanish at any step here, as other processes evict them too.
        for file in fs::read_dir(&self.folder)?.flatten() {
            let Ok((used, bytes)) = file.metadata().and_then(|about| Ok((about.modified()?, about.len()))) else {
                continue;
            };
            let has_suffix = |suffix: &str| file.file_name().as_encoded_bytes().ends_with(suffix.as_bytes());
            if has_suffix(ENTRY_SUFFIX) {
                entries.push((used, bytes, file.path()));
            } else if has_suffix(PARTIAL_SUFFIX) && used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER) {
                let _ = fs::remove_file(file.path());
            }
        }
        entries.sort();
        let mut kept_bytes = 0;
        for (_, bytes, path) in entries.iter().rev() {
            kept_bytes += bytes;
            if kept_bytes > self.limit_bytes {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

/// Covers the key too, so that an entry under the wrong name is refused.
fn checksum(key: u128, image: &[u8]) -> [u8; 16] {
    let mut hash = Xxh3Default::new();
    hash.update(&key.to_le_bytes());
    hash.update(image);
    hash.digest128().to_le_bytes()
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt as _;

    use super::*;

    fn cache_in(parent: &tempfile::TempDir, limit_bytes: u64) -> DiskCache {
        DiskCache { folder: parent.path().join("cache"), limit_bytes }
    }

    #[test]
    fn entries_come_back_and_are_private() {
        let parent = tempfile::tempdir().unwrap();
        let cache = cache_in(&parent, 1000);
        assert_eq!(cache.read(1), None);
        cache.write(1, b"image").unwrap();
        assert_eq!(cache.read(1).unwrap(), b"image");
        for path in [cache.folder.clone(), cache.path(1)] {
            assert_eq!(path.metadata().unwrap().mode() & 0o077, 0);
        }
    }

    #[test]
    fn damaged_misnamed_and_exposed_entries_are_refused() {
        let parent = tempfile::tempdir().unwrap();
        let cache = cache_in(&parent, 1000);
        cache.write(1, b"image").unwrap();
        let sound = fs::read(cache.path(1)).unwrap();
        for damaged in [&[], &sound[..10], &sound[..sound.len() - 1], &[&sound[..16], b"imagf"].concat()] {
            fs::write(cache.path(1), damaged).unwrap();
            assert_eq!(cache.read(1), None);
        }
        cache.write(1, b"image").unwrap();
        fs::copy(cache.path(1), cache.path(2)).unwrap();
        assert_eq!((cache.read(1).is_some(), cache.read(2)), (true, None));
        fs::set_permissions(cache.path(1), fs::Permissions::from_mode(0o666)).unwrap();
        assert_eq!(cache.read(1), None);
    }

    #[test]
    fn the_least_recently_used_entries_go_and_other_files_stay() {
        let parent = tempfile::tempdir().unwrap();
        let cache = cache_in(&parent, 300);
        for key in [1, 2] {
            cache.write(key, &[0; 100]).unwrap();
            let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(key as u64);
            File::open(cache.path(key)).unwrap().set_modified(long_ago).unwrap();
        }
        let bystander = cache.folder.join("notes.txt");
        fs::write(&bystander, [0; 1000]).unwrap();
        cache.read(1).unwrap();
        cache.write(3, &[0; 100]).unwrap();
        assert_eq!([1, 2, 3].map(|key| cache.read(key).is_some()), [true, false, true]);
        assert!(bystander.exists());
    }
}
