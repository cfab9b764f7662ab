//! Each province takes the terrain that covers most of it.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::report::Report;
use super::scan::{apply_legend, number_colours};
use crate::base::Place;
use crate::map::image::Runs;
use crate::map::{Map, Terrain, TerrainId, limits};

/// Gives the provinces of a scanned map their terrains. If the map has none, each colour becomes one.
pub fn paint(map: &mut Map, mut image: Runs, file: &str, report: &mut Report) {
    let shape = std::sync::Arc::clone(&map.shape);
    let Some(provinces) = shape.picture.as_ref().map(|picture| &picture.runs) else { return };
    let size = |runs: &Runs| format!("{} x {}", runs.width(), runs.height());
    if size(&image) != size(provinces) {
        let message = format!("the terrain image is {}, but the province image is {}", size(&image), size(provinces));
        return report.error("image-size", || (Place::file(file), message));
    }
    if map.terrain_count() > 0 {
        let legend =
            map.terrains().flat_map(|(id, terrain)| terrain.colours.iter().map(move |&colour| (colour, id.into())));
        for stray in apply_legend(&mut image, legend) {
            report.warn("unknown-terrain-colour", || (Place::file(file), format!("{stray} is no terrain's")));
        }
    } else if let Some(colours) = number_colours(&mut image, limits::TERRAINS) {
        for colour in colours {
            let added = map.add_terrain(Terrain { colours: vec![colour], ..Terrain::new(colour.to_string()) });
            report.accept(added, "bad-terrain", || Place::file(file));
        }
    } else {
        let most = limits::TERRAINS;
        let message = format!("no terrains are defined and the image has over {most} colours, so it is passed over");
        return report.warn("unknown-terrain-colour", || (Place::file(file), message));
    }

    let mut votes = vec![SmallVec::<[(TerrainId, u32); 3]>::new(); map.province_count() + 1];
    for y in 0..image.height() {
        provinces.overlay(y, &image, y, |slot, terrain, length| {
            let (votes, terrain) = (&mut votes[slot as usize], terrain as TerrainId);
            match votes.iter_mut().find(|vote| vote.0 == terrain) {
                Some(vote) => vote.1 += length,
                None => votes.push((terrain, length)),
            }
        });
    }
    for (index, votes) in votes[1..].iter().enumerate() {
        let known = votes.iter().filter(|vote| vote.0 != 0);
        if let Some(&(terrain, _)) = known.max_by_key(|&&(terrain, area)| (area, Reverse(terrain))) {
            map.start_with_terrain(index, terrain);
        }
    }
}
