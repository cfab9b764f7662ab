//! Which vector instructions the kernels may use.

/// Whether the processor has the AVX-512 of Ice Lake and Zen 4. The first processors with AVX-512 lack VBMI2, and
/// are left out on purpose: they slow down the whole game after any use of it.
#[cfg(target_arch = "x86_64")]
#[inline]
pub fn has_avx512() -> bool {
    is_x86_feature_detected!("avx512vbmi2")
        && is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512vl")
}

/// Runs `work` compiled for AVX2 if the processor has it. Mark the closure `#[inline(always)]`.
#[inline]
#[cfg_attr(target_arch = "x86_64", expect(unsafe_code, reason = "vector instructions"))]
pub fn with_wide_vectors<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn by_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the processor has AVX2.
        return unsafe { by_avx2(work) };
    }
    work()
}
