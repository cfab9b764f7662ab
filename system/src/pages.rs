/// Asks for huge pages in a large vector's unused room, which is about to be filled. A fault for every 4 KB can cost
/// as much as the filling. Only Linux takes the hint.
pub fn prefer_huge_pages<T>(vector: &mut Vec<T>) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let room = vector.spare_capacity_mut();
        let skipped = room.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
        let length = size_of_val(room).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if length > 0 {
            #[expect(unsafe_code, reason = "a system call")]
            // SAFETY: the range lies within the vector's room, and this advice changes no byte.
            unsafe {
                libc::madvise(room.as_mut_ptr().byte_add(skipped).cast(), length, libc::MADV_HUGEPAGE)
            };
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = vector;
}
