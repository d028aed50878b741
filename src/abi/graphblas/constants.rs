//! The enumerations and constants of the C interface.
//!
//! C may pass any `int` for an enumeration, so each is an alias of `c_int` with constants. The header generator
//! turns those back into a C `enum`.

use std::ffi::c_int;

use super::GrB_Index;

macro_rules! enumerations {
    ($($(#[doc = $doc:literal])* $name:ident { $($constant:ident = $value:expr,)* })*) => {$(
        $(#[doc = $doc])*
        pub type $name = c_int;
        $(pub const $constant: $name = $value;)*
    )*};
}

/// The release of the C API specification.
pub const GRB_VERSION: c_int = 2;
pub const GRB_SUBVERSION: c_int = 1;
pub const GxB_SPEC_MAJOR: c_int = GRB_VERSION;
pub const GxB_SPEC_MINOR: c_int = GRB_SUBVERSION;
pub const GxB_SPEC_SUB: c_int = 0;

/// The release of SuiteSparse:GraphBLAS whose interface the header declares.
pub const GxB_IMPLEMENTATION_MAJOR: c_int = 10;
pub const GxB_IMPLEMENTATION_MINOR: c_int = 5;
pub const GxB_IMPLEMENTATION_SUB: c_int = 1;

/// The largest dimension, and the largest index.
pub const GxB_INDEX_MAX: GrB_Index = 0x1000_0000_0000_0000;
pub const GrB_INDEX_MAX: GrB_Index = 0x0fff_ffff_ffff_ffff;

/// Counts that make an index list a range, whose parts stand at `GxB_BEGIN`, `GxB_END` and `GxB_INC`.
pub const GxB_RANGE: GrB_Index = 0x7fff_ffff_ffff_ffff;
pub const GxB_STRIDE: GrB_Index = 0x7fff_ffff_ffff_fffe;
pub const GxB_BACKWARDS: GrB_Index = 0x7fff_ffff_ffff_fffd;
pub const GxB_BEGIN: usize = 0;
pub const GxB_END: usize = 1;
pub const GxB_INC: usize = 2;

pub const GxB_MAX_NAME_LEN: usize = 128;
pub const GxB_NBITMAP_SWITCH: usize = 8;
pub const GxB_NARENAS: c_int = 8;

/// Fields that several kinds of object share.
pub const GxB_NTHREADS: c_int = 7086;
pub const GxB_CHUNK: c_int = 7087;
pub const GxB_GPU_IDS: c_int = 7101;
pub const GxB_NGPUS: c_int = 7102;
pub const GxB_ARENA_DATA: c_int = 7105;
pub const GxB_ARENA_HEADER: c_int = 7106;

/// Storage formats, which `GxB_SPARSITY_CONTROL` takes in any combination.
pub const GxB_HYPERSPARSE: c_int = 1;
pub const GxB_SPARSE: c_int = 2;
pub const GxB_BITMAP: c_int = 4;
pub const GxB_FULL: c_int = 8;
pub const GxB_ANY_SPARSITY: c_int = GxB_HYPERSPARSE | GxB_SPARSE | GxB_BITMAP | GxB_FULL;
pub const GxB_AUTO_SPARSITY: c_int = GxB_ANY_SPARSITY;

/// The values of `GxB_COMPRESSION`; a level may be added to the last two.
pub const GxB_COMPRESSION_NONE: c_int = -1;
pub const GxB_COMPRESSION_DEFAULT: c_int = 0;
pub const GxB_COMPRESSION_LZ4: c_int = 1000;
pub const GxB_COMPRESSION_LZ4HC: c_int = 2000;
pub const GxB_COMPRESSION_ZSTD: c_int = 3000;

/// The defaults of `GxB_IMPORT` and of the index list fields.
pub const GxB_FAST_IMPORT: c_int = 0;
pub const GxB_USE_VALUES: c_int = 0;

pub type GrB_Field = c_int;

enumerations! {
    /// The mode given to `GrB_init`.
    GrB_Mode {
        GrB_NONBLOCKING = 0,
        GrB_BLOCKING = 1,
        GxB_BLOCKING_GPU = 7098,
        GxB_NONBLOCKING_GPU = 7099,
    }

    /// A descriptor's fields.
    GrB_Desc_Field {
        GrB_OUTP = 0,
        GrB_MASK = 1,
        GrB_INP0 = 2,
        GrB_INP1 = 3,
        GxB_AxB_METHOD = 7090,
        GxB_SORT = 7091,
        GxB_COMPRESSION = 7092,
        GxB_IMPORT = 7093,
        GxB_ROWINDEX_LIST = 7094,
        GxB_COLINDEX_LIST = 7095,
        GxB_VALUE_LIST = 7096,
    }

    /// The values of a descriptor's fields.
    GrB_Desc_Value {
        GrB_DEFAULT = 0,
        GxB_DEFAULT = 0,
        GrB_REPLACE = 1,
        GrB_COMP = 2,
        GrB_TRAN = 3,
        GrB_STRUCTURE = 4,
        GrB_COMP_STRUCTURE = 6,
        GxB_USE_INDICES = 7060,
        GxB_IS_STRIDE = 7061,
        GxB_SECURE_IMPORT = 7080,
        GxB_AxB_GUSTAVSON = 7081,
        GxB_AxB_DOT = 7083,
        GxB_AxB_HASH = 7084,
        GxB_AxB_SAXPY = 7085,
    }

    /// The fields of `GrB_get` and `GrB_set`.
    GxB_Option_Field {
        GrB_OUTP_FIELD = 0,
        GrB_MASK_FIELD = 1,
        GrB_INP0_FIELD = 2,
        GrB_INP1_FIELD = 3,
        GrB_NAME = 10,
        GrB_LIBRARY_VER_MAJOR = 11,
        GrB_LIBRARY_VER_MINOR = 12,
        GrB_LIBRARY_VER_PATCH = 13,
        GrB_API_VER_MAJOR = 14,
        GrB_API_VER_MINOR = 15,
        GrB_API_VER_PATCH = 16,
        GrB_BLOCKING_MODE = 17,
        GrB_STORAGE_ORIENTATION_HINT = 100,
        GrB_EL_TYPE_CODE = 102,
        GrB_INP0_TYPE_CODE = 103,
        GrB_INP1_TYPE_CODE = 104,
        GrB_OUTP_TYPE_CODE = 105,
        GrB_EL_TYPE_STRING = 106,
        GrB_INP0_TYPE_STRING = 107,
        GrB_INP1_TYPE_STRING = 108,
        GrB_OUTP_TYPE_STRING = 109,
        GrB_SIZE = 110,
        GxB_HYPER_SWITCH = 7000,
        GxB_BITMAP_SWITCH = 7001,
        GxB_FORMAT = 7002,
        GxB_MODE = 7003,
        GxB_LIBRARY_NAME = 7004,
        GxB_LIBRARY_VERSION = 7005,
        GxB_LIBRARY_DATE = 7006,
        GxB_LIBRARY_ABOUT = 7007,
        GxB_LIBRARY_URL = 7008,
        GxB_LIBRARY_LICENSE = 7009,
        GxB_LIBRARY_COMPILE_DATE = 7010,
        GxB_LIBRARY_COMPILE_TIME = 7011,
        GxB_API_VERSION = 7012,
        GxB_API_DATE = 7013,
        GxB_API_ABOUT = 7014,
        GxB_API_URL = 7015,
        GxB_COMPILER_VERSION = 7016,
        GxB_COMPILER_NAME = 7017,
        GxB_LIBRARY_OPENMP = 7018,
        GxB_BURBLE = 7019,
        GxB_PRINTF = 7020,
        GxB_FLUSH = 7021,
        GxB_MEMORY_POOL = 7022,
        GxB_PRINT_1BASED = 7023,
        GxB_JIT_C_COMPILER_NAME = 7024,
        GxB_JIT_C_COMPILER_FLAGS = 7025,
        GxB_JIT_C_LINKER_FLAGS = 7026,
        GxB_JIT_C_LIBRARIES = 7027,
        GxB_JIT_C_PREFACE = 7028,
        GxB_JIT_C_CONTROL = 7029,
        GxB_JIT_CACHE_PATH = 7030,
        GxB_JIT_C_CMAKE_LIBS = 7031,
        GxB_JIT_USE_CMAKE = 7032,
        GxB_JIT_ERROR_LOG = 7033,
        GxB_SPARSITY_STATUS = 7034,
        GxB_IS_HYPER = 7035,
        GxB_SPARSITY_CONTROL = 7036,
        GxB_MALLOC_FUNCTION = 7037,
        GxB_CALLOC_FUNCTION = 7038,
        GxB_REALLOC_FUNCTION = 7039,
        GxB_FREE_FUNCTION = 7040,
        GxB_JIT_C_NAME = 7041,
        GxB_JIT_C_DEFINITION = 7042,
        GxB_MONOID_IDENTITY = 7043,
        GxB_MONOID_TERMINAL = 7044,
        GxB_MONOID_OPERATOR = 7045,
        GxB_SEMIRING_MONOID = 7046,
        GxB_SEMIRING_MULTIPLY = 7047,
        GxB_HYPER_HASH = 7048,
        GxB_THETA_TYPE_CODE = 7050,
        GxB_THETA_TYPE_STRING = 7051,
        GxB_THETA = 7052,
        GxB_ROWINDEX_INTEGER_HINT = 7053,
        GxB_COLINDEX_INTEGER_HINT = 7054,
        GxB_OFFSET_INTEGER_HINT = 7056,
        GxB_ROWINDEX_INTEGER_BITS = 7057,
        GxB_COLINDEX_INTEGER_BITS = 7058,
        GxB_OFFSET_INTEGER_BITS = 7059,
        GxB_WILL_WAIT = 7076,
        GxB_INCLUDE_READONLY_STATISTICS = 7077,
        GxB_IS_READONLY = 7078,
        GxB_ISO = 7079,
        GxB_JIT_CUDA_PREFACE = 7100,
        GxB_NGPUS_MAX = 7103,
        GxB_PRINT_FUNCTION = 7104,
        GxB_ARENA_MALLOC = 0x10000,
        GxB_ARENA_CALLOC = 0x20000,
        GxB_ARENA_REALLOC = 0x30000,
        GxB_ARENA_FREE = 0x40000,
        GxB_GLOBAL_NTHREADS = GxB_NTHREADS,
        GxB_GLOBAL_CHUNK = GxB_CHUNK,
        GxB_GLOBAL_NGPUS = GxB_NGPUS,
        GxB_GLOBAL_GPU_IDS = GxB_GPU_IDS,
    }

    /// The values of `GxB_JIT_C_CONTROL`.
    GxB_JIT_Control {
        GxB_JIT_OFF = 0,
        GxB_JIT_PAUSE = 1,
        GxB_JIT_RUN = 2,
        GxB_JIT_LOAD = 3,
        GxB_JIT_ON = 4,
    }

    /// A context's fields.
    GxB_Context_Field {
        GxB_CONTEXT_NTHREADS = GxB_NTHREADS,
        GxB_CONTEXT_CHUNK = GxB_CHUNK,
        GxB_CONTEXT_NGPUS = GxB_NGPUS,
        GxB_CONTEXT_GPU_IDS = GxB_GPU_IDS,
    }

    /// The values of `GrB_STORAGE_ORIENTATION_HINT`.
    GrB_Orientation {
        GrB_ROWMAJOR = 0,
        GrB_COLMAJOR = 1,
        GrB_BOTH = 2,
        GrB_UNKNOWN = 3,
    }

    /// The values of `GrB_EL_TYPE_CODE` and its like.
    GrB_Type_Code {
        GrB_UDT_CODE = 0,
        GrB_BOOL_CODE = 1,
        GrB_INT8_CODE = 2,
        GrB_UINT8_CODE = 3,
        GrB_INT16_CODE = 4,
        GrB_UINT16_CODE = 5,
        GrB_INT32_CODE = 6,
        GrB_UINT32_CODE = 7,
        GrB_INT64_CODE = 8,
        GrB_UINT64_CODE = 9,
        GrB_FP32_CODE = 10,
        GrB_FP64_CODE = 11,
        GxB_FC32_CODE = 7070,
        GxB_FC64_CODE = 7071,
    }

    /// How far `GrB_wait` finishes an object.
    GrB_WaitMode {
        GrB_COMPLETE = 0,
        GrB_MATERIALIZE = 1,
    }

    /// How much `GxB_fprint` shows.
    GxB_Print_Level {
        GxB_SILENT = 0,
        GxB_SUMMARY = 1,
        GxB_SHORT = 2,
        GxB_COMPLETE = 3,
        GxB_SHORT_VERBOSE = 4,
        GxB_COMPLETE_VERBOSE = 5,
    }

    /// The formats of `GrB_Matrix_import` and `GrB_Matrix_export`.
    GrB_Format {
        GrB_CSR_FORMAT = 0,
        GrB_CSC_FORMAT = 1,
        GrB_COO_FORMAT = 2,
    }

    /// The values of `GxB_FORMAT`.
    GxB_Format_Value {
        GxB_NO_FORMAT = -1,
        GxB_BY_ROW = 0,
        GxB_BY_COL = 1,
    }
}
