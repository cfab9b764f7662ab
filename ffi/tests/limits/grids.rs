use keel::grid::*;

use crate::*;

fn create(width: usize, height: usize) -> KeelStatus {
    let mut grid = 0;
    let status = unsafe { keel_grid_create(width as u32, height as u32, null(), &mut grid) };
    if status == KEEL_OK { keel_grid_destroy(grid) } else { status }
}

#[test]
fn the_side_of_a_grid() {
    bounded(16_384, u32::MAX as usize, |side| side, |&side| create(side, 1));
    bounded(16_384, u32::MAX as usize, |side| side, |&side| create(1, side));
}

#[test]
fn the_cells_of_a_grid() {
    ok(create(4096, 4096));
    past(16_777_216, || create(4097, 4096));
    past(16_777_216, || create(16_384, 16_384));
}

#[test]
#[ignore = "slow"]
fn the_text_of_a_grid() {
    let padded = |size| format!("1,1\n#{}", letters(size - 5));
    bounded(33_554_432, 1 << 28, padded, |text| unsafe {
        keel_grid_load_bytes(c"a.csv".as_ptr(), NUL, text.as_ptr().cast(), text.len(), null(), 0, &mut 0)
    });
}
