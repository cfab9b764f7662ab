//! The pinned hashes. Saves, replays and path ties depend on them, so they never change.

pub use xxhash_rust::xxh3::Xxh3Default as Hasher;

/// XXH3, 64 bits, seed 0. [`Hasher`] gives the same value piece by piece.
#[inline]
pub fn hash_bytes(bytes: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes)
}

/// SplitMix64's output function: a one-to-one scramble of 64 bits.
#[inline]
pub const fn mix(mut value: u64) -> u64 {
    value = (value ^ (value >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    value = (value ^ (value >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    value ^ (value >> 31)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_algorithms_match_their_published_values() {
        assert_eq!(super::hash_bytes(b""), 0x2D06_8005_38D3_94C2);
        assert_eq!(super::mix(0x9E37_79B9_7F4A_7C15), 0xE220_A839_7B1D_CDAF);
    }
}
