//! Lower bounds that steer the search straight to its goal, and when they are worth preparing.
//!
//! One [`hierarchy`] serves the whole map, with a [`metric`] on it for each [`guide`]; a map that has no
//! hierarchy gets [`landmarks`]. Profiles that differ only in their charges for countries and provinces
//! form a *family* and share one guide, which moving borders never touch. A busy profile gets its own,
//! and families that memory has no room for fall back on their *clan's*.
//!
//! Nothing is prepared ahead. A search that was slow does a slice of the work, in proportion to what it
//! wasted, and only once the waste has added up to what the work will cost.

mod graph;
mod guide;
mod hierarchy;
mod job;
mod kernel;
mod landmarks;
mod ledger;
mod metric;
mod separator;
mod sweep;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use parking_lot::{MappedRwLockReadGuard, Mutex, RwLockReadGuard, RwLockWriteGuard};

use super::profiles::{Profile, Profiles};
use super::{Acceleration, Route, Settings, Statistics};
use crate::map::Map;
use guide::{Design, Guide};
use hierarchy::Hierarchy;
use job::{Job, Work};
use landmarks::LandmarkBounds;
use ledger::{Ledger, Post, Posts};
use metric::Bench;
pub(super) use sweep::{MetricBounds, Stride, Sweep};

/// With more goals than this, one of them is near, and a plain search is quicker than their bounds.
const MOST_GOALS: usize = 32;
/// Searches must have wasted this many sweeps of the whole map before the hierarchy is begun.
const SWEEPS_BEFORE_DESIGN: Work = 4;
/// A slow search prepares for this many times what it wasted, up to a slice.
const EAGERNESS: Work = 3;
/// A guided search is taken to have saved one part in this many of a slice. A guide that has saved what
/// its repair costs is repaired without waiting for waste to add up.
const SAVING: Work = 8;

/// The bounds for one search.
pub(super) enum Guidance<'a> {
    Hierarchy(MetricBounds<'a>),
    Landmarks(LandmarkBounds<'a>),
    None,
}

/// Which guides could have served a search.
pub(super) struct Served {
    posts: Option<Posts>,
    /// The rank among them of the one that did.
    by: Option<usize>,
}

#[derive(Debug, Default)]
struct Workshop {
    dissection: Option<Job<Option<Hierarchy>>>,
    bench: Bench,
}

/// Locks are taken in the order workshop, guide, ledger. Under the ledger's, a guide's is only tried.
#[derive(Debug, Default)]
pub(super) struct Index {
    settings: Settings,
    design: OnceLock<Design>,
    /// Held by the one thread that is preparing.
    workshop: Mutex<Workshop>,
    ledger: Mutex<Ledger>,
    guide_bytes: AtomicU64,
    waste_before_design: AtomicU64,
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
        Self { design: self.design.clone(), ..Self::new(self.settings) }
    }

    #[inline]
    pub fn settings(&self) -> Settings {
        self.settings
    }

    pub fn configure(&mut self, settings: Settings) {
        let is_void =
            settings.acceleration == Acceleration::Off || settings.landmarks_only != self.settings.landmarks_only;
        if is_void {
            (self.design, self.workshop) = Default::default();
        }
        self.settings = settings;
        if is_void || self.ledger.get_mut().housed.len() > self.most_guides() {
            self.ledger = Mutex::default();
        }
    }

    pub fn forget_removed(&mut self, profiles: &Profiles) {
        self.ledger.get_mut().forget_removed(profiles);
    }

    pub fn statistics(&self) -> Statistics {
        let shared = if let Some(Design::Hierarchy(hierarchy)) = self.design.get() { hierarchy.bytes() } else { 0 };
        Statistics {
            searches: self.searches.load(Relaxed),
            guided_searches: self.guided_searches.load(Relaxed),
            explored: self.explored.load(Relaxed),
            index_bytes: shared as u64 + self.ledger.lock().housed.len() as u64 * self.guide_bytes.load(Relaxed),
            ..Statistics::default()
        }
    }

    fn most_guides(&self) -> usize {
        (self.settings.index_memory / self.guide_bytes.load(Relaxed).max(1)).clamp(1, u32::MAX.into()) as usize
    }

    fn posts(&self, map: &Map, profile: &Profile) -> Posts {
        self.ledger.lock().posts(profile, profile.rules.revision(map))
    }

    /// Counts a search that did not ask for the index.
    pub fn count_unguided(&self, route: &Route) {
        self.searches.fetch_add(1, Relaxed);
        self.explored.fetch_add(route.explored.into(), Relaxed);
    }

    /// Runs `search` with the tightest bounds that are true now.
    pub fn guide(
        &self,
        map: &Map,
        profile: &Profile,
        goals: &[u32],
        sweep: &mut Sweep,
        search: impl FnOnce(Guidance<'_>),
    ) -> Served {
        let now = self.searches.fetch_add(1, Relaxed);
        let posts = (goals.len() <= MOST_GOALS).then(|| self.posts(map, profile));
        let mut candidates = posts.iter().flat_map(Posts::iter).enumerate();
        let by = match candidates.find_map(|(rank, post)| {
            Some((rank, post, open(post, map, profile).or_else(|| self.repair(map, profile, post))?))
        }) {
            Some((rank, post, guide)) => {
                self.guided_searches.fetch_add(1, Relaxed);
                post.served.fetch_add(1, Relaxed);
                post.last_used.store(now, Relaxed);
                search(guide.towards(goals, sweep));
                Some(rank)
            }
            None => {
                search(Guidance::None);
                None
            }
        };
        drop(candidates);
        Served { posts, by }
    }

    /// Repairs and opens a guide that has earned it, if that is quicker than searching without it.
    fn repair<'a>(
        &self,
        map: &Map,
        profile: &Profile,
        post: &'a Arc<Post>,
    ) -> Option<MappedRwLockReadGuard<'a, Guide>> {
        if self.settings.acceleration != Acceleration::Automatic || post.served.load(Relaxed) == 0 {
            return None;
        }
        let price = post.guide.try_read()?.as_ref()?.pending(map, post.rules(profile).1);
        if price > slice(map) || !has_earned(post, map, price) {
            return None;
        }
        self.advance_guide(map, profile, post, slice(map), &mut *self.workshop.try_lock()?);
        open(post, map, profile)
    }

    /// Whether `count` guided searches are likely to be quicker than one plain search that serves them all.
    pub fn beats_one_search(&self, map: &Map, profile: &Profile, count: usize) -> bool {
        let is_exact = |post: &Arc<Post>| open(post, map, profile).is_some();
        matches!(self.design.get(), Some(Design::Hierarchy(_)))
            && count * 2 <= map.province_count().isqrt()
            && self.posts(map, profile).iter().next().is_some_and(is_exact)
    }

    /// Counts a search, and if it was slow, does its share of the preparation.
    pub fn settle_up(&self, map: &Map, profile: &Profile, served: Served, route: &Route) {
        self.explored.fetch_add(route.explored.into(), Relaxed);
        // Even the best bounds leave this much to do.
        let waste = Work::from(route.explored).saturating_sub(32 + 2 * route.provinces.len() as Work);
        let Some(posts) = served.posts.filter(|_| waste > 0 && self.settings.acceleration == Acceleration::Automatic)
        else {
            return;
        };
        let work = (EAGERNESS * waste).min(slice(map));
        let Some(design) = self.design.get() else {
            if self.waste_before_design.fetch_add(waste, Relaxed) >= SWEEPS_BEFORE_DESIGN * slice(map)
                && let Some(mut workshop) = self.workshop.try_lock()
            {
                self.advance_design(map, work, &mut workshop);
            }
            return;
        };
        let mut due = None;
        for post in posts.iter().take(served.by.map_or(usize::MAX, |rank| rank + 1)) {
            let Some(guide) = post.guide.try_read() else { continue };
            let price = guide.as_ref().map_or(design.work(map), |guide| guide.pending(map, post.rules(profile).1));
            if price > 0 {
                let has_paid = post.waste.fetch_add(waste, Relaxed) + waste >= price;
                let is_urgent = has_earned(post, map, price)
                    && guide.as_ref().is_some_and(|guide| !guide.was_sound(post.rules(profile).1));
                due = due.or((has_paid || is_urgent).then_some(post));
            }
            // The clan stands in only for families that have no guide.
            if guide.is_some() && Arc::ptr_eq(post, &posts.family) {
                break;
            }
        }
        if let Some(post) = due
            && let Some(mut workshop) = self.workshop.try_lock()
        {
            self.advance_guide(map, profile, post, work, &mut workshop);
        }
    }

    /// Returns whether nothing is left to do.
    pub fn prepare(&self, map: &Map, profile: &Profile, slices: Option<u32>) -> bool {
        if self.settings.acceleration == Acceleration::Off {
            return true;
        }
        let (posts, mut workshop) = (self.posts(map, profile), self.workshop.lock());
        let mut slices = (0..slices.map_or(u64::MAX, u64::from)).map(|_| slice(map));
        while self.design.get().is_none() {
            let Some(work) = slices.next() else { return false };
            self.advance_design(map, work, &mut workshop);
        }
        // `None` once the slices are used up, and else whether there was memory for the guide.
        let mut complete = |post: &Arc<Post>| {
            while !is_complete(post, map, profile) {
                if !self.advance_guide(map, profile, post, slices.next()?, &mut workshop) {
                    return Some(false);
                }
            }
            Some(true)
        };
        // A shared guide comes first, since it stands in whenever the profile's own is outdated.
        let shared =
            complete(&posts.family).and_then(|is_housed| if is_housed { Some(true) } else { complete(&posts.clan) });
        shared.is_some() && posts.own.iter().all(|own| complete(own).is_some())
    }

    fn advance_design(&self, map: &Map, work: Work, workshop: &mut Workshop) {
        if self.design.get().is_some() {
            return;
        }
        let hierarchy = match self.settings.landmarks_only {
            true => Some(None),
            false => workshop.dissection.get_or_insert_with(|| Hierarchy::start(map.adjacency())).advance(work),
        };
        if let Some(hierarchy) = hierarchy {
            workshop.dissection = None;
            self.design.get_or_init(|| hierarchy.map_or(Design::Landmarks, |built| Design::Hierarchy(Arc::new(built))));
        }
    }

    /// Returns whether there was memory for the guide.
    fn advance_guide(
        &self,
        map: &Map,
        profile: &Profile,
        post: &Arc<Post>,
        work: Work,
        workshop: &mut Workshop,
    ) -> bool {
        let Some(design) = self.design.get() else { return false };
        let mut place = post.guide.write();
        if place.is_none() {
            self.guide_bytes.store(design.bytes(map) as u64, Relaxed);
            if !self.ledger.lock().house(post, self.most_guides(), self.searches.load(Relaxed)) {
                post.waste.store(0, Relaxed);
                return false;
            }
        }
        let (guide, (rules, edition)) = (place.get_or_insert_with(|| Guide::new(design, map)), post.rules(profile));
        guide.advance(map, rules, edition, work, &mut workshop.bench);
        if guide.pending(map, edition) == 0 {
            post.waste.store(0, Relaxed);
            post.served.store(0, Relaxed);
        }
        true
    }
}

fn has_earned(post: &Post, map: &Map, price: Work) -> bool {
    post.served.load(Relaxed).saturating_mul(slice(map) / SAVING) >= price
}

fn is_complete(post: &Post, map: &Map, profile: &Profile) -> bool {
    let (rules, edition) = post.rules(profile);
    post.guide.read().as_ref().is_some_and(|guide| !guide.is_behind(map, rules) && guide.pending(map, edition) == 0)
}

/// A post's guide, if its bounds are true of the map as it is now and nobody is working on it.
fn open<'a>(post: &'a Post, map: &Map, profile: &Profile) -> Option<MappedRwLockReadGuard<'a, Guide>> {
    let (rules, edition) = post.rules(profile);
    let mut place = post.guide.try_read()?;
    if place.as_ref().is_some_and(|guide| guide.was_sound(edition) && guide.is_behind(map, rules)) {
        drop(place);
        let mut exclusive = post.guide.write();
        exclusive.as_mut().filter(|guide| guide.was_sound(edition))?.catch_up(map, rules);
        place = RwLockWriteGuard::downgrade(exclusive);
    }
    RwLockReadGuard::try_map(place, |guide| guide.as_ref().filter(|guide| guide.was_sound(edition))).ok()
}
