//! What each generator last read, wrote and published.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::authoring::files::{Files, join, write_if_changed};
use crate::base::Result;
use crate::base::hash::hash_bytes;

/// Engines put these beside every asset, and rewrite them at will.
const SIDECARS: [&str; 3] = [".meta", ".import", ".uid"];

/// The hash of each file, by path.
pub type Hashes = BTreeMap<String, u64>;

/// All that a generator's outputs depend on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inputs {
    /// A hash of its version, its settings and the outputs of the generators before it.
    pub recipe: u64,
    pub files: Hashes,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stamp {
    /// None from the start of a run until it succeeds.
    pub inputs: Option<Inputs>,
    pub outputs: Hashes,
    /// As JSON text.
    pub metadata: Option<String>,
}

fn path_of(folder: &str, name: &str) -> String {
    join(folder, &format!("{name}.stamp"))
}

impl Stamp {
    /// A stamp is only a cache, so a damaged one counts as none.
    pub fn read(files: &dyn Files, folder: &str, name: &str) -> Result<Self> {
        let bytes = files.read(&path_of(folder, name))?;
        Ok(bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default())
    }

    pub fn write(&self, files: &mut dyn Files, folder: &str, name: &str) -> Result<()> {
        let bytes = serde_json::to_vec_pretty(self).expect("a stamp has only text for keys");
        write_if_changed(files, &path_of(folder, name), &bytes).map(drop)
    }

    /// Whether a run with these inputs would leave all as it is.
    pub fn is_fresh(&self, files: &dyn Files, mut inputs: Inputs) -> Result<bool> {
        inputs.leave_out(&self.outputs);
        if self.inputs != Some(inputs) {
            return Ok(false);
        }
        self.outputs.iter().try_fold(true, |so_far, (path, &hash)| Ok(so_far && is_as_written(files, path, hash)?))
    }
}

impl Inputs {
    /// Hashes files, and folders with all that is below them. A missing one adds nothing.
    pub fn gather(files: &dyn Files, recipe: u64, paths: &[String]) -> Result<Self> {
        let mut hashes = Hashes::new();
        for path in paths {
            let is_content = |name: &str| !SIDECARS.iter().any(|ending| name.ends_with(ending));
            let below = files.read_folder(path, &is_content)?.unwrap_or_default();
            hashes.extend(below.iter().map(|file| (join(path, &file.name), hash_bytes(&file.bytes))));
            hashes.extend(files.read(path)?.map(|bytes| (path.clone(), hash_bytes(&bytes))));
        }
        Ok(Self { recipe, files: hashes })
    }

    /// A generator that writes into a folder that it reads must not make itself stale.
    pub fn leave_out(&mut self, outputs: &Hashes) {
        self.files.retain(|path, _| !outputs.contains_key(path));
    }
}

pub fn is_as_written(files: &dyn Files, path: &str, hash: u64) -> Result<bool> {
    Ok(files.read(path)?.is_some_and(|bytes| hash_bytes(&bytes) == hash))
}
