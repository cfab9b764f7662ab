use keel_core::base::{Fixed, NamedBytes};
use keel_core::grid::{Costs, Grid, GridOptions, Layout, Scratch};

use crate::exercise::{round_trip, verdict};
use crate::{Dice, Outcome, Target, bundle, images, mutate};

/// A grid's PNG, CSV or MovingAI map.
pub const GRID: Target = Target { seeds, mutate: change, run };

fn seeds() -> Vec<Vec<u8>> {
    let files = [
        NamedBytes::new("a.png", images::png(&[[255; 3], [0; 3], [255; 3]], png::ColorType::Rgb)),
        NamedBytes::new("b.png", images::png(&[[255; 3], [0; 3], [255; 3]], png::ColorType::Indexed)),
        NamedBytes::new("a.csv", "Level 1\n1,2,-1,1\n0,blocked,1,1\n1,1,0.5,1\n1,1,1,1\n"),
        NamedBytes::new("a.map", "type octile\nheight 4\nwidth 5\nmap\n..@..\n.T...\n...W.\nG...S\n"),
    ];
    files.into_iter().map(|file| bundle::join(&[file])).collect()
}

fn change(input: &mut Vec<u8>, dice: &mut Dice) {
    let mut files = bundle::split(input);
    match files.first_mut().filter(|file| file.name.ends_with(".map") && !file.bytes.is_empty()) {
        Some(map) => {
            let at = dice.below(map.bytes.len());
            map.bytes[at] = dice.pick(b".@\n 09");
            *input = bundle::join(&files);
        }
        None => mutate::bundle(input, dice),
    }
}

fn run(input: &[u8]) -> Outcome {
    let (Some(mut file), mut dice) = (bundle::split(input).pop(), Dice::of(input)) else { return Outcome::Refused };
    images::repair_png(&mut file.bytes);
    let options = GridOptions { layout: Some(dice.pick(&Layout::ALL)), ..GridOptions::default() };
    let Some(costs) = verdict(|found| Costs::load(&file.name, &file.bytes, &options, found)) else {
        return Outcome::Refused;
    };
    let (mut scratch, [from, to]) = (Scratch::default(), [(); 2].map(|()| dice.below(costs.cells().len()) as u32));
    let flooded = costs.nearest(&mut scratch, from, |cell| cell == to).map(|found| found.cost);
    assert_eq!(costs.path(&mut scratch, from, to).map(|path| path.cost), flooded);
    assert_eq!(costs.connected(from, to), flooded.is_some());
    let blank = Grid::new(Costs::new(*costs.shape(), Fixed::ONE));
    round_trip(&Grid::new(costs), blank);
    Outcome::Used
}
