//! Random games, patched at random, and then loaded or given their new knowledge while they run.
//!
//! A game is described by facts in words, such as `owner of p3` = `C1`, so that ids play no part in the comparison.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use keel_core::base::ErrorKind::MissingContent;
use keel_core::base::{BeingId, Diagnostics, Fixed, NamedBytes, Random};
use keel_core::fsm::{Machine, Population};
use keel_core::knowledge::{Knowledge, Pipeline};
use keel_core::map::*;
use keel_core::path::{Basis, Charge, Pathfinder, ProfileOptions};
use keel_core::runtime::{Runtime, StepKind, WorldId, WorldOptions};
use keel_core::save::{SaveFile, diff};
use keel_core::table::*;

use crate::{pull, refused, ticks};

type Facts = BTreeMap<String, String>;

/// One version of the game. Its lists are in the order that gives them their ids.
struct Version {
    provinces: Vec<u32>,
    /// Each with its kind.
    edges: BTreeMap<(u32, u32), &'static str>,
    terrains: Vec<String>,
    countries: Vec<String>,
    units: Vec<String>,
    states: Vec<String>,
    columns: Vec<String>,
    profiles: Vec<String>,
    /// Whether armies also hold their country's id as a plain number.
    plain_ids: bool,
    set_up_seed: u64,
}

fn pick<T: Clone>(random: &mut Random, among: &[T]) -> T {
    among[random.below(among.len() as u64) as usize].clone()
}

/// The one numbered 0 and most of the next four, in any order.
fn some(random: &mut Random, letter: char) -> Vec<String> {
    let mut names = Vec::new();
    for number in 0..5 {
        if number == 0 || random.below(4) != 0 {
            names.insert(random.below(names.len() as u64 + 1) as usize, format!("{letter}{number}"));
        }
    }
    names
}

impl Version {
    fn new(random: &mut Random, plain_ids: bool) -> Self {
        let provinces: Vec<u32> = (1..=7).filter(|&id| id <= 2 || random.below(5) != 0).collect();
        let mut edges = BTreeMap::from([((1, 2), "border")]);
        for (&from, &to) in provinces.iter().flat_map(|from| provinces.iter().map(move |to| (from, to))) {
            if from.abs_diff(to) % 3 == 1 && random.below(5) != 0 {
                edges.insert((from, to), pick(random, &["border", "border", "strait"]));
            }
        }
        let [terrains, countries, units, states, columns, profiles] =
            ['T', 'C', 'U', 'S', 'K', 'P'].map(|it| some(random, it));
        let set_up_seed = random.next_u64();
        Self { provinces, edges, terrains, countries, units, states, columns, profiles, plain_ids, set_up_seed }
    }

    /// Each unit is a mod of its own.
    fn knowledge(&self) -> Arc<Knowledge> {
        let states: Vec<_> = self.states.iter().map(|name| format!(r#""{name}": {{}}"#)).collect();
        let brain = format!(r#"{{"defaultState": "S0", "states": {{{}}}}}"#, states.join(","));
        let mut beings = vec![format!(r#""Brain": {{"$Mind": {{}}, "StateGroup": {brain}}}"#)];
        beings.extend(self.terrains.iter().map(|name| format!(r#""{name}": {{"$Terrain": {{}}}}"#)));
        beings.extend(self.countries.iter().map(|name| format!(r#""{name}": {{"$Country": {{}}}}"#)));
        let mut pipeline = Pipeline::new();
        pipeline.add_source("base", vec![NamedBytes::new("base.json", format!("{{{}}}", beings.join(",")))]);
        for unit in &self.units {
            pipeline
                .add_source(unit, vec![NamedBytes::new("unit.json", format!(r#"{{"{unit}": {{"$Unit": {{}}}}}}"#))]);
        }
        Arc::new(pipeline.build(&mut Diagnostics::default()).unwrap())
    }

    /// The words of the facts that name content, each with how a list of losses or additions tells of it.
    fn content(&self) -> BTreeMap<String, String> {
        let provinces = self.provinces.iter().map(|id| (format!("p{id}"), format!("province `{id}`")));
        let edges =
            self.edges.iter().map(|((a, b), kind)| (format!("e{a}-{b}"), format!("edge `{kind} from {a} to {b}`")));
        let lists = [
            (&self.terrains, "terrain `"),
            (&self.countries, "country `"),
            (&self.units, "being `"),
            (&self.states, "state `Brain."),
        ];
        let named = lists
            .into_iter()
            .flat_map(|(names, what)| names.iter().map(move |name| (name.clone(), format!("{what}{name}`"))));
        provinces.chain(edges).chain(named).collect()
    }
}

struct Game {
    runtime: Runtime,
    world: WorldId,
    finder: Shared<Pathfinder>,
    crowd: Shared<Population>,
    armies: TableRef,
}

impl Game {
    fn new(version: &Version) -> Self {
        let (knowledge, mut runtime, diagnostics) = (version.knowledge(), Runtime::new(), &mut Diagnostics::default());
        runtime.start().unwrap();
        let world =
            runtime.create_world(WorldOptions { knowledge: Some(knowledge.clone()), ..Default::default() }).unwrap();
        pull(&mut runtime);
        let mut list = EdgeList::default();
        list.provinces.clone_from(&version.provinces);
        for (&(from, to), kind) in &version.edges {
            let kind = list.kind(kind).unwrap();
            list.edges.push(NewEdge { kind, ..NewEdge::border(from, to) });
        }
        let options = MapOptions { knowledge: Some(knowledge.clone()), ..Default::default() };
        let mut finder = Pathfinder::new(Map::from_edges(list, &options, diagnostics).unwrap());
        version.profiles.iter().for_each(|name| _ = finder.add_profile(name, ProfileOptions::default()).unwrap());
        let mut crowd =
            Population::new([Arc::new(Machine::bake_named(&knowledge, "Brain", diagnostics).unwrap())]).unwrap();
        crowd.spawn(3).unwrap();
        let (finder, crowd, armies) =
            (Shared::new(finder), Shared::new(crowd), TableRef::new(Shared::new(Table::default())));
        runtime.world_mut(world).unwrap().adopt("Map", &finder).unwrap();
        runtime.world_mut(world).unwrap().adopt("Crowd", &crowd).unwrap();
        runtime.world_mut(world).unwrap().adopt("Armies", armies.own().unwrap()).unwrap();
        let game = Self { runtime, world, finder, crowd, armies };
        game.declare_columns(version);
        game.change(&mut Random::new(version.set_up_seed), false);
        game
    }

    fn declare_columns(&self, version: &Version) {
        let [_, countries, armies] = self.tables().map(|(_, table)| table);
        armies.add_rows(3).unwrap();
        let being = ItemOptions { scalar: Some(ColumnType::Being), ..Default::default() };
        let link = ItemOptions { table: Some(&countries), ..Default::default() };
        let count = ItemOptions { scalar: Some(ColumnType::Int32), ..Default::default() };
        armies.add_column("unit", ColumnType::Being).unwrap();
        armies.declare_column("nation", &ColumnOptions { item: link, ..ColumnOptions::new(ColumnType::Link) }).unwrap();
        armies
            .declare_column("stock", &ColumnOptions { key: being, item: count, ..ColumnOptions::new(ColumnType::Map) })
            .unwrap();
        armies.declare_column("queue", &ColumnOptions { item: being, ..ColumnOptions::new(ColumnType::List) }).unwrap();
        if version.plain_ids {
            armies.add_column("plain", ColumnType::Row).unwrap();
        }
        for (name, (_, table)) in version.columns.iter().flat_map(|name| self.tables().map(|table| (name, table))) {
            let first = FirstValue::Values([500][..].into());
            table.declare_column(name, &ColumnOptions { first, ..ColumnOptions::new(ColumnType::Int64) }).unwrap();
        }
    }

    /// Each with the letter that its rows go by.
    fn tables(&self) -> [(char, TableRef); 3] {
        let of_map = |slot| TableRef::of(&self.finder, slot);
        [('p', of_map(PROVINCE_TABLE)), ('c', of_map(COUNTRY_TABLE)), ('a', self.armies.clone())]
    }

    fn knowledge(&self) -> Arc<Knowledge> {
        self.runtime.world(self.world).unwrap().knowledge().unwrap().clone()
    }

    fn play(&mut self, random: &mut Random) {
        pull(ticks(&mut self.runtime, self.world, 1));
        self.change(random, true);
    }

    fn change(&self, random: &mut Random, in_play: bool) {
        for _ in 0..40 {
            self.change_map(random, in_play);
        }
        let (units, countries) = (self.knowledge().members_of("Unit").to_vec(), self.finder.read().map.country_count());
        for (letter, table) in self.tables() {
            for row in rows(&table).into_iter().filter(|&row| in_play || row % 2 == 1) {
                let (row, unit) = (Some(&[row][..]), [pick(random, &units).0]);
                let (amount, country) = ([100 + random.below(100) as u32], [1 + random.below(countries as u64) as u32]);
                for (name, column) in columns(&table) {
                    let [unit, amount, country] = [&unit, &amount, &country].map(|value| Values::from(&value[..]));
                    match (letter, &*name) {
                        ('a', "unit") => table.write(column, row, unit),
                        ('a', "nation" | "plain") => table.write(column, row, country),
                        ('a', "stock") => table.edit_map(column, Selection::of(row), MapEdit::Add, unit, amount),
                        ('a', "queue") => table.edit_list(column, Selection::of(row), ListEdit::Append, unit),
                        (_, name) if name.starts_with('K') => table.write(column, row, amount),
                        _ => Ok(()),
                    }
                    .unwrap();
                }
            }
        }
        let mut crowd = self.crowd.write().unwrap();
        for agent in 1..=3 {
            let state = 1 + random.below(crowd.machine(0).unwrap().states().len() as u64) as u32;
            crowd.set_state(0, state, Some(&[agent])).unwrap();
        }
    }

    fn change_map(&self, random: &mut Random, in_play: bool) {
        let finder = &mut *self.finder.write().unwrap();
        let (map, number) = (&finder.map, Fixed::from_int(2 + random.below(9) as i64));
        let (province, country) =
            (pick(random, map.province_ids()), random.below(map.country_count() as u64 + 1) as u32);
        let terrain = pick(random, &map.terrains().map(|(id, _)| u32::from(id)).collect::<Vec<_>>());
        let edge = 1 + random.below(map.edge_count() as u64) as u32;
        let profile = pick(random, &finder.profile_ids().collect::<Vec<_>>());
        let (basis, key) =
            pick(random, &[(Basis::Province, province), (Basis::Owner, country), (Basis::Terrain, terrain)]);
        match random.below(40) {
            0 if in_play => _ = finder.map.add_country(&format!("R{}", random.below(3)), Colour::default()),
            1 if in_play => _ = finder.add_profile(&format!("Q{}", random.below(3)), ProfileOptions::default()),
            2 if in_play && finder.profile_name(profile) != Ok("P0") => finder.remove_profile(profile).unwrap(),
            ..10 => finder.map.set(ProvinceField::Owner, province, country).unwrap(),
            10..15 => finder.map.set(ProvinceField::Terrain, province, terrain).unwrap(),
            15..20 => finder.map.set_edge_open(edge, random.below(3) == 0).unwrap(),
            20..25 => finder.map.set_edge_length(edge, number).unwrap(),
            _ => finder.set_charge(profile, basis, key, Charge::times(number).unwrap()).unwrap(),
        }
    }

    fn facts(&self) -> Facts {
        let (finder, crowd) = (self.finder.read().clone(), self.crowd.read().clone());
        let (map, knowledge, mut facts) = (&finder.map, self.knowledge(), Facts::new());
        let tag = |id: u32| map.country_tag(id as u16).unwrap_or("none").to_owned();
        let unit = |id: u32| knowledge.being_name(BeingId(id)).unwrap_or("none").to_owned();
        let mut keys = vec![(Basis::Owner, 0, "nobody".to_owned())];
        keys.extend((1..=map.country_count() as u32).map(|id| (Basis::Owner, id, tag(id))));
        keys.extend(map.terrains().map(|(id, terrain)| (Basis::Terrain, id.into(), terrain.name.clone())));
        for &id in map.province_ids() {
            let state = map.province(id).unwrap();
            facts.insert(format!("owner of p{id}"), tag(state.owner.into()));
            facts.insert(format!("terrain of p{id}"), map.terrain(state.terrain).map_or("none", |it| &it.name).into());
            keys.push((Basis::Province, id, format!("p{id}")));
        }
        facts.extend(map.edges().map(|it| (format!("e{}-{}", it.from, it.to), format!("{} {}", it.open, it.length))));
        for (profile, (basis, key, word)) in finder.profile_ids().flat_map(|id| keys.iter().map(move |key| (id, key))) {
            let charge = finder.charge(profile, *basis, *key).unwrap();
            facts.insert(format!("{} charges {word}", finder.profile_name(profile).unwrap()), format!("{charge:?}"));
        }
        let names: Vec<_> = crowd.machine(0).unwrap().states().collect();
        let states = crowd.states(0).unwrap().iter().enumerate();
        facts.extend(states.map(|(agent, &state)| (format!("state of {agent}"), names[state as usize - 1].to_owned())));
        for (letter, table) in self.tables() {
            for ((name, column), row) in
                columns(&table).iter().flat_map(|it| rows(&table).into_iter().map(move |row| (it, row)))
            {
                let key = format!("{name} of {}", if letter == 'c' { tag(row) } else { format!("{letter}{row}") });
                let [mut items, mut keys] = [[0u32; 16]; 2];
                let read = |table: TableReader<'_>| match &**name {
                    "stock" => table.read_entries(*column, row, keys[..].as_mut().into(), items[..].as_mut().into()),
                    "queue" => table.read_items(*column, row, items[..].as_mut().into()),
                    _ if letter == 'a' || name.starts_with('K') => {
                        table.read(*column, Some(&[row]), items[..1].as_mut().into())
                    }
                    _ => Ok(0),
                };
                let count = table.read_with(read).unwrap().unwrap();
                assert!(keys[..count].is_sorted());
                let value = match &**name {
                    "unit" => unit(items[0]),
                    "nation" | "plain" => tag(items[0]),
                    "queue" => items[..count].iter().map(|&id| unit(id)).collect::<Vec<_>>().join(" "),
                    "stock" => {
                        facts.extend(
                            (0..count).map(|at| (format!("{key} in {}", unit(keys[at])), items[at].to_string())),
                        );
                        continue;
                    }
                    _ => items[0].to_string(),
                };
                facts.insert(key, value);
            }
        }
        facts
    }

    /// The ids that a host may hold.
    fn ids(&self) -> BTreeMap<String, u32> {
        let finder = self.finder.read();
        let countries = finder.map.country_tags().zip(1..).map(|(tag, id)| (format!("country `{tag}`"), id));
        let terrains = finder.map.terrains().map(|(id, terrain)| (format!("terrain `{}`", terrain.name), id.into()));
        let profiles = finder.profile_ids().map(|id| (format!("profile `{}`", finder.profile_name(id).unwrap()), id));
        countries.chain(terrains).chain(profiles).collect()
    }

    fn save(&mut self) -> Vec<u8> {
        self.runtime.save(self.world, b"").unwrap();
        let mut file = Vec::new();
        crate::pull_with(&mut self.runtime, |runtime, step| {
            assert_eq!(step.kind, StepKind::Saved);
            file = runtime.step_bytes().unwrap().to_vec();
        });
        file
    }

    fn load(&mut self, file: &[u8]) {
        self.runtime.load(self.world, file, true).unwrap();
        assert!(pull(&mut self.runtime)[0].starts_with("Loaded"));
    }

    fn next_hash(&mut self) -> u64 {
        pull(ticks(&mut self.runtime, self.world, 1));
        self.runtime.world(self.world).unwrap().hash().hash
    }
}

fn rows(table: &TableRef) -> Vec<u32> {
    table.inspect(|table| Ok(table.ids().to_vec())).unwrap()
}

fn columns(table: &TableRef) -> Vec<(String, ColumnId)> {
    let ids = |table: &Table| (1..=table.column_count() as u32).map(ColumnId);
    table.inspect(|table| ids(table).map(|id| Ok((table.column_name(id)?.to_owned(), id))).collect()).unwrap()
}

/// What `facts` become when the content in `gone` is. A country outlasts its being.
fn without(facts: &Facts, gone: &BTreeMap<String, String>) -> Facts {
    let is_gone = |word: &str| gone.contains_key(word) && !word.starts_with('C');
    let kept = facts.iter().filter(|(key, _)| !key.split(' ').any(is_gone));
    let value = |key: &str, value: &str| match key.split(' ').next() {
        Some("queue") => value.split(' ').filter(|word| !is_gone(word)).collect::<Vec<_>>().join(" "),
        Some("state") if is_gone(value) => "S0".into(),
        _ if is_gone(value) => "none".into(),
        _ => value.into(),
    };
    kept.map(|(key, old)| (key.clone(), value(key, old))).collect()
}

fn only_in(one: &Version, other: &Version) -> BTreeMap<String, String> {
    let others = other.content();
    one.content().into_iter().filter(|(word, _)| !others.contains_key(word)).collect()
}

/// What must be listed: beings and states only if something refers to them.
fn lost(gone: &BTreeMap<String, String>, facts: &Facts) -> BTreeSet<String> {
    let is_used = |word: &str| facts.iter().any(|(key, value)| key.contains(word) || value.contains(word));
    gone.iter()
        .filter(|(word, _)| !word.starts_with(['U', 'S']) || is_used(word))
        .map(|(_, line)| line.clone())
        .collect()
}

/// The lines, without the parts that they are about.
fn listed(lines: &[String]) -> BTreeSet<String> {
    lines.iter().map(|line| line.split(" in `").next().unwrap().to_owned()).collect()
}

#[track_caller]
fn assert_hold(wanted: &Facts, found: &Facts, seed: u64) {
    for (key, value) in wanted {
        assert_eq!(found.get(key), Some(value), "{key}, with seed {seed}");
    }
}

#[test]
fn a_patched_game_loads_what_still_exists_and_lists_the_rest() {
    for seed in 0..36 {
        let (random, plain_ids) = (&mut Random::new(seed), seed % 3 == 0);
        let (old, new) = (Version::new(random, plain_ids), Version::new(random, plain_ids));
        let mut played = Game::new(&old);
        played.play(random);
        let (file, saved, gone) = (played.save(), played.facts(), only_in(&old, &new));

        let (mut game, mut other) = (Game::new(&new), Game::new(&new));
        let (fresh, ids) = (game.facts(), game.ids());
        let losses = game.runtime.losses(game.world, &file).unwrap();
        assert_eq!(listed(&losses.0), lost(&gone, &saved), "seed {seed}");
        if !losses.0.is_empty() {
            refused(game.runtime.load(game.world, &file, false), MissingContent, &losses.0[0]);
        }
        let added = listed(&losses.1);
        let new_content = only_in(&new, &old).into_iter().filter(|(word, _)| !word.starts_with(['U', 'S']));
        new_content.for_each(|(_, line)| assert!(added.contains(&line), "{line}, with seed {seed}"));

        game.load(&file);
        let found = game.facts();
        assert_hold(&without(&saved, &gone), &found, seed);
        let was_removed = |name: &str| {
            old.profiles.iter().any(|it| it == name) && !saved.contains_key(&format!("{name} charges nobody"))
        };
        let is_new = |key: &str| !saved.contains_key(key) && !key.starts_with("stock") && !was_removed(&key[..2]);
        assert_hold(&fresh.into_iter().filter(|(key, _)| is_new(key)).collect(), &found, seed);
        assert!(!found.keys().any(|key| was_removed(&key[..2])), "seed {seed}");
        for (what, id) in game.ids().into_iter().filter(|(what, id)| ids.get(what).is_some_and(|before| before != id)) {
            assert!(plain_ids && !what.starts_with("profile"), "{what} became {id}, with seed {seed}");
            assert!(added.contains(&format!("id of {what}")), "{what}, with seed {seed}");
        }

        other.play(random);
        other.load(&file);
        other.play(random);
        other.load(&file);
        let hash = game.next_hash();
        assert_eq!(other.next_hash(), hash, "seed {seed}");

        let (again, mut joiner) = (game.save(), Game::new(&new));
        assert_eq!(joiner.runtime.losses(joiner.world, &again).unwrap().0, [""; 0], "seed {seed}");
        joiner.load(&again);
        assert_eq!((joiner.next_hash(), joiner.ids()), (game.next_hash(), game.ids()), "seed {seed}");
    }
}

#[test]
fn a_rollback_gives_the_same_facts_and_hash() {
    for seed in 0..10 {
        let random = &mut Random::new(seed);
        let mut game = Game::new(&Version::new(random, true));
        let mut past = Vec::new();
        for slot in 1..=3 {
            game.play(random);
            game.runtime.snapshot(game.world, slot).unwrap();
            pull(&mut game.runtime);
            past.push((slot, game.facts(), game.next_hash()));
        }
        for (slot, facts, hash) in [1, 0, 0, 2, 1].map(|at| &past[at]) {
            game.runtime.restore(game.world, *slot).unwrap();
            pull(&mut game.runtime);
            assert_eq!((&game.facts(), &game.next_hash()), (facts, hash), "seed {seed}");
        }
    }
}

#[test]
fn a_reload_keeps_what_still_exists_in_the_present_the_snapshots_and_the_set_up() {
    for seed in 0..24 {
        let random = &mut Random::new(seed);
        let old = Version::new(random, true);
        let new = Version { provinces: old.provinces.clone(), edges: old.edges.clone(), ..Version::new(random, true) };
        let (mut game, knowledge, gone) = (Game::new(&old), new.knowledge(), only_in(&old, &new));
        let (set_up, diagnostics) = (game.facts(), &mut Diagnostics::default());
        game.play(random);
        game.runtime.snapshot(game.world, 1).unwrap();
        pull(&mut game.runtime);
        let earlier = game.facts();
        game.play(random);
        let (present, ids) = (game.facts(), game.ids());

        let losses = game.runtime.reload_losses(game.world, &knowledge).unwrap();
        assert_eq!(listed(&losses), &lost(&gone, &present) | &lost(&gone, &earlier), "seed {seed}");
        if !losses.is_empty() {
            refused(game.runtime.reload(game.world, &knowledge, false, diagnostics), MissingContent, &losses[0]);
            assert_eq!(game.facts(), present);
        }
        game.runtime.reload(game.world, &knowledge, true, diagnostics).unwrap();
        assert_hold(&without(&present, &gone), &game.facts(), seed);
        assert!(game.ids().iter().all(|(what, id)| ids.get(what).is_none_or(|before| before == id)), "seed {seed}");
        assert!(new.countries.iter().all(|tag| game.ids().contains_key(&format!("country `{tag}`"))));

        let (file, mut joiner) =
            (game.save(), Game::new(&Version { profiles: old.profiles.clone(), columns: old.columns.clone(), ..new }));
        joiner.load(&file);
        assert_eq!(
            diff(&SaveFile::open(&joiner.save()).unwrap(), &SaveFile::open(&file).unwrap()),
            Ok(None),
            "seed {seed}"
        );
        assert_eq!(joiner.next_hash(), game.next_hash(), "seed {seed}");

        game.runtime.restore(game.world, 1).unwrap();
        pull(&mut game.runtime);
        assert_hold(&without(&earlier, &gone), &game.facts(), seed);

        // A save with no parts leaves them as their set-up did.
        let (mut bare, world) = crate::running([]);
        std::mem::swap(&mut joiner.runtime, &mut bare);
        joiner.world = world;
        game.load(&joiner.save());
        assert_hold(&without(&set_up, &gone), &game.facts(), seed);
    }
}
