//! Which of a map's files is which.

use super::report::Report;
use crate::base::{NamedBytes, Place};

#[derive(Clone, Copy)]
pub enum Role {
    Provinces,
    Terrain,
    Definitions,
    Adjacencies,
    Edges,
    Waters,
}

impl Role {
    /// By the last part of a path, in any letter case. Unity needs the ending `.bytes` on a raw asset.
    pub fn of(path: &str) -> Option<Self> {
        let name = file_name(path);
        match name.strip_suffix(".bytes").unwrap_or(&name) {
            "provinces.png" | "provinces.bmp" => Some(Self::Provinces),
            "terrain.png" | "terrain.bmp" => Some(Self::Terrain),
            "definition.csv" | "definitions.csv" => Some(Self::Definitions),
            "adjacencies.csv" => Some(Self::Adjacencies),
            "edges.csv" => Some(Self::Edges),
            "default.map" => Some(Self::Waters),
            _ => None,
        }
    }
}

fn file_name(path: &str) -> String {
    path.rsplit(['/', '\\']).next().unwrap_or(path).to_ascii_lowercase()
}

/// The file of each role.
pub struct Files<'a>([Option<&'a NamedBytes>; 6]);

impl<'a> Files<'a> {
    /// A later file replaces an earlier one of its role, as a mod's replaces the game's. A lone file of
    /// another name is the province image or the edge list, by what it holds.
    pub fn sort(files: &'a [NamedBytes], report: &mut Report) -> Self {
        let mut by_role = [None; 6];
        for file in files {
            let is_image = file.bytes.starts_with(b"\x89PNG")
                || [".png", ".bmp"].iter().any(|ending| file_name(&file.name).ends_with(ending));
            let lone = (files.len() == 1).then_some(if is_image { Role::Provinces } else { Role::Edges });
            let Some(role) = Role::of(&file.name).or(lone) else { continue };
            let folder = |file: &'a NamedBytes| file.name.rsplit_once(['/', '\\']).map(|(folder, _)| folder);
            if let Some(earlier) =
                by_role[role as usize].replace(file).filter(|&earlier| folder(earlier) == folder(file))
            {
                report.warn("file-passed-over", || {
                    (Place::file(&earlier.name), format!("{} is read in its place", file.name))
                });
            }
        }
        Self(by_role)
    }

    pub fn get(&self, role: Role) -> Option<&'a NamedBytes> {
        self.0[role as usize]
    }
}
