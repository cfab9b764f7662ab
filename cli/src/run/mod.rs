//! `keel run`: plays a game of rules with no engine.

mod game;
mod orders;

use std::path::PathBuf;
use std::sync::Arc;

use keel_core::base::Result;
use keel_core::map::{Map, MapOptions};
use keel_core::refuse;
use keel_core::rules::RuleProfile;
use keel_core::time::{ClockSettings, Unit};

use self::game::Game;
use self::orders::Order;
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
    #[arg(long, value_name = "DATE", conflicts_with = "load")]
    start: Option<String>,
    /// The seed of a new game's dice
    #[arg(long, default_value_t = 0, value_name = "N", conflicts_with = "load")]
    seed: u64,
    #[command(flatten)]
    length: Length,
    /// Go on from a save
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// Load it even if it holds what the game no longer has
    #[arg(long, requires = "load")]
    accept_losses: bool,
    /// Save the game at the end
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Send an action, as in "24 1 Build(towns[3], @Market)"; may be repeated
    #[arg(long = "do", value_name = "TICK PLAYER ACTION")]
    orders: Vec<Order>,
    /// Print a formula's value at the end; may be repeated
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    print: Vec<String>,
    /// Then print the hash of the last tick
    #[arg(long)]
    hash: bool,
    /// Then print what each rule has cost, and whether it ran on blocks
    #[arg(long)]
    profile: bool,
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
        let knowledge = Arc::new(arguments.sources.load(console)?);
        if !knowledge.has_rules() {
            refuse!(BadData, "there is nothing to run, since no source has a `.rules` file");
        }
        arguments.save.iter().try_for_each(|save| {
            arguments.sources.check_output(save, keel_core::authoring::codegen::OutputKind::Save)
        })?;
        let map = arguments.map.as_ref().map(|path| {
            let options = MapOptions {
                wrap: arguments.wrap,
                lengths_from_centres: arguments.lengths_from_centres,
                encoding: arguments.sources.encoding,
                knowledge: Some(Arc::clone(&knowledge)),
                ..MapOptions::default()
            };
            let files = keel_files::read_map(crate::input::existing(path)?)?;
            console.diagnose(|found| Map::load(&files, &options, found))
        });
        let mut clock = ClockSettings::default();
        if let Some(date) = &arguments.start {
            clock.start = clock.calendar.parse(date).map_err(|cause| cause.within("--start"))?;
        }
        let mut game = Game::new(&knowledge, map.transpose()?, clock, arguments.seed)?;
        match &arguments.load {
            Some(path) => game
                .load(&crate::input::read(path)?, arguments.accept_losses, console)
                .map_err(|cause| cause.within(path.display()))?,
            None => game.settle(console)?,
        }
        let end = game.tick().saturating_add(arguments.length.ticks(&mut game)?);
        // A slip in a formula should not wait for the end of a long run.
        arguments
            .print
            .iter()
            .try_for_each(|formula| game.world().check_formula(formula).map_err(|cause| cause.within("--print")))?;
        arguments.orders.sort_by_key(|order| order.tick);
        arguments.orders.iter().try_for_each(|order| order.check(game.tick(), end))?;
        if arguments.profile {
            game.world().time_rules(Some(keel_files::nanoseconds))?;
        }
        play(&mut game, end, &arguments.orders, console)?;
        arguments.report(&mut game, console)
    }
}

impl Length {
    fn ticks(&self, game: &mut Game) -> Result<u64> {
        let clock = game.world().clock().read();
        let (amount, unit) = self.years.map_or((self.days.unwrap_or(0), Unit::Day), |years| (years, Unit::Year));
        let end = clock.calendar().to_hours(clock.calendar().add(clock.date(), amount.into(), unit)?)?;
        Ok(self.ticks.unwrap_or(end.abs_diff(clock.hours()) * u64::from(clock.ticks_per_hour())))
    }
}

fn play(game: &mut Game, end: u64, mut orders: &[Order], console: &mut Console) -> Result<()> {
    let (start, progress) = (game.tick(), Progress::new("playing", console.is_watched()));
    console.make_way_for(progress.bar());
    while game.tick() < end {
        let due = orders.split_off(..orders.partition_point(|order| order.tick <= game.tick() + 1)).unwrap_or_default();
        due.iter().try_for_each(|order| order.send(game.world()))?;
        game.step(game.tick() + 1 == end, console)?;
        progress.show((u128::from(game.tick() - start) * 100 / u128::from(end - start)) as usize);
    }
    Ok(())
}

impl Arguments {
    fn report(&self, game: &mut Game, console: &mut Console) -> Result<()> {
        for formula in &self.print {
            let line = game.show(formula)?;
            console.text(&line);
        }
        if self.hash {
            console.line(format_args!("{:016x}", game.world().hash().hash));
        }
        if self.profile {
            print_profile(game.world().profile()?, console);
        }
        if let Some(path) = &self.save {
            keel_files::write_atomically(path, &game.save(console)?)?;
        }
        game.settle(console)?;
        game.verdict(console)
    }
}

fn print_profile(mut rules: Vec<RuleProfile>, console: &mut Console) {
    rules.sort_by_key(|rule| std::cmp::Reverse(rule.nanoseconds));
    let width = rules.iter().map(|rule| rule.name.chars().count()).fold(4, usize::max);
    console.line(format_args!(
        "{:width$} {:>10} {:>8} {:>12} {:>12}  runs on",
        "rule", "ms", "runs", "rows", "one by one"
    ));
    for RuleProfile { name, runs, rows, rows_one_by_one, nanoseconds, is_on_blocks, reason, .. } in rules {
        let how = match (is_on_blocks, &*reason) {
            (true, "") => "blocks".into(),
            (true, reason) => format!("blocks, but for the rows where {reason}"),
            (false, reason) => format!("rows, since {reason}"),
        };
        console.text(&format!(
            "{name:width$} {:>10.3} {runs:>8} {rows:>12} {rows_one_by_one:>12}  {how}",
            nanoseconds as f64 / 1e6
        ));
    }
}
