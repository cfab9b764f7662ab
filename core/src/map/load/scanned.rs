//! A map's shape from its province image, definitions and adjacencies.

use super::adjacencies::{self, Links};
use super::cells::with_body;
use super::definitions::{self, Definition, describe};
use super::files::{Files, Role};
use super::measure::measure;
use super::report::Report;
use super::{MapOptions, scan};
use crate::base::{Fixed, Place, Result};
use crate::error;
use crate::map::image::Runs;
use crate::map::picture::Picture;
use crate::map::{EdgeKind, EdgeList, Map, NewEdge, Point, ProvinceId, limits};

/// The provinces of an image, in ascending order of id.
struct Scanned {
    ids: Vec<ProvinceId>,
    centres: Vec<Point>,
    picture: Picture,
}

/// `image` is `None` if it could not be read; the definitions are still checked.
pub fn build(
    image: Option<Runs>,
    name: &str,
    files: &Files<'_>,
    options: &MapOptions,
    report: &mut Report,
) -> Option<Map> {
    let Scanned { ids, centres, picture } = match files.get(Role::Definitions) {
        Some(file) => with_body(file, options.encoding, &definitions::LAYOUT, report, |body, report| {
            let definitions = definitions::read(body, report);
            if definitions.is_empty() && !report.has_errors() {
                report.error("no-provinces", || {
                    (Place::file(&file.name), "no row defines a province as `id;r;g;b`".into())
                });
            }
            // After a bad row, its province's pixels would only add warnings that mislead.
            let image = image.filter(|_| !report.has_errors())?;
            Some(with_definitions(image, name, &definitions, options.wrap, report))
        })??,
        None => report.accept(without_definitions(image?, options.wrap), "bad-image", || Place::file(name))?,
    };
    let mut list = EdgeList {
        provinces: ids,
        centres,
        lengths_from_centres: options.lengths_from_centres,
        wrap: options.wrap.then(|| Fixed::from_int(picture.runs.width().into())),
        ..EdgeList::default()
    };
    let links = match files.get(Role::Adjacencies) {
        Some(file) => {
            let colours = picture.by_colour(&list.provinces);
            with_body(file, options.encoding, &adjacencies::LAYOUT, report, |body, report| {
                adjacencies::read(body, &mut list, &colours, report)
            })?
        }
        None => Links::new(),
    };
    report.accept(join(list, &links, picture), "bad-image", || Place::file(name))
}

fn with_definitions(
    mut runs: Runs,
    name: &str,
    definitions: &[Definition<'_>],
    wraps: bool,
    report: &mut Report,
) -> Scanned {
    let keepers = || definitions.iter().zip(1..).filter(|(definition, _)| definition.keeps_colour);
    for stray in scan::apply_legend(&mut runs, keepers().map(|(definition, slot)| (definition.colour, slot))) {
        report.warn("unknown-colour", || (Place::file(name), format!("{stray} has no definition, and is no province")));
    }
    let (centres, geometry) = measure(&runs, definitions.len(), wraps);
    for (Definition { id, colour, row, .. }, _) in keepers().filter(|&(_, slot)| geometry[slot as usize - 1].area == 0)
    {
        report.warn("no-pixels", || {
            (row.place(0), format!("no pixel has the colour {} of province {id}", describe(*colour)))
        });
    }
    let colours = definitions.iter().map(|definition| definition.colour).collect();
    let names = definitions.iter().map(|definition| definition.name.into()).collect();
    let ids = definitions.iter().map(|definition| definition.id).collect();
    Scanned { ids, centres, picture: Picture { runs, wraps, geometry, colours, names } }
}

fn without_definitions(mut runs: Runs, wraps: bool) -> Result<Scanned> {
    let most = limits::PROVINCES;
    let colours = scan::number_colours(&mut runs, most)
        .ok_or_else(|| error!(LimitExceeded, "a map holds at most {most} provinces, and the image has more colours"))?;
    let (centres, geometry) = measure(&runs, colours.len(), wraps);
    let (ids, names) = ((1..=colours.len() as u32).collect(), vec![Box::default(); colours.len()]);
    Ok(Scanned { ids, centres, picture: Picture { runs, wraps, geometry, colours, names } })
}

/// Adds the image's borders and the file's links to a list that has its provinces.
fn join(mut list: EdgeList, links: &Links, picture: Picture) -> Result<Map> {
    // No flat map of connected provinces has more than three pairs to a province.
    let expected = list.provinces.len() * 3;
    list.edges.reserve((expected + links.len()) * 2);
    for slots in scan::borders(&picture.runs, expected, picture.wraps)? {
        let pair = slots.map(|slot| list.provinces[slot as usize - 1]);
        if !links.contains_key(&pair) {
            list.both_ways(NewEdge { from: pair[0], to: pair[1], kind: EdgeKind::BORDER, length: None });
        }
    }
    for (&[from, to], link) in links {
        // A province with no pixels has no centre to measure from.
        let is_unseen = |id| list.provinces.binary_search(id).is_ok_and(|index| picture.geometry[index].area == 0);
        let length = [from, to].iter().any(is_unseen).then_some(Fixed::ONE);
        list.both_ways(NewEdge { from, to, kind: link.kind, length });
    }
    let (mut shape, lengths) = list.into_shape()?;
    for (&[one, other], link) in links.iter().filter(|(_, link)| link.through != 0) {
        let (a, b) = (shape.ids.index(one)?, shape.ids.index(other)?);
        let edges = shape.adjacency.between(a, b).chain(shape.adjacency.between(b, a));
        shape.through.extend(edges.map(|edge| (edge as u32, link.through)));
    }
    shape.picture = Some(picture);
    Map::of_shape(shape, lengths)
}
