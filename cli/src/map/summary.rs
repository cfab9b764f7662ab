//! What `keel map` prints by default.

use keel_core::map::Map;

use crate::console::Console;

pub fn print(map: &Map, console: &mut Console) {
    let figures = map.statistics();
    let mut line = |label: &str, text: String| console.text(&format!("{label:<11} {text}"));
    if let Some([width, height]) = map.image_size() {
        line("image", format!("{width} x {height}{}", if map.wraps() { ", wrapping" } else { "" }));
    }
    line("provinces", figures.provinces.to_string());
    line("pairs", figures.pairs.to_string());
    let kinds = map.adjacency().kind_names().zip(1..);
    line("edges", tally(figures.edges as usize, kinds, map.adjacency().kinds().iter().map(|kind| kind.0)));
    line("neighbours", format!("{} to {}", figures.fewest_neighbours, figures.most_neighbours));
    line("isolated", figures.isolated.to_string());
    line("regions", figures.regions.to_string());
    if map.terrain_count() > 0 {
        let terrains = map.terrains().map(|(id, terrain)| (terrain.name.as_str(), id.into())).chain([("none", 0)]);
        line("terrains", tally(map.terrain_count(), terrains, map.province_terrains().iter().copied()));
    }
    if map.country_count() > 0 {
        let owned = map.owners().iter().filter(|&&owner| owner != 0).count();
        line("countries", format!("{}, which own {owned} provinces", map.country_count()));
    }
}

/// A total, and how often each named id is among `uses`, as in `3 (border 2, sea 1)`.
fn tally<'a>(total: usize, names: impl Iterator<Item = (&'a str, usize)>, uses: impl Iterator<Item = u8>) -> String {
    let mut counts = [0; 256];
    uses.for_each(|id| counts[usize::from(id)] += 1);
    let used = names.filter(|&(_, id)| counts[id] > 0);
    let parts: Vec<_> = used.map(|(name, id)| format!("{name} {}", counts[id])).collect();
    if parts.is_empty() { total.to_string() } else { format!("{total} ({})", parts.join(", ")) }
}
