//! Which guides serve which profile, and which of them get memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::HashMap;
use parking_lot::RwLock;

use super::guide::Guide;
use crate::path::profiles::{Profile, ProfileId, Profiles};
use crate::path::rules::Rules;

/// A guide that none of this many searches has used may lose its memory to another. Taking it sooner
/// would make profiles that take turns evict each other for ever.
const IDLE_SEARCHES: u64 = 8192;

/// Whom a guide serves. A wider one has looser bounds, and first call on memory.
#[derive(Debug, Default)]
enum Scope {
    /// One profile, exactly.
    #[default]
    Own,
    /// The profiles that differ only in their charges for countries and provinces.
    Family(Rules),
    /// The families that differ only in their charges for terrain.
    Clan(Rules),
}

impl Scope {
    fn width(&self) -> u8 {
        match self {
            Self::Own => 0,
            Self::Family(_) => 1,
            Self::Clan(_) => 2,
        }
    }
}

/// The place of a guide, and what is known of its worth. The counts only steer effort, so they are relaxed.
#[derive(Debug, Default)]
pub(super) struct Post {
    scope: Scope,
    pub guide: RwLock<Option<Guide>>,
    /// The work that searches wasted while it was missing or outdated.
    pub waste: AtomicU64,
    /// The searches that it guided since it was last complete.
    pub served: AtomicU64,
    pub last_used: AtomicU64,
}

impl Post {
    /// The rules that it bounds when it serves `profile`, and their edition.
    pub fn rules<'a>(&'a self, profile: &'a Profile) -> (&'a Rules, u64) {
        match &self.scope {
            Scope::Own => (&profile.rules, profile.edition),
            Scope::Family(rules) | Scope::Clan(rules) => (rules, 0),
        }
    }
}

/// The guides that can serve one profile.
#[derive(Clone, Debug)]
pub(super) struct Posts {
    /// Exact for the profile. `None` where the family's is.
    pub own: Option<Arc<Post>>,
    pub family: Arc<Post>,
    pub clan: Arc<Post>,
}

impl Posts {
    /// The tightest first.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Post>> {
        self.own.iter().chain([&self.family, &self.clan])
    }
}

#[derive(Debug)]
struct Account {
    posts: Posts,
    edition: u64,
    revision: u64,
}

#[derive(Debug, Default)]
pub(super) struct Ledger {
    accounts: HashMap<ProfileId, Account>,
    /// The posts that hold memory.
    pub housed: Vec<Arc<Post>>,
}

impl Ledger {
    /// The posts for a profile as it is now, on a map at `revision`.
    pub fn posts(&mut self, profile: &Profile, revision: u64) -> Posts {
        if let Some(account) = self.accounts.get_mut(&profile.id) {
            if (account.edition, account.revision) != (profile.edition, revision)
                && let Some(own) = &account.posts.own
            {
                // A guide of its own pays only if the profile is used a lot between changes.
                own.waste.store(own.waste.load(Relaxed) / 4 * 3, Relaxed);
            }
            account.revision = revision;
            if account.edition == profile.edition {
                return account.posts.clone();
            }
        }
        let before = self.accounts.remove(&profile.id).map(|account| account.posts);
        let is_family = |post: &Post| matches!(&post.scope, Scope::Family(family) if profile.rules.belongs_to(family));
        let known = before.iter().chain(self.accounts.values().map(|account| &account.posts));
        let (family, clan) = match known.clone().find(|posts| is_family(&posts.family)) {
            Some(relative) => (Arc::clone(&relative.family), Arc::clone(&relative.clan)),
            None => {
                // A profile that goes back to earlier charges finds their guide still here.
                let kept = self.housed.iter().find(|post| is_family(post)).cloned();
                let family = profile.rules.family();
                let clan = self.join_clan(&family, before.as_ref());
                (kept.unwrap_or_else(|| Arc::new(Post { scope: Scope::Family(family), ..Post::default() })), clan)
            }
        };
        let own = profile.rules.exceeds_family().then(|| before.and_then(|posts| posts.own).unwrap_or_default());
        let posts = Posts { own, family, clan };
        self.accounts.insert(profile.id, Account { posts: posts.clone(), edition: profile.edition, revision });
        posts
    }

    /// The clan for a new family. One whose bounds are too high for it is replaced, for all its members.
    fn join_clan(&mut self, family: &Rules, before: Option<&Posts>) -> Arc<Post> {
        let mut known = before.into_iter().chain(self.accounts.values().map(|account| &account.posts));
        let found = known.find_map(|posts| match &posts.clan.scope {
            Scope::Clan(rules) => {
                rules.clan_with(family).map(|joint| (Arc::clone(&posts.clan), joint == *rules, joint))
            }
            _ => None,
        });
        let post_for = |rules| Arc::new(Post { scope: Scope::Clan(rules), ..Post::default() });
        match found {
            Some((clan, true, _)) => clan,
            Some((old, false, joint)) => {
                let (new, clans) = (post_for(joint), self.accounts.values_mut().map(|account| &mut account.posts.clan));
                clans.filter(|clan| Arc::ptr_eq(clan, &old)).for_each(|clan| *clan = Arc::clone(&new));
                new
            }
            None => post_for(family.clone()),
        }
    }

    pub fn forget_removed(&mut self, profiles: &Profiles) {
        self.accounts.retain(|&id, _| profiles.contains(id));
        self.housed.retain(|post| matches!(post.scope, Scope::Family(_)) || Arc::strong_count(post) > 1);
    }

    /// Finds memory for a post's guide, where `most` guides fit, at the time of search number `now`.
    pub fn house(&mut self, post: &Arc<Post>, most: usize, now: u64) -> bool {
        // A post that only this list holds serves no profile any more.
        self.housed.retain(|other| Arc::strong_count(other) > 1);
        if self.housed.len() >= most {
            let gives_way = |other: &Post| {
                other.scope.width() < post.scope.width() || other.last_used.load(Relaxed) + IDLE_SEARCHES < now
            };
            let candidates = (0..self.housed.len()).filter(|&at| gives_way(&self.housed[at]));
            let Some(oldest) =
                candidates.min_by_key(|&at| (self.housed[at].scope.width(), self.housed[at].last_used.load(Relaxed)))
            else {
                return false;
            };
            let Some(mut guide) = self.housed[oldest].guide.try_write() else { return false };
            *guide = None;
            drop(guide);
            self.housed.swap_remove(oldest).served.store(0, Relaxed);
        }
        post.last_used.store(now, Relaxed);
        self.housed.push(Arc::clone(post));
        true
    }
}
