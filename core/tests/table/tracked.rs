//! Tracked arrays against plain vectors that are copied whole.

use bytemuck::Pod;
use keel_core::base::Random;
use keel_core::base::tracked::{Follower, Image, Lists, Tracked};

fn churn<T: Pod + PartialEq + std::fmt::Debug>(seed: u64, make: fn(u64) -> T) {
    let mut random = Random::new(seed);
    let size = [5, 300, 6000][seed as usize % 3];
    let (mut array, mut plain) = (Tracked::<T>::zeroed(size), vec![make(0); size]);
    let (mut images, mut seen): (Vec<(Image, Vec<T>)>, _) = (Vec::new(), plain.clone());
    for _ in 0..400 {
        let value = make(random.below(4) * random.next_u64().wrapping_shr(2));
        match random.below(14) {
            0..4 if !plain.is_empty() => {
                for _ in 0..1 << random.below(8) {
                    let index = random.below(plain.len() as u64) as usize;
                    array.set(index, value);
                    plain[index] = value;
                }
            }
            4 => {
                let len = (plain.len() + random.below(20) as usize).saturating_sub(9);
                array.resize(len, value);
                plain.resize(len, value);
            }
            5 if !plain.is_empty() => {
                let index = random.below(plain.len() as u64) as usize;
                assert_eq!(array.swap_remove(index), plain.swap_remove(index));
            }
            6 if random.below(4) == 0 => {
                let step = 1 << random.below(12);
                [array.edit(), &mut plain]
                    .into_iter()
                    .for_each(|cells| cells.iter_mut().step_by(step).for_each(|cell| *cell = value));
            }
            7..10 => {
                if images.len() > 8 {
                    images.remove(if seed.is_multiple_of(2) { 0 } else { 1 + random.below(8) as usize });
                }
                images.push((array.image(), plain.clone()));
            }
            10 if !images.is_empty() => {
                let (image, then) = &images[random.below(images.len() as u64) as usize];
                array.restore(image);
                plain.clone_from(then);
            }
            11 => {
                let mut written = vec![false; plain.len()];
                if array.edits(Follower(1), |index, _| written.get_mut(index).into_iter().for_each(|is| *is = true)) {
                    seen.resize(plain.len(), make(0));
                    assert!((0..plain.len()).all(|index| written[index] || seen[index] == plain[index]));
                }
                seen.clone_from(&plain);
            }
            _ => assert_eq!(array.digest(), plain.iter().copied().collect::<Tracked<T>>().digest()),
        }
        assert_eq!(*array, *plain, "seed {seed}");
    }
    for (image, then) in images {
        let mut other = Tracked::<T>::default();
        other.restore(&image);
        assert_eq!(*other, *then);
    }
}

#[test]
fn cells_hashes_images_and_logs_equal_their_plain_twins() {
    for seed in 0..12 {
        churn(seed, |bits| bits);
        churn(seed, |bits| bits as u32);
        churn(seed, |bits| bits as u8);
    }
}

#[test]
fn small_changes_that_might_cancel_give_different_digests() {
    let mut digests = std::collections::BTreeSet::new();
    for number in 0..5u64.pow(7) {
        let digit = |place: u32| (number / 5u64.pow(place) % 5) as i64 - 2;
        digests.insert((0..7).map(|place| digit(place) << (32 * (place % 2))).collect::<Tracked<i64>>().digest());
    }
    assert_eq!(digests.len(), 5usize.pow(7));
}

#[test]
fn the_digest_is_pinned() {
    assert_eq!((1..=100u64).collect::<Tracked<u64>>().digest(), 0xF591_31C5_EED5_3EE6);
}

#[test]
fn lists_equal_plain_vectors_and_hash_by_content_alone() {
    let (mut lists, mut plain, mut random) = (Lists::new(9), vec![Vec::<i64>::new(); 9], Random::new(1));
    for round in 0..20_000 {
        let index = random.below(9) as usize;
        let start = random.below(plain[index].len() as u64 + 1) as usize;
        let replaced = start..start + random.below((plain[index].len() - start) as u64 + 1) as usize;
        let lanes: Vec<i64> = (0..random.below(12)).map(|_| random.below(3) as i64).collect();
        lists.splice(index, replaced.clone(), &lanes);
        plain[index].splice(replaced, lanes);
        assert!((0..9).all(|index| lists.lanes(index) == plain[index]));
        if round % 50 == 0 {
            let mut fresh = Lists::new(0);
            plain.iter().zip(1..).for_each(|(cell, len)| fresh.grow(len, bytemuck::cast_slice(cell)));
            assert_eq!(lists.digests().digest(), fresh.digests().digest());
        }
    }
    assert!(lists.arrays()[1].len() < 4000, "the room that cells have left is used again");
}
