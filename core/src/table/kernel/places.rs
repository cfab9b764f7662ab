//! Gather and scatter-add loops. An index (a *place*) past the end of the array means "no row".
//!
//! Loads and stores are the bottleneck, so the fast loops read several indexes with one load, and check the bounds of a
//! whole block first.

/// An index into the array.
pub trait Place: bytemuck::Pod + Ord + Into<u32> {}

impl Place for u16 {}
impl Place for u32 {}

/// Gathers: sets each lane to the value at its index, or to zero.
pub fn fetch<P: Place>(lanes: &mut [i64], places: &[P], values: &[i64]) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2.
        let done = unsafe { avx2::fetch(lanes, places, values) };
        return fetch_plainly(&mut lanes[done..], &places[done..], values);
    }
    fetch_plainly(lanes, places, values);
}

/// Scatter-adds each value to the sum at its index. A sum wraps, and its carry counts the signed number of wraps.
pub fn add_up<P: Place>(sums: &mut [i64], carries: &mut [i32], places: &[P], values: &[i64]) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2.
        let done = unsafe { avx2::add_up(sums, carries, places, values) };
        return add_up_plainly(sums, carries, &places[done..], &values[done..]);
    }
    add_up_plainly(sums, carries, places, values);
}

fn fetch_plainly<P: Place>(lanes: &mut [i64], places: &[P], values: &[i64]) {
    for (lane, &place) in lanes.iter_mut().zip(places) {
        *lane = values.get(place.into() as usize).copied().unwrap_or(0);
    }
}

fn add_up_plainly<P: Place>(sums: &mut [i64], carries: &mut [i32], places: &[P], values: &[i64]) {
    for (&place, &value) in places.iter().zip(values) {
        if let Some(sum) = sums.get_mut(place.into() as usize) {
            add(sum, value, carries, place.into() as usize);
        }
    }
}

#[inline(always)]
fn add(sum: &mut i64, value: i64, carries: &mut [i32], place: usize) {
    #[cold]
    #[inline(never)]
    fn carry(carries: &mut [i32], place: usize, value: i64) {
        carries[place] += value.signum() as i32;
    }
    let wrapped;
    (*sum, wrapped) = sum.overflowing_add(value);
    if wrapped {
        carry(carries, place, value);
    }
}

/// Each function returns how many rows it has done.
#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::_mm256_setr_epi64x;

    use super::{Place, add};

    /// The rows in one iteration of a loop.
    const ROUND: usize = 16;

    #[target_feature(enable = "avx2")]
    pub fn fetch<P: Place>(lanes: &mut [i64], places: &[P], values: &[i64]) -> usize {
        let rounds = lanes.as_chunks_mut::<ROUND>().0.iter_mut().zip(rounds_within(places, values.len()));
        let done = rounds.len() * ROUND;
        for (lanes, places) in rounds {
            for (lanes, places) in lanes.as_chunks_mut::<4>().0.iter_mut().zip(places.as_chunks().0) {
                // SAFETY: `rounds_within` checked each place.
                let [a, b, c, d] = unpack(places).map(|place| unsafe { *values.get_unchecked(place) });
                *lanes = bytemuck::cast(_mm256_setr_epi64x(a, b, c, d));
            }
        }
        done
    }

    #[target_feature(enable = "avx2")]
    pub fn add_up<P: Place>(sums: &mut [i64], carries: &mut [i32], places: &[P], values: &[i64]) -> usize {
        let rounds = values.as_chunks::<ROUND>().0.iter().zip(rounds_within(places, sums.len()));
        let done = rounds.len() * ROUND;
        for (values, places) in rounds {
            for (values, places) in values.as_chunks::<4>().0.iter().zip(places.as_chunks().0) {
                for (&value, place) in values.iter().zip(unpack(places)) {
                    // SAFETY: `rounds_within` checked each place.
                    add(unsafe { sums.get_unchecked_mut(place) }, value, carries, place);
                }
            }
        }
        done
    }

    /// The indexes in whole iterations, or none if any index is `end` or more.
    #[inline(always)]
    fn rounds_within<P: Place>(places: &[P], end: usize) -> &[[P; ROUND]] {
        let highest = places.iter().fold(P::zeroed(), |highest, &place| highest.max(place));
        if (highest.into() as usize) < end { places.as_chunks().0 } else { &[] }
    }

    #[inline(always)]
    fn unpack<P: Place>(places: &[P; 4]) -> [usize; 4] {
        let (words, bits) = (bytemuck::cast_slice::<P, u8>(places).as_chunks().0, size_of::<P>() * 8);
        let place = |at: usize| u64::from_le_bytes(words[at * bits / 64]) >> (at * bits % 64) & ((1 << bits) - 1);
        [place(0) as usize, place(1) as usize, place(2) as usize, place(3) as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Random;

    fn check<P: Place + TryFrom<u64>>(random: &mut Random) {
        let (rows, end) = (random.below(70) as usize, 1 + random.below(300));
        let reach = end + random.below(3);
        let places: Vec<P> = (0..rows).filter_map(|_| random.below(reach).try_into().ok()).collect();
        let values: Vec<i64> = (0..rows.max(end as usize)).map(|_| random.next_u64() as i64).collect();
        let array = &values[..end as usize];
        let [fast, plain] = [fetch::<P>, fetch_plainly].map(|way| {
            let mut lanes = vec![-1; rows];
            way(&mut lanes, &places, array);
            lanes
        });
        assert_eq!(fast, plain);
        let [fast, plain] = [add_up::<P>, add_up_plainly].map(|way| {
            let (mut sums, mut carries) = (array.to_vec(), vec![0; array.len()]);
            way(&mut sums, &mut carries, &places, &values[..rows]);
            (sums, carries)
        });
        assert_eq!(fast, plain);
    }

    #[test]
    fn the_fast_loops_equal_the_plain_ones() {
        let mut random = Random::new(6);
        for _ in 0..500 {
            check::<u16>(&mut random);
            check::<u32>(&mut random);
        }
    }
}
