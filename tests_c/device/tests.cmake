# The GPU runtime: memory, the choice of back end, the kernel cache, and the real compilers.

set(KERNEL_TOOL "${LACUNA_LIBRARY_DIR}/lacuna-kernels")
set(WITH_NVRTC "LD_LIBRARY_PATH=${NVRTC_LIBRARY_DIR}")
set(WITH_ROCM "ROCM_PATH=${HIP_ROOT}")
set(NO_CARDS CUDA_VISIBLE_DEVICES=-1 HIP_VISIBLE_DEVICES=-1)

lacuna_program(device_memory memory.c)
lacuna_backend_test(device_memory PROGRAM device_memory)

# selection_test(NAME BACKEND TEXT ENVIRONMENT name=value... [NEEDS path])
lacuna_program(selection selection.c)
function(selection_test name backend text)
    lacuna_test(selection.${name} COMMAND selection ${backend} ${text} ENVIRONMENT LACUNA_LOG=1 ${NO_CARDS} ${ARGN})
endfunction()

selection_test(unknown error "use auto, cuda, hip or cpu" ENVIRONMENT LACUNA_BACKEND=opencl)
selection_test(cuda_absent error "cannot be used: cuda: " ENVIRONMENT LACUNA_BACKEND=cuda)
set(real_rocm ${WITH_ROCM} NEEDS "${HIP_ROOT}/lib/libamdhip64.so.6")
selection_test(real_rocm_auto cpu "no ROCm-capable device" ENVIRONMENT LACUNA_BACKEND=auto ${real_rocm})
selection_test(real_rocm_hip error "no ROCm-capable device" ENVIRONMENT LACUNA_BACKEND=hip ${real_rocm})
lacuna_test(selection.real_rocm_products COMMAND logged_products "no ROCm-capable device" backend=cpu
    ENVIRONMENT LACUNA_LOG=1 LACUNA_BACKEND=auto ${NO_CARDS} ${real_rocm})
if(LACUNA_EMULATOR_ENVIRONMENT)
    set(emulated ENVIRONMENT ${LACUNA_EMULATOR_ENVIRONMENT})
    selection_test(auto hip "backend=hip" ${emulated} LACUNA_BACKEND=auto)
    selection_test(cpu cpu "backend=cpu" ${emulated} LACUNA_BACKEND=cpu)
    selection_test(old_rocm_auto cpu "from ROCm 5" ${emulated} LACUNA_BACKEND=auto LACUNA_EMULATOR_ROCM=5)
    selection_test(old_rocm_hip error "from ROCm 5" ${emulated} LACUNA_BACKEND=hip LACUNA_EMULATOR_ROCM=5)
    lacuna_test(device_memory.rocm6 COMMAND device_memory LABELS hip
        ${emulated} LACUNA_BACKEND=hip LACUNA_EMULATOR_ROCM=6 LACUNA_EMULATOR_POOLS=0)
endif()

lacuna_test(kernel_cache_race COMMAND "${CMAKE_CURRENT_LIST_DIR}/cache-race" "${KERNEL_TOOL}" graph_sort
    ENVIRONMENT ${WITH_NVRTC} NEEDS "${NVRTC_LIBRARY_DIR}")

# The compile matrix. Each test uses one core, as CTest runs them side by side.
foreach(target sm_75 sm_80 sm_90)
    lacuna_test(compile.${target} COMMAND "${KERNEL_TOOL}" ${target} LABELS compile
        ENVIRONMENT OMP_NUM_THREADS=1 ${WITH_NVRTC} NEEDS "${NVRTC_LIBRARY_DIR}")
endforeach()
foreach(target gfx90a gfx942 gfx1100)
    lacuna_test(compile.${target} COMMAND "${KERNEL_TOOL}" ${target} LABELS compile
        ENVIRONMENT OMP_NUM_THREADS=1 ${WITH_ROCM} NEEDS "${HIP_ROOT}/lib/libhiprtc.so.6")
endforeach()

add_custom_target(kit_cache VERBATIM COMMAND
    "${CMAKE_COMMAND}" -E env ${WITH_NVRTC} "LACUNA_CACHE_DIR=${LACUNA_KIT}/cache" "${KERNEL_TOOL}" sm_90)
add_dependencies(kit kit_cache)
