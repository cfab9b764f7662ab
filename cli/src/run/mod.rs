//! `keel run`: plays a game of rules with no engine.

mod balance;
mod chart;
mod csv;
mod game;
mod orders;
mod profile;
mod watch;

use std::path::PathBuf;
use std::sync::Arc;

use keel_core::authoring::codegen::OutputKind;
use keel_core::base::Result;
use keel_core::map::{Map, MapOptions};
use keel_core::refuse;
use keel_core::time::{ClockSettings, Unit};

use self::balance::Balance;
use self::game::{Game, Setup};
use self::orders::Order;
use self::profile::TickCost;
use crate::console::Console;
use crate::knowledge::Sources;
use crate::progress::Progress;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Play the game's rules, a tick an hour
    Run(Box<Arguments>),
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    sources: Sources,
    /// The map, for rules that `use map`
    #[arg(long, value_name = "MAP")]
    map: Option<PathBuf>,
    /// Let the right edge of the map's image meet the left
    #[arg(long, requires = "map")]
    wrap: bool,
    /// Make each border as long as its provinces' centres are apart, in place of 1
    #[arg(long, requires = "map")]
    lengths_from_centres: bool,
    /// The date that a new game starts on, as in "11 November 1444"
    #[arg(long, value_name = "DATE", conflicts_with = "file")]
    start: Option<String>,
    /// The seed of a new game's dice
    #[arg(long, default_value_t = 0, value_name = "N", conflicts_with = "file")]
    seed: u64,
    #[command(flatten)]
    length: Length,
    /// Go on from a save
    #[arg(long, value_name = "FILE", group = "file")]
    load: Option<PathBuf>,
    /// Play a replay and check its hashes, to its end unless a length is given
    #[arg(long, value_name = "FILE", group = "file", conflicts_with_all = ["orders", "record", "seeds"])]
    replay: Option<PathBuf>,
    /// Load it even if it holds what the game no longer has
    #[arg(long, requires = "file")]
    accept_losses: bool,
    /// Save the game at the end
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Record the run as a replay
    #[arg(long, value_name = "FILE", conflicts_with = "seeds")]
    record: Option<PathBuf>,
    /// Send an action, as in "24 1 Build(towns[3], @Market)"; may be repeated
    #[arg(long = "do", value_name = "TICK PLAYER ACTION")]
    orders: Vec<Order>,
    /// Print each write that changes a stored cell, such as "countries[3].gold", with its cause; may be repeated
    #[arg(long, value_name = "FORMULA", conflicts_with_all = ["seeds", "profile"])]
    watch: Vec<String>,
    /// Print a formula's value at the end; may be repeated
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    print: Vec<String>,
    /// Then print a table as CSV
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    /// Then print the hash of the last tick
    #[arg(long)]
    hash: bool,
    /// Then print what each rule has cost, and whether it ran on blocks
    #[arg(long)]
    profile: bool,
    #[command(flatten)]
    balance: Balance,
}

/// How long to play. With none of these, no tick is played.
#[derive(clap::Args)]
#[group(multiple = false)]
struct Length {
    /// Play this many ticks
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Play this many days
    #[arg(long, value_name = "N")]
    days: Option<u32>,
    /// Play this many years
    #[arg(long, value_name = "N")]
    years: Option<u32>,
}

impl Command {
    pub fn run(self, console: &mut Console) -> Result<()> {
        let Self::Run(mut arguments) = self;
        arguments.orders.sort_by_key(|order| order.tick);
        let mut setups = vec![arguments.setup(&arguments.sources, console)?];
        if !arguments.balance.against.is_empty() {
            setups.push(arguments.setup(&arguments.sources.with(&arguments.balance.against)?, console)?);
        }
        if let Some(seeds) = arguments.balance.seeds.clone() {
            return arguments.play_all(&setups, seeds, console);
        }
        let mut game = Game::new(&setups[0], arguments.seed)?;
        let outcome = arguments.play(&mut game, console).and_then(|cost| arguments.report(&mut game, cost, console));
        game.report_notices(console);
        outcome.and_then(|()| check_strict(game.fault_count, console))
    }
}

/// Fails a `--strict` run that has had a fault or a refused action.
fn check_strict(fault_count: usize, console: &Console) -> Result<()> {
    if console.is_strict() && fault_count > 0 {
        refuse!(BadData, "the run has had {fault_count} faults or refused actions, and is --strict");
    }
    Ok(())
}

impl Arguments {
    fn setup(&self, sources: &Sources, console: &mut Console) -> Result<Setup> {
        let knowledge = Arc::new(sources.load(console)?);
        if !knowledge.has_rules() {
            refuse!(BadData, "there is nothing to run, since no source has a `.rules` file");
        }
        self.save.iter().chain(&self.record).try_for_each(|save| sources.check_output(save, OutputKind::Save))?;
        let map = self.map.as_ref().map(|path| {
            let options = MapOptions {
                wrap: self.wrap,
                lengths_from_centres: self.lengths_from_centres,
                encoding: sources.encoding,
                knowledge: Some(Arc::clone(&knowledge)),
                ..MapOptions::default()
            };
            let files = keel_files::read_map(crate::input::existing(path)?)?;
            console.diagnose(|found| Map::load(&files, &options, found))
        });
        let mut clock = ClockSettings::default();
        if let Some(date) = &self.start {
            clock.start = clock.calendar.parse(date).map_err(|cause| cause.within("--start"))?;
        }
        Ok(Setup { map: map.transpose()?, knowledge, clock })
    }

    /// Checks the options before playing, so that a typo does not waste a long run, and returns the last tick.
    fn check_options(&self, game: &mut Game) -> Result<u64> {
        let Length { ticks, days, years } = self.length;
        let (amount, unit) = years.map_or((days.unwrap_or(0), Unit::Day), |years| (years, Unit::Year));
        let end = game.tick().saturating_add(ticks.unwrap_or(game.ticks_in(amount.into(), Some(unit))?));
        let end = match game.replay_end {
            Some(last) if (ticks, days, years) == (None, None, None) => last,
            Some(last) if end > last => refuse!(InvalidArgument, "the replay ends at tick {last}, before tick {end}"),
            _ => end,
        };
        for formula in &self.print {
            game.world().check_formula(formula).map_err(|cause| cause.within("--print"))?;
        }
        self.table.iter().try_for_each(|name| game.find_table(name).map(drop))?;
        self.orders.iter().try_for_each(|order| order.check(game.tick(), end))?;
        Ok(end)
    }

    fn play(&self, game: &mut Game, console: &mut Console) -> Result<TickCost> {
        // The history shows what `at start` rules write before a formula can find its row.
        game.world().keep_history((!self.watch.is_empty()).into());
        match self.load.as_ref().or(self.replay.as_ref()) {
            Some(path) => game
                .load(&crate::input::read(path)?, self.replay.is_some(), self.accept_losses)
                .map_err(|cause| cause.within(path.display()))?,
            None => game.run_pending()?,
        }
        let (start, end, mut orders) = (game.tick(), self.check_options(game)?, &self.orders[..]);
        let mut watches = watch::Watches::begin(&self.watch, game, console)?;
        if self.record.is_some() {
            game.record()?;
        }
        if self.profile {
            game.world().time_rules(Some(keel_files::nanoseconds))?;
        }
        let progress = Progress::new("playing", console.is_interactive());
        console.set_progress_bar(progress.bar());
        let mut cost = TickCost::default();
        while game.tick() < end {
            // Only the last tick is hashed, since no other hash is printed or saved.
            let played = cost.measure(|| game.step(&mut orders, game.tick() + 1 == end));
            game.report_notices(console);
            watches.print(game, console)?;
            played?;
            progress.show((u128::from(game.tick() - start) * 100 / u128::from(end - start)) as usize);
        }
        watches.finish(console);
        Ok(cost)
    }

    fn report(&self, game: &mut Game, cost: TickCost, console: &mut Console) -> Result<()> {
        for formula in &self.print {
            let value = game.world().query(formula, &[])?;
            console.text(&game.show(&value));
        }
        self.table.iter().try_for_each(|name| game.print_table(name, console))?;
        if self.hash {
            console.line(format_args!("{:016x}", game.world().hash().hash));
        }
        if self.profile {
            profile::print(game.world().profile()?, cost, console);
        }
        if let Some(path) = &self.save {
            keel_files::write_atomically(path, &game.save()?)?;
        }
        if let Some(path) = &self.record {
            keel_files::write_atomically(path, &game.end_recording()?)?;
        }
        game.run_pending()
    }
}
