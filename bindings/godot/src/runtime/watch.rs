//! Reloads a game that runs under the debugger when one of its data files is saved.

use std::time::{Duration, Instant};

use godot::global::print;
use godot::prelude::*;

use super::KeelRuntime;
use crate::bridge::{Answer, refusal, text};
use crate::knowledge::{KeelKnowledge, Sources, Stamps};

const INTERVAL: Duration = Duration::from_millis(250);
/// How long changed files must stay as they are.
const SETTLING: Duration = Duration::from_millis(50);

pub struct Watch {
    sources: Sources,
    /// The files as the last build found them.
    built: Stamps,
    /// The files at the last look. One that is still changing may be half written.
    seen: Stamps,
    looked: Instant,
}

impl Watch {
    /// Nothing in an exported game, or in one that runs with no debugger.
    pub fn new(sources: Sources) -> Option<Self> {
        super::debugger::is_debugged().then(|| {
            let built = sources.stamps();
            Self { sources, seen: built.clone(), built, looked: Instant::now() }
        })
    }

    /// The sources, if they have changed and then stayed as they are.
    fn poll(&mut self) -> Option<Sources> {
        if self.looked.elapsed() < if self.seen == self.built { INTERVAL } else { SETTLING } {
            return None;
        }
        let before = std::mem::replace(&mut self.seen, self.sources.stamps());
        self.looked = Instant::now();
        (self.seen == before && self.seen != self.built).then(|| {
            self.built = before;
            self.sources.clone()
        })
    }
}

impl KeelRuntime {
    pub(super) fn reload_if_saved(mut this: Gd<Self>) {
        let changed = this.bind_mut().changed_sources();
        let Some(sources) = changed else { return };
        let reloaded = this.bind_mut().rebuild(&sources);
        match reloaded {
            Ok(()) => {
                print(vslice![text("Keel: reloaded the data and the rules")]);
                Self::host(&this).emit("sources_reloaded", &[]);
            }
            Err(refused) => refusal::log_error(format_args!("the game goes on with its old data: {}", refused.0)),
        }
    }

    fn changed_sources(&mut self) -> Option<Sources> {
        let watch = self.watch.as_mut()?;
        let is_own = self.knowledge.as_ref().map(Gd::instance_id_unchecked) == self.built;
        (self.reload_on_save && is_own && self.host.runtime.borrow().is_started()).then(|| watch.poll())?
    }

    fn rebuild(&mut self, sources: &Sources) -> Answer {
        let knowledge = KeelKnowledge::build(sources, self.strict)?;
        self.reload(Some(knowledge.clone()), false)?;
        self.built = Some(knowledge.instance_id());
        Ok(())
    }
}
