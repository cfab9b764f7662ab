//! Data that speeds up searches, and the policy for when to build it.
//!
//! The first part is the map's [`Layout`]. Over that, one [`hierarchy`] serves the whole map, with a [`metric`] for
//! each [`heuristic`]. A map that has no hierarchy, or no memory for one, gets [`landmarks`]. Profiles that differ only
//! in their charges for countries and provinces form a *group* and share one heuristic, which moving borders never
//! touch. A busy profile gets its own, and groups that memory has no room for share their *supergroup's*.
//!
//! Nothing is built ahead. The provinces that a search expanded for lack of good bounds count as *waste*. Once the
//! waste has added up to what a piece of work will cost, each slow search does a slice of it.

mod graph;
mod heuristic;
mod hierarchy;
mod job;
mod kernel;
mod landmarks;
mod metric;
mod registry;
mod separator;
mod sweep;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use parking_lot::{MappedRwLockReadGuard, Mutex, RwLockReadGuard, RwLockWriteGuard};

use super::layout::{Layout, LayoutGraph};
use super::profiles::{Profile, Profiles};
use super::{Acceleration, Route, Settings, Statistics};
use crate::map::Map;
use heuristic::{Heuristic, Method};
use hierarchy::Hierarchy;
use job::{Job, Work};
pub(super) use kernel::prefetch;
use landmarks::LandmarkBounds;
use metric::MetricScratch;
use registry::{Candidates, Entry, Registry};
pub(super) use sweep::{Hop, MetricBounds, Sweep};

/// The layout is built after this many searches, if together they have done a slice of work.
const SEARCHES_BEFORE_LAYOUT: u64 = 4;
/// The hierarchy is begun once searches have wasted this many slices of work.
const SLICES_BEFORE_METHOD: Work = 4;
/// A slow search does this many times the work that it wasted, up to a slice.
const WORK_PER_WASTE: Work = 3;
/// A guided search is taken to have saved one part in this many of a slice. A heuristic that has saved what
/// its repair costs is repaired without waiting for waste to add up.
const SAVING: Work = 8;

/// The bounds for one search.
pub(super) enum IndexBounds<'a> {
    Hierarchy(MetricBounds<'a>),
    Landmarks(LandmarkBounds<'a>),
    None,
}

/// Which heuristics could have served a search, and which did.
pub(super) struct Usage {
    entries: Candidates,
    /// The rank among them of the one that did.
    by: Option<usize>,
}

#[derive(Debug, Default)]
struct BuildState {
    dissection: Option<Job<Option<Hierarchy>>>,
    scratch: MetricScratch,
}

/// Locks are taken in the order `build`, a heuristic, `registry`. While `registry` is held, a heuristic's
/// lock is only tried, never waited for.
#[derive(Debug, Default)]
pub(super) struct Index {
    settings: Settings,
    /// `None` inside if there is no memory for one.
    layout: OnceLock<Option<Arc<Layout>>>,
    /// `None` inside if not even the fewest landmarks fit.
    method: OnceLock<Option<Method>>,
    /// Held by the one thread that is preparing.
    build: Mutex<BuildState>,
    registry: Mutex<Registry>,
    waste_before_method: AtomicU64,
    searches: AtomicU64,
    guided_searches: AtomicU64,
    explored: AtomicU64,
}

/// The most that one query prepares unasked: about one plain search of the whole map.
fn slice(map: &Map) -> Work {
    (map.province_count() + map.edge_count() / 24).max(1024) as Work
}

impl Index {
    pub fn new(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }

    pub fn for_clone(&self) -> Self {
        // In this order, since another thread may be preparing, and a hierarchy needs its layout.
        let method = self.method.clone();
        let layout = self.layout.get().map(|layout| layout.as_deref().cloned().map(Arc::new));
        Self { method, layout: layout.map_or_else(OnceLock::new, OnceLock::from), ..Self::new(self.settings) }
    }

    #[inline]
    pub fn settings(&self) -> Settings {
        self.settings
    }

    pub fn configure(&mut self, map: &Map, settings: Settings) {
        let before = std::mem::replace(&mut self.settings, settings);
        // Under another cap, the choice among the layout, a hierarchy and landmarks may come out otherwise.
        let still_fits = matches!(self.method(), Some(Method::Hierarchy(_))) && self.most_heuristics(map) > 0;
        let starts_over = settings.acceleration == Acceleration::Off
            || settings.landmarks_only != before.landmarks_only
            || settings.index_memory != before.index_memory && !still_fits;
        if starts_over {
            (self.layout, self.method, self.build) = Default::default();
        }
        if starts_over || self.registry.get_mut().allocated.len() > self.most_heuristics(map) {
            self.registry = Mutex::default();
        }
    }

    pub fn forget_removed(&mut self, profiles: &Profiles) {
        self.registry.get_mut().forget_removed(profiles);
    }

    pub fn statistics(&self, map: &Map) -> Statistics {
        let heuristics = self.method().map_or(0, |method| self.registry.lock().allocated.len() * method.bytes(map));
        Statistics {
            searches: self.searches.load(Relaxed),
            guided_searches: self.guided_searches.load(Relaxed),
            explored: self.explored.load(Relaxed),
            index_bytes: (self.layout_bytes() + self.method().map_or(0, Method::shared_bytes) + heuristics) as u64,
            ..Statistics::default()
        }
    }

    /// The layout of the map as it is now, once there is one.
    #[inline]
    pub fn layout(&self, map: &Map) -> Option<LayoutGraph<'_>> {
        Some(self.layout.get()?.as_ref()?.graph(map))
    }

    fn method(&self) -> Option<&Method> {
        self.method.get()?.as_ref()
    }

    fn layout_bytes(&self) -> usize {
        self.layout.get().and_then(Option::as_deref).map_or(0, Layout::bytes)
    }

    /// The memory that the cap leaves beside the layout.
    fn room(&self) -> usize {
        usize::try_from(self.settings.index_memory).unwrap_or(usize::MAX).saturating_sub(self.layout_bytes())
    }

    fn heuristics_that_fit(&self, map: &Map, method: &Method) -> usize {
        self.room().saturating_sub(method.shared_bytes()) / method.bytes(map)
    }

    fn most_heuristics(&self, map: &Map) -> usize {
        self.method().map_or(0, |method| self.heuristics_that_fit(map, method))
    }

    fn entries(&self, map: &Map, profile: &Profile) -> Candidates {
        self.registry.lock().entries(profile, profile.model.revision(map))
    }

    /// Counts a search that did not ask for bounds.
    #[inline]
    pub fn record_unguided(&self, map: &Map, route: &Route) {
        self.searches.fetch_add(1, Relaxed);
        self.record_explored(map, route);
    }

    #[inline]
    fn record_explored(&self, map: &Map, route: &Route) {
        let explored = self.explored.fetch_add(route.explored.into(), Relaxed);
        if self.layout.get().is_none()
            && self.settings.acceleration == Acceleration::Automatic
            && explored >= slice(map)
            && self.searches.load(Relaxed) >= SEARCHES_BEFORE_LAYOUT
            && let Some(_only_builder) = self.build.try_lock()
        {
            self.build_layout(map);
        }
    }

    fn build_layout(&self, map: &Map) {
        // Landmarks save a far search more than the layout does, so they get memory first.
        let fits = Layout::bytes_for(map) + Method::Landmarks(landmarks::COUNTS[0]).bytes(map) <= self.room();
        self.layout.get_or_init(|| fits.then(|| Arc::new(Layout::new(map))));
    }

    /// Runs `search` with the tightest bounds that are true now.
    pub fn with_bounds(
        &self,
        map: &Map,
        profile: &Profile,
        start: u32,
        sweep: &mut Sweep,
        search: impl FnOnce(IndexBounds<'_>),
    ) -> Usage {
        let now = self.searches.fetch_add(1, Relaxed);
        let entries = self.entries(map, profile);
        let mut candidates = entries.iter().enumerate();
        let by = match candidates.find_map(|(rank, entry)| {
            Some((rank, entry, usable(entry, map, profile).or_else(|| self.repair(map, profile, entry))?))
        }) {
            Some((rank, entry, heuristic)) => {
                self.guided_searches.fetch_add(1, Relaxed);
                entry.served.fetch_add(1, Relaxed);
                entry.last_used.store(now, Relaxed);
                search(heuristic.bounds_from(map, start, sweep));
                Some(rank)
            }
            None => {
                search(IndexBounds::None);
                None
            }
        };
        drop(candidates);
        Usage { entries, by }
    }

    /// Repairs a heuristic and returns it, if it has saved more than that costs and the repair takes a slice at most.
    fn repair<'a>(
        &self,
        map: &Map,
        profile: &Profile,
        entry: &'a Arc<Entry>,
    ) -> Option<MappedRwLockReadGuard<'a, Heuristic>> {
        if self.settings.acceleration != Acceleration::Automatic || entry.served.load(Relaxed) == 0 {
            return None;
        }
        let price = entry.heuristic.try_read()?.as_ref()?.pending(map, entry.model(profile).1);
        if price > slice(map) || !repair_pays(entry, map, price) {
            return None;
        }
        self.advance_heuristic(map, profile, entry, slice(map), &mut *self.build.try_lock()?);
        usable(entry, map, profile)
    }

    /// Whether `count` guided searches are likely to be quicker than one plain search that serves them all.
    pub fn beats_one_search(&self, map: &Map, profile: &Profile, count: usize) -> bool {
        let is_exact = |entry: &Arc<Entry>| usable(entry, map, profile).is_some();
        matches!(self.method(), Some(Method::Hierarchy(_)))
            && count * 2 <= map.province_count().isqrt()
            && self.entries(map, profile).iter().next().is_some_and(is_exact)
    }

    /// Counts a search, and if it was slow, does its share of the preparation.
    pub fn record(&self, map: &Map, profile: &Profile, usage: Usage, route: &Route) {
        self.record_explored(map, route);
        // Even the best bounds leave this much to do, and setting them up takes as long as some expansions.
        let setup = if usage.by.is_some() { 32 } else { 160 };
        let waste = Work::from(route.explored).saturating_sub(setup + 2 * route.provinces.len() as Work);
        if waste == 0 || self.settings.acceleration != Acceleration::Automatic {
            return;
        }
        let entries = usage.entries;
        let work = (WORK_PER_WASTE * waste).min(slice(map));
        let Some(method) = self.method.get() else {
            if self.waste_before_method.fetch_add(waste, Relaxed) >= SLICES_BEFORE_METHOD * slice(map)
                && let Some(mut build) = self.build.try_lock()
            {
                self.advance_method(map, work, &mut build);
            }
            return;
        };
        let Some(method) = method else { return };
        let mut due = None;
        for entry in entries.iter().take(usage.by.map_or(usize::MAX, |rank| rank + 1)) {
            let Some(heuristic) = entry.heuristic.try_read() else { continue };
            let price =
                heuristic.as_ref().map_or(method.work(map), |heuristic| heuristic.pending(map, entry.model(profile).1));
            if price > 0 {
                let has_paid = entry.waste.fetch_add(waste, Relaxed) + waste >= price;
                let is_urgent = repair_pays(entry, map, price)
                    && heuristic.as_ref().is_some_and(|heuristic| !heuristic.was_admissible(entry.model(profile).1));
                due = due.or((has_paid || is_urgent).then_some(entry));
            }
            // The supergroup stands in only for groups that have no heuristic.
            if heuristic.is_some() && Arc::ptr_eq(entry, &entries.group) {
                break;
            }
        }
        if let Some(entry) = due
            && let Some(mut build) = self.build.try_lock()
        {
            self.advance_heuristic(map, profile, entry, work, &mut build);
        }
    }

    /// Returns whether nothing is left to do.
    pub fn prepare(&self, map: &Map, profile: &Profile, slices: Option<u32>) -> bool {
        if self.settings.acceleration == Acceleration::Off {
            return true;
        }
        let (entries, mut build) = (self.entries(map, profile), self.build.lock());
        let mut slices = (0..slices.map_or(u64::MAX, u64::from)).map(|_| slice(map));
        while self.method.get().is_none() {
            let Some(work) = slices.next() else { return false };
            self.advance_method(map, work, &mut build);
        }
        // Gives whether there was memory for the heuristic, or `None` if the slices ran out.
        let mut complete = |entry: &Arc<Entry>| {
            while !is_complete(entry, map, profile) {
                if !self.advance_heuristic(map, profile, entry, slices.next()?, &mut build) {
                    return Some(false);
                }
            }
            Some(true)
        };
        // A shared heuristic comes first, since it stands in whenever the profile's own is outdated.
        let shared = complete(&entries.group)
            .and_then(|is_allocated| if is_allocated { Some(true) } else { complete(&entries.supergroup) });
        shared.is_some() && entries.own.iter().all(|own| complete(own).is_some())
    }

    /// Does about `work` towards the layout and the hierarchy, or settles for what fits the cap.
    fn advance_method(&self, map: &Map, work: Work, build: &mut BuildState) {
        if self.layout.get().is_none() {
            return self.build_layout(map);
        } else if self.method.get().is_some() {
            return;
        }
        let may_fit = !self.settings.landmarks_only && Hierarchy::least_bytes(map) <= self.room();
        let finished = match self.layout(map).filter(|_| may_fit) {
            Some(layout) => {
                build.dissection.get_or_insert_with(|| Hierarchy::start(map.adjacency(), layout)).advance(work)
            }
            None => Some(None),
        };
        if let Some(hierarchy) = finished {
            build.dissection = None;
            let hierarchy = hierarchy.map(|built| Method::Hierarchy(Arc::new(built)));
            let mut choices = hierarchy.into_iter().chain(landmarks::COUNTS.map(Method::Landmarks));
            self.method.get_or_init(|| choices.find(|method| self.heuristics_that_fit(map, method) > 0));
        }
    }

    /// Returns whether there was memory for the heuristic.
    fn advance_heuristic(
        &self,
        map: &Map,
        profile: &Profile,
        entry: &Arc<Entry>,
        work: Work,
        build: &mut BuildState,
    ) -> bool {
        let Some(method) = self.method() else { return false };
        let mut place = entry.heuristic.write();
        if place.is_none()
            && !self.registry.lock().allocate(entry, self.most_heuristics(map), self.searches.load(Relaxed))
        {
            entry.waste.store(0, Relaxed);
            return false;
        }
        let layout = self.layout.get().and_then(Option::as_ref);
        let (heuristic, (model, version)) =
            (place.get_or_insert_with(|| Heuristic::new(method, layout, map)), entry.model(profile));
        heuristic.advance(map, model, version, work, &mut build.scratch);
        if heuristic.pending(map, version) == 0 {
            entry.waste.store(0, Relaxed);
            entry.served.store(0, Relaxed);
        }
        true
    }
}

fn repair_pays(entry: &Entry, map: &Map, price: Work) -> bool {
    entry.served.load(Relaxed).saturating_mul(slice(map) / SAVING) >= price
}

fn is_complete(entry: &Entry, map: &Map, profile: &Profile) -> bool {
    let (model, version) = entry.model(profile);
    entry
        .heuristic
        .read()
        .as_ref()
        .is_some_and(|heuristic| !heuristic.is_behind(map, model) && heuristic.pending(map, version) == 0)
}

/// An entry's heuristic, if its bounds are true of the map as it is now and nobody is working on it.
fn usable<'a>(entry: &'a Entry, map: &Map, profile: &Profile) -> Option<MappedRwLockReadGuard<'a, Heuristic>> {
    let (model, version) = entry.model(profile);
    let mut place = entry.heuristic.try_read()?;
    if place.as_ref().is_some_and(|heuristic| heuristic.was_admissible(version) && heuristic.is_behind(map, model)) {
        drop(place);
        let mut exclusive = entry.heuristic.write();
        exclusive.as_mut().filter(|heuristic| heuristic.was_admissible(version))?.catch_up(map, model);
        place = RwLockWriteGuard::downgrade(exclusive);
    }
    RwLockReadGuard::try_map(place, |heuristic| {
        heuristic.as_ref().filter(|heuristic| heuristic.was_admissible(version))
    })
    .ok()
}
