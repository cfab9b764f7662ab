//! The state of the rules that lies in no table.

use std::sync::Arc;

use crate::base::Result;
use crate::base::codec::{Losses, State, StateReader, StateWriter};
use crate::grid::Shape;
use crate::table::Part;

/// What a world calls this part.
pub const RECORD_PART: &str = "rules";

#[derive(Clone, Debug, Default)]
pub struct Record {
    pub seed: u64,
    /// Whether the `at start` rules have run.
    pub has_started: bool,
    /// Each hook that has drawn or scheduled in this tick: its dice, and how often it has done each.
    pub counts: Vec<[u64; 3]>,
    /// By table, the last id that rules have seen. Later rows are the host's.
    pub last_ids: Vec<u32>,
    /// By table. They are the world's own, and no load changes them.
    pub shapes: Vec<Option<Shape>>,
    /// A hash of the map's province names, if the rules read them. The map's own state leaves names out, so this makes
    /// peers with other names differ at once. No load changes it.
    pub province_names: Option<u64>,
    /// The fields that tell a later version of the game what this one had. Snapshots hold them too,
    /// since a file can be made of one.
    pub layout: Arc<[u8]>,
}

impl State for Record {
    fn write_state(&self, out: &mut StateWriter<'_>) {
        out.value("seed", self.seed);
        out.value("started", u8::from(self.has_started));
        out.values("counts", self.counts.as_flattened());
        out.values("last_ids", &self.last_ids);
        if let Some(hash) = self.province_names {
            out.value("province_names", hash);
        }
        if !out.is_hash() {
            out.written_group("layout", &self.layout);
        }
    }

    fn read_state(&mut self, input: StateReader<'_>, _: &mut Losses) -> Result<()> {
        (self.seed, self.has_started) = (input.value("seed")?, input.value::<u8>("started")? != 0);
        let mut counts = input.values::<u64>("counts")?.iter();
        self.counts.clear();
        self.counts.extend(std::iter::from_fn(|| Some([counts.next()?, counts.next()?, counts.next()?])));
        input.values("last_ids")?.copy_to(&mut self.last_ids);
        self.last_ids.resize(self.shapes.len(), 0);
        Ok(())
    }
}

impl Part for Record {
    fn kind(&self) -> &'static str {
        RECORD_PART
    }

    /// The layout is replaced whenever the shapes change, and copies share it.
    fn edition(&self) -> usize {
        Arc::as_ptr(&self.layout).addr()
    }
}
