//! The shared libraries in this process: the one that holds this code, and those that it displaces.

use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

const DT_NULL: isize = 0;
const DT_STRTAB: isize = 5;
const DT_STRSZ: isize = 10;
const DT_SONAME: isize = 14;

/// An entry of an ELF dynamic section.
#[repr(C)]
struct Dynamic {
    tag: isize,
    value: usize,
}

pub struct Library {
    pub path: PathBuf,
    /// Empty if it has none.
    pub soname: String,
    /// A copy of its dynamic string table, which holds the names that it exports and imports.
    strings: Vec<u8>,
    is_ours: bool,
}

/// The first other library whose soname is `stem.so*`, or `stem-hash.so*` as in a Python wheel.
pub fn displaced(stem: &str) -> Option<Library> {
    let matches = |soname: &str| soname.strip_prefix(stem).is_some_and(|rest| rest.starts_with(['.', '-']));
    find(&|soname, is_ours| !is_ours && matches(soname))
}

/// The library that holds this code, unless that is linked into the program itself.
pub fn own() -> Option<Library> {
    find(&|_, is_ours| is_ours).filter(|library| !library.path.as_os_str().is_empty())
}

impl Library {
    /// The numbers after `.so`, from the soname or, where that extends them, from the real file's name.
    pub fn version(&self) -> Vec<u32> {
        let numbers = |name: &str| -> Vec<u32> {
            let suffix = name.split_once(".so.").map_or("", |(_, suffix)| suffix);
            suffix.split('.').map_while(|part| part.parse().ok()).collect()
        };
        let file = self.path.canonicalize().unwrap_or_default();
        let of_file = numbers(&file.file_name().unwrap_or_default().to_string_lossy());
        let of_soname = numbers(&self.soname);
        if of_file.starts_with(&of_soname) { of_file } else { of_soname }
    }

    pub fn exports(&self, name: &str) -> bool {
        CString::new(name).is_ok_and(|name| Handle::of(&self.path).is_some_and(|handle| handle.resolves(&name)))
    }

    /// Its exported names with one of the prefixes that our own library lacks. A call to one of them would reach
    /// this library with our handles.
    pub fn names_missing_here(&self, prefixes: &[&str]) -> Vec<String> {
        let ours = own().filter(|_| !self.is_ours).and_then(|library| Handle::of(&library.path));
        let Some((ours, theirs)) = ours.zip(Handle::of(&self.path)) else { return Vec::new() };
        let names = self.strings.split_inclusive(|&byte| byte == 0).flat_map(CStr::from_bytes_with_nul);
        names
            .filter(|name| prefixes.iter().any(|prefix| name.to_bytes().starts_with(prefix.as_bytes())))
            .filter(|name| !ours.resolves(name) && theirs.resolves(name))
            .map(|name| name.to_string_lossy().into_owned())
            .collect()
    }
}

/// Keeps a library that is already mapped from being unloaded.
struct Handle(*mut c_void);

impl Handle {
    fn of(path: &Path) -> Option<Self> {
        let path = CString::new(path.as_os_str().as_bytes()).ok()?;
        // SAFETY: with `RTLD_NOLOAD` nothing is loaded, so no initialiser runs.
        let handle = unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) };
        (!handle.is_null()).then(|| Self(handle))
    }

    fn resolves(&self, name: &CStr) -> bool {
        // SAFETY: the handle is open.
        !unsafe { libc::dlsym(self.0, name.as_ptr()) }.is_null()
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the handle is open, and is not used again.
        unsafe { libc::dlclose(self.0) };
    }
}

/// Whether a library is wanted, from its soname and whether it holds this code.
type Filter<'a> = &'a dyn Fn(&str, bool) -> bool;

fn find(wanted: Filter) -> Option<Library> {
    unsafe extern "C" fn visit(info: *mut libc::dl_phdr_info, _: usize, search: *mut c_void) -> c_int {
        // SAFETY: `search` is the pair below, and the loader keeps the library mapped during the call.
        unsafe {
            let (wanted, found) = &mut *search.cast::<(Filter, Option<Library>)>();
            *found = describe(&*info, *wanted);
            found.is_some().into()
        }
    }
    let mut search: (Filter, Option<Library>) = (wanted, None);
    // SAFETY: `visit` gets the argument that it expects.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut search).cast()) };
    search.1
}

/// # Safety
/// `info` must be the loader's description of a library that is still mapped.
unsafe fn describe(info: &libc::dl_phdr_info, wanted: Filter) -> Option<Library> {
    let base = info.dlpi_addr as usize;
    // SAFETY: the loader has checked the segments, the dynamic section and the string table.
    unsafe {
        let segments = std::slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into());
        let of_kind = |kind| segments.iter().filter(move |segment| segment.p_type == kind);
        let holds = |address: usize| {
            of_kind(libc::PT_LOAD).any(|segment| {
                address.wrapping_sub(base.wrapping_add(segment.p_vaddr as usize)) < segment.p_memsz as usize
            })
        };
        let dynamic = base.wrapping_add(of_kind(libc::PT_DYNAMIC).next()?.p_vaddr as usize);
        let entries = (0..).map(|at| &*std::ptr::with_exposed_provenance::<Dynamic>(dynamic).add(at));
        let entries = entries.take_while(|entry| entry.tag != DT_NULL);
        let value = |tag| entries.clone().find(|entry| entry.tag == tag).map(|entry| entry.value);

        // Some loaders relocate the table's address in place, and some do not.
        let table = value(DT_STRTAB)?;
        let table = [table, base.wrapping_add(table)].into_iter().find(|&address| holds(address))?;
        let table = std::ptr::with_exposed_provenance::<c_char>(table);
        let soname = value(DT_SONAME).map_or(c"", |offset| CStr::from_ptr(table.add(offset))).to_string_lossy();
        let is_ours = holds((Handle::of as *const ()).addr());
        if !wanted(&soname, is_ours) || info.dlpi_name.is_null() {
            return None;
        }
        let path = OsStr::from_bytes(CStr::from_ptr(info.dlpi_name).to_bytes()).into();
        let strings = std::slice::from_raw_parts(table.cast::<u8>(), value(DT_STRSZ)?).into();
        Some(Library { path, soname: soname.into_owned(), strings, is_ours })
    }
}
