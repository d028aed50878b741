//! The rest of rocSPARSE's names. Without them, a preloaded Lacuna's handles would reach the real library.
//!
//! They read no argument, and are left out of the header so that a new program cannot come to depend on them.

use std::ffi::c_int;

use super::status::{enter, rocsparse_status};
use crate::error;

fn refuse(name: &'static str) -> rocsparse_status {
    // SAFETY: there is no handle to follow.
    unsafe { enter(name, None, &mut || Err(error!(NotImplemented, "Lacuna does not implement this call"))) }
}

macro_rules! refused {
    ($prefix:literal: $($name:ident)*) => {$(
        const _: () = {
            #[unsafe(export_name = concat!($prefix, stringify!($name)))]
            extern "C" fn refused() -> rocsparse_status {
                refuse(concat!($prefix, stringify!($name)))
            }
        };
    )*};
}

macro_rules! refused_in_four_types {
    ($($name:ident)*) => {
        refused!("rocsparse_s": $($name)*);
        refused!("rocsparse_d": $($name)*);
        refused!("rocsparse_c": $($name)*);
        refused!("rocsparse_z": $($name)*);
    };
}

/// These return whether a switch is on, where any status but success would read as yes.
macro_rules! always_off {
    ($($name:ident)*) => {$(
        const _: () = {
            #[unsafe(export_name = concat!("rocsparse_", stringify!($name)))]
            extern "C" fn off() -> c_int {
                0
            }
        };
    )*};
}

refused_in_four_types! {
    axpyi bsr2csr bsrgeam bsrgemm bsrgemm_buffer_size bsric0 bsric0_analysis bsric0_buffer_size bsrilu0 bsrilu0_analysis
    bsrilu0_buffer_size bsrilu0_numeric_boost bsrmm bsrmv bsrmv_analysis bsrmv_ex bsrmv_ex_analysis bsrpad_value
    bsrsm_analysis bsrsm_buffer_size bsrsm_solve bsrsv_analysis bsrsv_buffer_size bsrsv_solve bsrxmv check_matrix_coo
    check_matrix_coo_buffer_size check_matrix_csc check_matrix_csc_buffer_size check_matrix_csr
    check_matrix_csr_buffer_size check_matrix_ell check_matrix_ell_buffer_size check_matrix_gebsc
    check_matrix_gebsc_buffer_size check_matrix_gebsr check_matrix_gebsr_buffer_size coo2dense coomv csc2dense csr2bsr
    csr2csc csr2csr_compress csr2dense csr2ell csr2gebsr csr2gebsr_buffer_size csr2hyb csrcolor csrgeam csrgemm
    csrgemm_buffer_size csrgemm_numeric csric0 csric0_analysis csric0_buffer_size csrilu0 csrilu0_analysis
    csrilu0_buffer_size csrilu0_numeric_boost csritilu0_compute csritilu0_compute_ex csritilu0_history csritsv_analysis
    csritsv_buffer_size csritsv_solve csritsv_solve_ex csrmm csrmv csrmv_analysis csrsm_analysis csrsm_buffer_size
    csrsm_solve csrsv_analysis csrsv_buffer_size csrsv_solve dense2coo dense2csc dense2csr doti ell2csr ellmv gebsr2csr
    gebsr2gebsc gebsr2gebsc_buffer_size gebsr2gebsr gebsr2gebsr_buffer_size gebsrmm gebsrmv gemmi gemvi
    gemvi_buffer_size gpsv_interleaved_batch gpsv_interleaved_batch_buffer_size gthr gthrz gtsv gtsv_buffer_size
    gtsv_interleaved_batch gtsv_interleaved_batch_buffer_size gtsv_no_pivot gtsv_no_pivot_buffer_size
    gtsv_no_pivot_strided_batch gtsv_no_pivot_strided_batch_buffer_size hyb2csr hybmv nnz nnz_compress sctr
}

refused! {
    "rocsparse_":
    axpby bsr_get bsr_set_pointers bsrgeam_nnzb bsrgemm_nnzb bsric0_clear bsric0_zero_pivot bsrilu0_clear
    bsrilu0_zero_pivot bsrmv_clear bsrmv_ex_clear bsrsm_clear bsrsm_zero_pivot bsrsv_clear bsrsv_zero_pivot cdotci
    check_matrix_hyb check_matrix_hyb_buffer_size check_spmat const_bsr_get const_coo_aos_get const_coo_get
    const_csc_get const_csr_get const_dnvec_get const_dnvec_get_values const_ell_get const_sell_get const_spvec_get
    const_spvec_get_values coo2csr coo_aos_get coo_aos_set_pointers coo_get coo_set_pointers coo_set_strided_batch
    coosort_buffer_size coosort_by_column coosort_by_row copy_color_info copy_hyb_mat copy_mat_descr copy_mat_info
    create_bsr_descr create_color_info create_const_bsr_descr create_const_coo_descr create_const_csc_descr
    create_const_csr_descr create_const_dnvec_descr create_const_sell_descr create_const_spvec_descr
    create_coo_aos_descr create_coo_descr create_csc_descr create_csr_descr create_dnvec_descr create_ell_descr
    create_extract_descr create_hyb_mat create_identity_permutation create_mat_descr create_mat_info create_sell_descr
    create_sparse_to_sparse_descr create_spgeam_descr create_spmv_descr create_sptrsm_descr create_sptrsv_descr
    create_spvec_descr csc_get csc_set_pointers csc_set_strided_batch cscsort cscsort_buffer_size csr2bsr_nnz csr2coo
    csr2csc_buffer_size csr2ell_width csr2gebsr_nnz csr_get csr_set_pointers csr_set_strided_batch csrgeam_nnz
    csrgemm_nnz csrgemm_symbolic csric0_clear csric0_get_tolerance csric0_set_tolerance csric0_singular_pivot
    csric0_zero_pivot csrilu0_clear csrilu0_get_tolerance csrilu0_set_tolerance csrilu0_singular_pivot
    csrilu0_zero_pivot csritilu0_buffer_size csritilu0_preprocess csritsv_clear csritsv_zero_pivot csrmv_clear
    csrsm_clear csrsm_zero_pivot csrsort csrsort_buffer_size csrsv_clear csrsv_zero_pivot dcbsrilu0_numeric_boost
    dccsrilu0_numeric_boost dense_to_sparse destroy_color_info destroy_dnvec_descr destroy_error destroy_extract_descr
    destroy_hyb_mat destroy_mat_descr destroy_mat_info destroy_sparse_to_sparse_descr destroy_spgeam_descr
    destroy_spmv_descr destroy_sptrsm_descr destroy_sptrsv_descr destroy_spvec_descr disable_debug
    disable_debug_arguments disable_debug_arguments_verbose disable_debug_force_host_assert disable_debug_kernel_launch
    disable_debug_verbose disable_debug_warnings disable_roctx dnvec_get dnvec_get_strided_batch dnvec_get_values
    dnvec_set_strided_batch dnvec_set_values dprune_csr2csr dprune_csr2csr_buffer_size dprune_csr2csr_by_percentage
    dprune_csr2csr_by_percentage_buffer_size dprune_csr2csr_nnz dprune_csr2csr_nnz_by_percentage dprune_dense2csr
    dprune_dense2csr_buffer_size dprune_dense2csr_by_percentage dprune_dense2csr_by_percentage_buffer_size
    dprune_dense2csr_nnz dprune_dense2csr_nnz_by_percentage droti dsbsrilu0_numeric_boost dscsrilu0_numeric_boost
    ell2csr_nnz ell_get ell_set_pointers enable_debug enable_debug_arguments enable_debug_arguments_verbose
    enable_debug_force_host_assert enable_debug_kernel_launch enable_debug_verbose enable_debug_warnings enable_roctx
    error_get_message extract extract_buffer_size extract_nnz gather gebsr2gebsr_nnz get_mat_diag_type get_mat_fill_mode
    get_mat_index_base get_mat_storage_mode get_mat_type hyb2csr_buffer_size inverse_permutation isctr rot scatter sddmm
    sddmm_buffer_size sddmm_preprocess sell_get set_identity_permutation set_mat_diag_type set_mat_fill_mode
    set_mat_index_base set_mat_storage_mode set_mat_type sparse_to_dense sparse_to_sparse sparse_to_sparse_buffer_size
    sparse_to_sparse_permissive spgeam spgeam_buffer_size spgeam_get_output spgeam_set_input spgemm spic0
    spic0_buffer_size spic0_descr_create spic0_descr_destroy spic0_get_output spic0_set_input spilu0 spilu0_buffer_size
    spilu0_descr_create spilu0_descr_destroy spilu0_get_output spilu0_set_input spitsv spmv spmv_clear_extra spmv_ex
    spmv_set_extra spmv_set_input sprune_csr2csr sprune_csr2csr_buffer_size sprune_csr2csr_by_percentage
    sprune_csr2csr_by_percentage_buffer_size sprune_csr2csr_nnz sprune_csr2csr_nnz_by_percentage sprune_dense2csr
    sprune_dense2csr_buffer_size sprune_dense2csr_by_percentage sprune_dense2csr_by_percentage_buffer_size
    sprune_dense2csr_nnz sprune_dense2csr_nnz_by_percentage spsm spsv sptrsm sptrsm_buffer_size sptrsm_get_output
    sptrsm_set_input sptrsv sptrsv_buffer_size sptrsv_descr_create sptrsv_descr_destroy sptrsv_get_output
    sptrsv_set_input spvec_get spvec_get_index_base spvec_get_values spvec_set_values spvv sroti v2_spmv
    v2_spmv_buffer_size zdotci
}

always_off! {
    state_debug state_debug_arguments state_debug_arguments_verbose state_debug_force_host_assert
    state_debug_kernel_launch state_debug_verbose state_roctx
}
