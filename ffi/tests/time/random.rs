use std::ptr::null_mut;

use keel::maths::*;
use keel::*;

use crate::{filled, output};

fn seeded(seed: u64) -> KeelRandom {
    filled(|out| unsafe { keel_random_seed(out, seed) })
}

fn between(random: &mut KeelRandom, low: i64, high: i64) -> Result<i64, KeelStatus> {
    output(|out| unsafe { keel_random_between(random, low, high, out) })
}

fn fill<T>(random: &mut KeelRandom, (low, high): (i64, i64), element_type: KeelType, values: &mut [T]) -> KeelStatus {
    let (data, count) = (values.as_mut_ptr().cast(), values.len());
    let array = KeelArray { element_type, data, count, stride: size_of::<T>(), ..Default::default() };
    unsafe { keel_random_fill(random, low, high, &array) }
}

#[test]
fn seeding_and_drawing_give_the_published_sequences() {
    assert_eq!(seeded(0).state[..2], [0xE220_A839_7B1D_CDAF, 0x6E78_9E6A_A1B9_65F4]);
    let mut random = KeelRandom { state: [1, 2, 3, 4], ..Default::default() };
    assert_eq!(
        [(); 3].map(|()| filled(|out| unsafe { keel_random_next(&mut random, out) })),
        [11520, 0, 1_509_978_240]
    );
}

#[test]
fn a_fraction_is_a_draw_from_below_one() {
    let (mut random, mut twin) = (seeded(1), seeded(1));
    for _ in 0..100 {
        assert_eq!(
            output(|out| unsafe { keel_random_fraction(&mut random, out) }),
            between(&mut twin, 0, (1 << 32) - 1)
        );
    }
}

#[test]
fn a_fill_of_any_type_equals_single_draws_and_keeps_to_its_stride() {
    for (element_type, width, range) in [
        (KEEL_TYPE_U8, 1, (1, 255)),
        (KEEL_TYPE_U16, 2, (0, 65_535)),
        (KEEL_TYPE_U32, 4, (7, 7)),
        (KEEL_TYPE_U64, 8, (0, i64::MAX)),
        (KEEL_TYPE_I32, 4, (-6, 6)),
        (KEEL_TYPE_I64, 8, (i64::MIN, i64::MAX)),
        (KEEL_TYPE_FIXED, 8, (-1 << 32, 1 << 32)),
    ] {
        let (mut random, mut twin, mut values) = (seeded(2), seeded(2), [[9u8; 11]; 50]);
        assert_eq!(fill(&mut random, range, element_type, &mut values), KEEL_OK);
        for value in values {
            assert_eq!(value[..width], between(&mut twin, range.0, range.1).unwrap().to_le_bytes()[..width]);
            assert!(value[width..].iter().all(|&byte| byte == 9));
        }
        assert_eq!(random, twin);
    }
}

#[test]
fn a_refused_draw_leaves_the_generator_where_it_was() {
    let (mut random, mut values) = (seeded(3), [0u32; 4]);
    assert_eq!(between(&mut random, 1, 0), Err(KEEL_ERROR_INVALID_ARGUMENT));
    assert_eq!(unsafe { keel_random_next(&mut random, null_mut()) }, KEEL_ERROR_NULL_POINTER);
    assert_eq!(fill(&mut random, (1, 0), KEEL_TYPE_U32, &mut values[..0]), KEEL_ERROR_INVALID_ARGUMENT);
    assert_eq!(fill(&mut random, (-1, 1), KEEL_TYPE_U32, &mut values), KEEL_ERROR_OVERFLOW);
    assert_eq!(fill(&mut random, (0, 256), KEEL_TYPE_U8, &mut values), KEEL_ERROR_OVERFLOW);
    assert_eq!(fill(&mut random, (0, 1), KEEL_TYPE_F32, &mut values), KEEL_ERROR_WRONG_TYPE);
    assert_eq!((random, values), (seeded(3), [0; 4]));

    assert_eq!(between(&mut KeelRandom::default(), 0, 1), Err(KEEL_ERROR_INVALID_ARGUMENT));
    assert_eq!(between(&mut KeelRandom { struct_size: 0, ..random }, 0, 1), Err(KEEL_ERROR_UNSUPPORTED_STRUCT));
    assert_eq!(unsafe { keel_random_seed(null_mut(), 1) }, KEEL_ERROR_NULL_POINTER);
}
