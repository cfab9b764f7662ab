//! What the host has asked for, which waits for a safe point.

use std::collections::VecDeque;

use super::coroutine::Context;
use super::loading::{self, Load};
use super::{RequestId, StepKind, SubsystemId, WorldId, driver, lifecycle, modes, replays, rewinding, saving, tick};
use crate::base::{Error, Result};
use crate::refuse;

/// The most requests that wait for a safe point.
pub const MOST_REQUESTS: usize = 1 << 17;

pub(super) struct Request {
    id: RequestId,
    world: WorldId,
    pub work: Work,
}

#[derive(PartialEq)]
pub(super) enum Work {
    /// Starts these subsystems and all that they need.
    Start(Vec<SubsystemId>),
    /// The same for a new world, whose rules then start.
    StartWorld(Vec<SubsystemId>),
    Remove(SubsystemId),
    StopGlobals,
    DestroyWorld,
    SetMode(Option<String>),
    Join(u32),
    Leave(u32),
    ApplyCommands,
    /// Goes on with what the world's match has to do.
    Drive,
    Snapshot(u32),
    Restore(u32),
    /// Goes back to the end of this tick.
    Rewind(u64),
    Save {
        slot: Option<u32>,
        note: Vec<u8>,
        path: String,
    },
    Load(Box<Load>),
    Record {
        note: Vec<u8>,
    },
    EndReplay {
        path: String,
    },
}

/// Does what a request asks for. If it fails, a `Failed` step takes the place of the notice that the host waits for.
pub(super) async fn serve(cx: &mut Context, Request { id, world, work }: Request) {
    if world != WorldId::NONE && cx.worlds.find(world).is_none() {
        // It was deferred to another world's tick, and its own world has ended since.
        return;
    }
    driver::prepare_for(cx, world, &work).await;
    cx.requests.serving = id;
    if let Err((notice, cause)) = perform(cx, world, work).await {
        cx.report_missing(notice, world, cause).await;
    }
    cx.requests.serving = RequestId::NONE;
}

async fn perform(cx: &mut Context, world: WorldId, work: Work) -> Result<(), (StepKind, Error)> {
    use StepKind::{Command, Loaded, Recorded, Restored, Saved, SnapshotTaken};
    let about = |notice| move |cause| (notice, cause);
    match work {
        Work::Start(wanted) => lifecycle::start(cx, world, &wanted).await,
        Work::StartWorld(wanted) => {
            lifecycle::start_world(cx, world, &wanted).await.map_err(about(StepKind::Initialize))?
        }
        Work::Remove(subsystem) => lifecycle::remove(cx, subsystem).await,
        Work::StopGlobals => lifecycle::stop_all(cx, WorldId::NONE).await,
        Work::DestroyWorld => lifecycle::destroy_world(cx, world).await,
        Work::SetMode(name) => modes::change(cx, world, name).await,
        Work::Join(player) => modes::join(cx, world, player).await,
        Work::Leave(player) => modes::leave(cx, world, player).await,
        Work::Drive => driver::resume(cx, world).await,
        // A replay or a match that has begun meanwhile supplies the commands.
        Work::ApplyCommands if cx.worlds[world].is_replaying() || cx.worlds[world].side().is_some() => {}
        Work::ApplyCommands => {
            cx.worlds[world].check_not_torn().map_err(about(Command))?;
            tick::apply_early(cx, world).await;
        }
        Work::Snapshot(slot) => saving::snapshot(cx, world, slot).await.map_err(about(SnapshotTaken))?,
        Work::Restore(slot) => loading::restore(cx, world, slot).await.map_err(about(Restored))?,
        Work::Rewind(tick) => rewinding::rewind(cx, world, tick).await.map_err(about(Restored))?,
        Work::Save { slot, note, path } => saving::save(cx, world, slot, note, path).await.map_err(about(Saved))?,
        Work::Load(load) => {
            driver::check_load(&cx.worlds[world], load.is_replay()).map_err(about(Loaded))?;
            loading::load(cx, world, *load).await.map_err(about(Loaded))?;
        }
        Work::Record { note } => replays::record(cx, world, note).await.map_err(about(Recorded))?,
        Work::EndReplay { path } => replays::end(cx, world, path).await,
    }
    Ok(())
}

/// The requests that wait, in the order that they were made.
#[derive(Default)]
pub(super) struct Requests {
    waiting: VecDeque<Request>,
    issued: u64,
    /// The one that was made last, until the host takes its id.
    pub latest: Option<RequestId>,
    /// The one that is being served.
    pub serving: RequestId,
    /// Where `find_repeated` looks first.
    next_repeated: usize,
}

impl Requests {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn check_room(&self) -> Result<()> {
        if self.waiting.len() >= MOST_REQUESTS {
            refuse!(LimitExceeded, "{MOST_REQUESTS} requests wait already; pull the runtime's steps");
        }
        Ok(())
    }

    /// Gives a request its id, without queueing it.
    pub fn issue(&mut self, world: WorldId, work: Work) -> Request {
        self.issued += 1;
        let id = *self.latest.insert(RequestId(self.issued));
        Request { id, world, work }
    }

    pub fn push(&mut self, world: WorldId, work: Work) {
        let request = self.issue(world, work);
        self.enqueue(request);
    }

    /// Queues work of the runtime's own, which the host has no id for.
    pub fn push_unnumbered(&mut self, world: WorldId, work: Work) {
        self.enqueue(Request { id: RequestId::NONE, world, work });
    }

    /// Queues a request that has its id already.
    pub fn enqueue(&mut self, request: Request) {
        self.waiting.push_back(request);
    }

    pub fn pop(&mut self) -> Option<Request> {
        self.waiting.pop_front()
    }

    /// Whether the self-test's first run has asked for this already. The second asks in the same order, so the search
    /// starts after the last match.
    pub fn find_repeated(&mut self, world: WorldId, work: &Work) -> bool {
        let (count, start) = (self.waiting.len(), self.next_repeated);
        let is_same = |&index: &usize| self.waiting[index].world == world && self.waiting[index].work == *work;
        let Some(index) = (start..start + count).map(|index| index % count).find(is_same) else { return false };
        (self.latest, self.next_repeated) = (Some(self.waiting[index].id), index + 1);
        true
    }

    /// Whether a file waits to be loaded into a world.
    pub fn will_load(&self, world: WorldId) -> bool {
        self.waiting.iter().any(|request| request.world == world && matches!(request.work, Work::Load(_)))
    }

    /// Whether a world will be recording once the waiting requests succeed. `None` if none of them affects that.
    pub fn will_record(&self, world: WorldId) -> Option<bool> {
        self.waiting.iter().rev().filter(|request| request.world == world).find_map(|request| match request.work {
            Work::Record { .. } => Some(true),
            Work::EndReplay { .. } | Work::Load(_) => Some(false),
            _ => None,
        })
    }
}
