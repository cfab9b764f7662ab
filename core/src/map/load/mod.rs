//! Building a map from files or from an edge list, with what knowledge says about it.

mod adjacencies;
mod aspects;
mod cells;
mod content;
mod definitions;
mod edge_file;
mod files;
mod measure;
mod queries;
mod report;
mod scan;
mod scanned;
mod terrain_image;
mod waters;

use std::sync::Arc;

use super::{EdgeList, Map, Terrain, image};
use crate::base::{Diagnostics, Encoding, NamedBytes, Place, Result, threads};
use crate::knowledge::Knowledge;
use crate::{error, refuse};
pub(super) use content::read_content;
use files::{Files, Role};
pub use queries::Query;
use report::Report;

/// How a map is built.
#[derive(Clone, Debug, Default)]
pub struct MapOptions {
    /// Whether the right edge of the image meets the left.
    pub wrap: bool,
    /// Whether an edge with no given length is as long as its ends' centres are apart, in place of 1.
    pub lengths_from_centres: bool,
    /// Whether warnings are errors.
    pub strict: bool,
    /// The encoding of text files that have no byte-order mark. With none, a name that is not UTF-8 is a warning.
    pub encoding: Option<Encoding>,
    /// Terrains, which take the first ids. They are given here to be known when the terrain image is read.
    pub terrains: Vec<Terrain>,
    /// Its `Terrain`, `Country` and `Province` beings fill the map.
    pub knowledge: Option<Arc<Knowledge>>,
}

impl Map {
    /// Whether the file at a path within a map's folder is one of the map's. Those in subfolders are not.
    pub fn reads_file(relative_path: &str) -> bool {
        !relative_path.contains('/') && Role::of(relative_path).is_some()
    }

    /// Builds a map from its files, which are known by name: `provinces.png` or `.bmp`, with any of
    /// `definition.csv`, `adjacencies.csv`, `default.map` and `terrain.png` or `.bmp`; or else `edges.csv`. A later file
    /// replaces an earlier one. A lone file of another name is the province image or the edge list.
    pub fn load(files: &[NamedBytes], options: &MapOptions, diagnostics: &mut Diagnostics) -> Result<Self> {
        let mut report = Report::default();
        let files = Files::sort(files, &mut report);
        let map = match (files.get(Role::Provinces), files.get(Role::Edges)) {
            (Some(provinces), _) => load_images(provinces, &files, options, &mut report)?,
            (None, Some(_)) if options.wrap || options.lengths_from_centres => {
                refuse!(InvalidArgument, "a file of edges has no image to wrap, and no centres to measure between")
            }
            (None, Some(edges)) => match edge_file::load(edges, options.encoding, &mut report) {
                Some(map) => Some(map.with_terrains(options, &mut report)?),
                None => None,
            },
            (None, None) => {
                let message = "a map needs provinces.png, provinces.bmp or edges.csv, and has none of them";
                report.error("no-map", || (Place::default(), message.to_owned()));
                None
            }
        };
        finish(map, files.get(Role::Waters), options, report, diagnostics)
    }

    /// Builds a map from a list of edges.
    pub fn from_edges(mut list: EdgeList, options: &MapOptions, diagnostics: &mut Diagnostics) -> Result<Self> {
        if options.wrap {
            refuse!(InvalidArgument, "a list of edges has no image to wrap");
        }
        list.lengths_from_centres |= options.lengths_from_centres;
        let (mut report, (shape, lengths)) = (Report::default(), list.into_shape()?);
        let map = Self::of_shape(shape, lengths)?.with_terrains(options, &mut report)?;
        finish(Some(map), None, options, report, diagnostics)
    }

    fn with_terrains(mut self, options: &MapOptions, report: &mut Report) -> Result<Self> {
        options.terrains.iter().try_for_each(|terrain| self.add_terrain(terrain.clone()).map(drop))?;
        if let Some(knowledge) = &options.knowledge {
            content::add_terrains(&mut self.terrains, knowledge, report);
        }
        Ok(self)
    }
}

fn load_images(
    provinces: &NamedBytes,
    files: &Files<'_>,
    options: &MapOptions,
    report: &mut Report,
) -> Result<Option<Map>> {
    let sources: Vec<_> = [Some(provinces), files.get(Role::Terrain)].into_iter().flatten().collect();
    let decoded = threads::map(sources.len(), |at| image::decode(&sources[at].bytes));
    let accept = |(image, file): (_, &&NamedBytes)| report.accept(image, "bad-image", || Place::file(&file.name));
    let mut images = decoded.into_iter().zip(&sources).map(accept);
    let (province_image, terrain_image) = (images.next().flatten(), images.next().flatten());
    let Some(map) = scanned::build(province_image, &provinces.name, files, options, report) else { return Ok(None) };
    let mut map = map.with_terrains(options, report)?;
    if let Some(image) = terrain_image.filter(|_| !report.has_errors()) {
        terrain_image::paint(&mut map, image, &sources[1].name, report);
    }
    Ok(Some(map))
}

fn finish(
    mut map: Option<Map>,
    waters: Option<&NamedBytes>,
    options: &MapOptions,
    mut report: Report,
    out: &mut Diagnostics,
) -> Result<Map> {
    if let (Some(map), Some(knowledge)) = (&mut map, &options.knowledge) {
        content::apply_starting_state(map, knowledge, &mut report)?;
    }
    // This comes last, because giving a province its terrain resets its flags.
    if let (Some(map), Some(file)) = (&mut map, waters) {
        waters::read(map, file, options.encoding, &mut report);
    }
    report.finish(options.strict, out)?;
    map.ok_or_else(|| error!(BadData, "the files hold no map"))
}
