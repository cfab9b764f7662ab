use godot::prelude::*;
use keel_core::base::{Diagnostics, NamedBytes};
use keel_core::map::{EdgeList, Map, MapOptions, NewEdge, Point, Terrain};
use keel_core::refuse;

use super::KeelMap;
use super::colours::colour;
use crate::bridge::{Answer, Given, Options, files, fixed, narrow};
use crate::knowledge::{KeelDiagnostic, KeelKnowledge, log_diagnostics, wrap_diagnostics};

/// Builds a [KeelMap] from files, or from provinces and edges that a script lists.
#[derive(GodotClass, Default)]
#[class(tool, init)]
pub struct KeelMapBuilder {
    /// The knowledge whose `Terrain`, `Country` and `Province` beings fill the map, or null.
    #[var]
    pub knowledge: Option<Gd<KeelKnowledge>>,
    /// Whether the right edge of the image meets the left.
    #[var]
    pub wrap: bool,
    /// Whether an edge with no given length is as long as its ends' centres are apart, in place of 1.
    #[var]
    pub lengths_from_centers: bool,
    /// Whether warnings stop the build.
    #[var]
    pub strict: bool,
    /// The encoding of the map's text files, such as `windows-1252`. If it is empty they are UTF-8, and a name that
    /// is not gets a warning.
    #[var]
    pub encoding: GString,
    files: Vec<NamedBytes>,
    list: EdgeList,
    terrains: Vec<Terrain>,
    diagnostics: Diagnostics,
}

#[godot_api]
impl KeelMapBuilder {
    /// Reads a map's folder, or one of its files. A later file replaces an earlier one, as a mod's does the game's.
    #[func]
    pub fn add_source(&mut self, path: GString) -> Answer {
        let path = files::complete(&path.to_string())?;
        let paths = match files::is_folder(&path) {
            true => files::entries(&path)?[1]
                .iter()
                .filter(|name| Map::reads_file(name))
                .map(|name| files::join(&path, name))
                .collect(),
            false => vec![path.clone()],
        };
        if paths.is_empty() {
            refuse!(NotFound, "{path} holds none of a map's files, such as provinces.png");
        }
        let read = paths.iter().map(|path| files::read(path).map(|bytes| NamedBytes::new(path, bytes)));
        self.files.extend(read.collect::<Result<Vec<_>, _>>()?);
        crate::export::check_shipped(&path, paths);
        Ok(())
    }

    /// Adds a file from memory, under a name such as `provinces.png`.
    #[func]
    fn add_file(&mut self, name: GString, bytes: PackedByteArray) {
        self.files.push(NamedBytes::new(name.to_string(), bytes.to_vec()));
    }

    /// Lists a province. If none is listed, the provinces are the ends of the edges.
    #[func]
    fn add_province(&mut self, id: i64, #[opt(default = Vector2::ZERO)] center: Vector2) -> Answer {
        let (id, centre) =
            (narrow(id, "a province")?, Point { x: fixed(center.x.into())?, y: fixed(center.y.into())? });
        self.list.provinces.push(id);
        self.list.centres.push(centre);
        Ok(())
    }

    /// Joins two provinces in both directions. The options are `length`, `kind` (such as `strait`) and `one_way`.
    #[func]
    fn add_edge(&mut self, from: i64, to: i64, #[opt(default = Given::default())] options: Given) -> Answer {
        let options = Options::new(&options, &["length", "kind", "one_way"])?;
        let mut edge = NewEdge::border(narrow(from, "a province")?, narrow(to, "a province")?);
        edge.length = options.float("length")?.map(fixed).transpose()?;
        let one_way = options.flag("one_way")?.unwrap_or_default();
        if let Some(kind) = options.text("kind")? {
            edge.kind = self.list.kind(&kind)?;
        }
        match one_way {
            true => self.list.edges.push(edge),
            false => self.list.both_ways(edge),
        }
        Ok(())
    }

    /// Adds a terrain ahead of those of the knowledge. Its colour, unless transparent, stands for it in `terrain.png`.
    #[func]
    fn add_terrain(
        &mut self,
        name: StringName,
        #[opt(default = 1.0)] move_cost: f64,
        #[opt(default = 0)] flags: i64,
        #[opt(default = Color::TRANSPARENT_BLACK)] color: Color,
    ) -> Answer {
        let colours = (color.a > 0.0).then(|| colour(color)).into_iter().collect();
        self.terrains.push(Terrain {
            name: name.to_string(),
            colours,
            flags: narrow(flags, "flags")?,
            move_cost: fixed(move_cost)?,
        });
        Ok(())
    }

    /// Builds the map, or returns null if there are errors. Either way `get_diagnostics` lists the faults.
    #[func]
    pub fn build(&mut self) -> Answer<Gd<KeelMap>> {
        let listed = !(self.list.provinces.is_empty() && self.list.edges.is_empty());
        if listed && !self.files.is_empty() {
            refuse!(InvalidArgument, "a map comes from files or from listed provinces and edges, and not from both");
        }
        let options = MapOptions {
            wrap: self.wrap,
            lengths_from_centres: self.lengths_from_centers,
            strict: self.strict,
            encoding: (!self.encoding.is_empty()).then(|| self.encoding.to_string().parse()).transpose()?,
            terrains: self.terrains.clone(),
            knowledge: self.knowledge.as_ref().map(|knowledge| knowledge.bind().shared()),
        };
        self.diagnostics = Diagnostics::default();
        let built = match listed {
            true => Map::from_edges(self.list.clone(), &options, &mut self.diagnostics),
            false => Map::load(&self.files, &options, &mut self.diagnostics),
        };
        log_diagnostics(&self.diagnostics);
        Ok(KeelMap::wrap(built?))
    }

    /// The warnings and errors of the last build.
    #[func]
    fn get_diagnostics(&self) -> Array<Gd<KeelDiagnostic>> {
        wrap_diagnostics(&self.diagnostics)
    }
}
