//! Which heuristics serve which profile, and which of them get memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::HashMap;
use parking_lot::RwLock;

use super::heuristic::Heuristic;
use crate::path::cost_model::CostModel;
use crate::path::profiles::{Profile, ProfileId, Profiles};

/// A heuristic that none of this many searches has used may lose its memory to another. Taking it sooner
/// would make profiles that take turns evict each other for ever.
const IDLE_SEARCHES: u64 = 8192;

/// Which profiles a heuristic serves. A wider scope has looser bounds, and gets memory first.
#[derive(Debug, Default)]
enum Scope {
    /// One profile, exactly.
    #[default]
    Own,
    /// The profiles that differ only in their charges for countries and provinces.
    Group(CostModel),
    /// The groups that differ only in their charges for terrain.
    Supergroup(CostModel),
}

impl Scope {
    fn width(&self) -> u8 {
        match self {
            Self::Own => 0,
            Self::Group(_) => 1,
            Self::Supergroup(_) => 2,
        }
    }
}

/// A heuristic, if it has been given memory, and how useful it has been. The counts never affect an answer, so they
/// are relaxed.
#[derive(Debug, Default)]
pub(super) struct Entry {
    scope: Scope,
    pub heuristic: RwLock<Option<Heuristic>>,
    /// The work that searches wasted while it was missing or outdated.
    pub waste: AtomicU64,
    /// The searches that it guided since it was last complete.
    pub served: AtomicU64,
    pub last_used: AtomicU64,
}

impl Entry {
    /// The model that it bounds when it serves `profile`, and its version.
    pub fn model<'a>(&'a self, profile: &'a Profile) -> (&'a CostModel, u64) {
        match &self.scope {
            Scope::Own => (&profile.model, profile.version),
            Scope::Group(model) | Scope::Supergroup(model) => (model, 0),
        }
    }
}

/// The heuristics that can serve one profile.
#[derive(Clone, Debug)]
pub(super) struct Candidates {
    /// Exact for the profile. `None` where the group's is.
    pub own: Option<Arc<Entry>>,
    pub group: Arc<Entry>,
    pub supergroup: Arc<Entry>,
}

impl Candidates {
    /// The tightest first.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.own.iter().chain([&self.group, &self.supergroup])
    }
}

#[derive(Debug)]
struct Membership {
    entries: Candidates,
    version: u64,
    revision: u64,
}

#[derive(Debug, Default)]
pub(super) struct Registry {
    memberships: HashMap<ProfileId, Membership>,
    /// The entries that hold memory.
    pub allocated: Vec<Arc<Entry>>,
}

impl Registry {
    /// The entries for a profile as it is now, on a map at `revision`.
    pub fn entries(&mut self, profile: &Profile, revision: u64) -> Candidates {
        if let Some(membership) = self.memberships.get_mut(&profile.id) {
            if (membership.version, membership.revision) != (profile.version, revision)
                && let Some(own) = &membership.entries.own
            {
                // A heuristic of its own pays only if the profile is used a lot between changes.
                own.waste.store(own.waste.load(Relaxed) / 4 * 3, Relaxed);
            }
            membership.revision = revision;
            if membership.version == profile.version {
                return membership.entries.clone();
            }
        }
        let before = self.memberships.remove(&profile.id).map(|membership| membership.entries);
        let is_group = |entry: &Entry| matches!(&entry.scope, Scope::Group(group) if profile.model.belongs_to(group));
        let known = before.iter().chain(self.memberships.values().map(|membership| &membership.entries));
        let (group, supergroup) = match known.clone().find(|entries| is_group(&entries.group)) {
            Some(relative) => (Arc::clone(&relative.group), Arc::clone(&relative.supergroup)),
            None => {
                // A profile that goes back to earlier charges finds their heuristic still here.
                let kept = self.allocated.iter().find(|entry| is_group(entry)).cloned();
                let group = profile.model.group();
                let supergroup = self.join_supergroup(&group, before.as_ref());
                (kept.unwrap_or_else(|| Arc::new(Entry { scope: Scope::Group(group), ..Entry::default() })), supergroup)
            }
        };
        let own = profile.model.exceeds_group().then(|| before.and_then(|entries| entries.own).unwrap_or_default());
        let entries = Candidates { own, group, supergroup };
        self.memberships
            .insert(profile.id, Membership { entries: entries.clone(), version: profile.version, revision });
        entries
    }

    /// The supergroup for a new group. One whose bounds are too high for it is replaced, for all its members.
    fn join_supergroup(&mut self, group: &CostModel, before: Option<&Candidates>) -> Arc<Entry> {
        let mut known = before.into_iter().chain(self.memberships.values().map(|membership| &membership.entries));
        let found = known.find_map(|entries| match &entries.supergroup.scope {
            Scope::Supergroup(model) => {
                model.supergroup_with(group).map(|joint| (Arc::clone(&entries.supergroup), joint == *model, joint))
            }
            _ => None,
        });
        let entry_for = |model| Arc::new(Entry { scope: Scope::Supergroup(model), ..Entry::default() });
        match found {
            Some((supergroup, true, _)) => supergroup,
            Some((old, false, joint)) => {
                let (new, supergroups) = (
                    entry_for(joint),
                    self.memberships.values_mut().map(|membership| &mut membership.entries.supergroup),
                );
                supergroups
                    .filter(|supergroup| Arc::ptr_eq(supergroup, &old))
                    .for_each(|supergroup| *supergroup = Arc::clone(&new));
                new
            }
            None => entry_for(group.clone()),
        }
    }

    pub fn forget_removed(&mut self, profiles: &Profiles) {
        self.memberships.retain(|&id, _| profiles.contains(id));
        self.allocated.retain(|entry| matches!(entry.scope, Scope::Group(_)) || Arc::strong_count(entry) > 1);
    }

    /// Finds memory for an entry's heuristic, where `most` heuristics fit, at the time of search number `now`.
    pub fn allocate(&mut self, entry: &Arc<Entry>, most: usize, now: u64) -> bool {
        // Free the entries that no profile refers to any more.
        self.allocated.retain(|other| Arc::strong_count(other) > 1);
        if self.allocated.len() >= most {
            let gives_way = |other: &Entry| {
                other.scope.width() < entry.scope.width() || other.last_used.load(Relaxed) + IDLE_SEARCHES < now
            };
            let candidates = (0..self.allocated.len()).filter(|&at| gives_way(&self.allocated[at]));
            let Some(oldest) = candidates
                .min_by_key(|&at| (self.allocated[at].scope.width(), self.allocated[at].last_used.load(Relaxed)))
            else {
                return false;
            };
            let Some(mut heuristic) = self.allocated[oldest].heuristic.try_write() else { return false };
            *heuristic = None;
            drop(heuristic);
            self.allocated.swap_remove(oldest).served.store(0, Relaxed);
        }
        entry.last_used.store(now, Relaxed);
        self.allocated.push(Arc::clone(entry));
        true
    }
}
