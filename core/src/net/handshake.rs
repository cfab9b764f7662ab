//! The handshake: what a guest tells the host about its game, and the check that the two match.

use super::notices::cut;
use super::options::MatchOptions;
use super::wire::Wire;
use crate::base::Result;
use crate::knowledge::{Knowledge, limits};
use crate::refuse;
use crate::runtime::World;
use crate::save::{Mod, ModChange};
use crate::time::Ratio;

/// Mods' names and versions are only used in error messages, and are cut so that any list of them fits in a `Hello`.
const LONGEST_MOD_NAME: usize = 56;
const LONGEST_MOD_VERSION: usize = 24;

/// What must be equal on all peers, and the seat that this one asks for.
pub(super) struct Handshake {
    keel: String,
    game: String,
    rate: Ratio,
    ticks_per_hour: u32,
    data: Option<u64>,
    mods: Vec<Mod>,
    pub watch: bool,
    pub player: u32,
    pub ticket: u64,
}

impl Handshake {
    pub fn of(world: &World, options: &MatchOptions) -> Self {
        let (clock, knowledge) = (world.clock().read(), world.knowledge().map(|known| &**known));
        let mut mods = knowledge.map_or_else(Vec::new, Mod::all_of);
        for one in &mut mods {
            one.name.truncate(cut(&one.name, LONGEST_MOD_NAME).len());
            one.version.truncate(cut(&one.version, LONGEST_MOD_VERSION).len());
        }
        Self {
            keel: env!("CARGO_PKG_VERSION").into(),
            game: options.version.clone(),
            rate: clock.rate(),
            ticks_per_hour: clock.ticks_per_hour(),
            data: knowledge.map(Knowledge::gameplay_hash),
            mods,
            watch: options.watch,
            player: options.player,
            ticket: options.ticket,
        }
    }

    /// Refuses a guest whose game differs from this host's. The message reads correctly on both sides.
    pub fn admit(&self, guest: &Self) -> Result<()> {
        if self.keel != guest.keel {
            refuse!(UnsupportedVersion, "the host has Keel {}, and the guest Keel {}", self.keel, guest.keel);
        } else if self.game != guest.game {
            refuse!(
                UnsupportedVersion,
                "the host's game has version `{}`, and the guest's `{}`",
                self.game,
                guest.game
            );
        } else if self.data != guest.data {
            let changes: Vec<_> = Mod::changes(&self.mods, &guest.mods).into_iter().map(describe).collect();
            let changes = match changes.is_empty() {
                true => "no mod's files differ, so their programs declare different schemas".into(),
                false => changes.join("; "),
            };
            refuse!(MissingContent, "the guest's data or rules differ from the host's: {changes}");
        } else if (self.rate, self.ticks_per_hour) != (guest.rate, guest.ticks_per_hour) {
            let [host, guest] =
                [self, guest].map(|one| format!("{} ticks a second and {} an hour", one.rate, one.ticks_per_hour));
            refuse!(InvalidArgument, "the host's clock has {host}, and the guest's {guest}");
        }
        Ok(())
    }
}

fn describe(change: ModChange<'_>) -> String {
    match change {
        ModChange::Gone(name) => format!("only the host has mod `{name}`"),
        ModChange::New(name) => format!("only the guest has mod `{name}`"),
        ModChange::Version { name, old, new } => {
            format!("mod `{name}` has version `{old}` on the host and `{new}` on the guest")
        }
        ModChange::Edited(name) => format!("the files of mod `{name}` differ"),
        ModChange::Moved { name, before } => {
            format!("mod `{name}` loads after `{before}` on the host and before it on the guest")
        }
    }
}

impl Wire<'_> for Handshake {
    fn write(&self, out: &mut Vec<u8>) {
        (&*self.keel, &*self.game).write(out);
        ((self.rate, self.ticks_per_hour), self.data).write(out);
        (self.watch, (self.player, self.ticket)).write(out);
        self.mods.iter().for_each(|one| ((&*one.name, &*one.version), one.text_hash).write(out));
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        let (keel, game): (&str, &str) = Wire::read(input)?;
        let ((rate, ticks_per_hour), data) = Wire::read(input)?;
        let (watch, (player, ticket)) = Wire::read(input)?;
        let mut mods = Vec::new();
        while !input.is_empty() {
            let ((name, version), text_hash): ((&str, &str), _) = Wire::read(input)?;
            let fits = name.len() <= LONGEST_MOD_NAME && mods.len() < limits::SOURCES;
            mods.push(fits.then(|| Mod { name: name.into(), version: version.into(), text_hash })?);
        }
        Some(Self { keel: keel.into(), game: game.into(), rate, ticks_per_hour, data, mods, watch, player, ticket })
    }
}
