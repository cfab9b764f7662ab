//! The order of the sources.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::manifest::{Manifest, Policy, Predecessor, read};
use crate::base::names::{NameTable, suggest};
use crate::base::{Diagnostic, Diagnostics};
use crate::knowledge::inputs::Input;

/// A source in its place in the order.
pub struct OrderedSource<'a> {
    pub input: &'a Input,
    pub name: String,
    pub version: String,
    pub policy: Policy,
    /// The load-order indexes of the sources that it `depends` on.
    pub depends: Vec<usize>,
    /// The load-order indexes of all the sources in its `depends` and `after`.
    pub follows: Vec<usize>,
}

/// For each source, the sources that must load first, each with the manifest's entry that says so.
fn link<'a>(
    manifests: &'a [Manifest],
    names: &[&str],
    diagnostics: &mut Diagnostics,
) -> Vec<Vec<(usize, &'a Predecessor)>> {
    let mut table = NameTable::default();
    let mut bearers: Vec<Vec<usize>> = vec![Vec::new(); names.len()];
    // Names from manifests go first: two folders may be called alike, but two manifests may not.
    let (named, unnamed): (Vec<usize>, _) = (0..names.len()).partition(|&index| manifests[index].name.is_some());
    for index in named.into_iter().chain(unnamed) {
        let bearers = &mut bearers[table.intern(names[index]).0 as usize];
        match (&manifests[index].name, bearers.first().and_then(|&first| manifests[first].name.as_ref())) {
            (Some((name, place)), Some((_, first))) => {
                let message = format!("another source is called `{name}` too, at {first}");
                diagnostics.push(Diagnostic::error("duplicate-source", place.clone(), message));
            }
            (None, Some(_)) => {}
            _ => bearers.push(index),
        }
    }
    let mut link_one = |predecessor: &'a Predecessor| {
        let found = table.find(&predecessor.name).map_or(&[][..], |name| &bearers[name as usize]);
        if found.is_empty() && predecessor.required {
            let message = format!("this source depends on `{}`, which is not among the sources", predecessor.name);
            let near = (diagnostics.error_count() < 100).then(|| suggest(&predecessor.name, table.iter())).flatten();
            diagnostics
                .push(Diagnostic::error("missing-dependency", predecessor.place.clone(), message).suggesting(near));
        }
        found.iter().map(move |&index| (index, predecessor))
    };
    manifests.iter().map(|manifest| manifest.predecessors.iter().flat_map(&mut link_one).collect()).collect()
}

/// A topological sort. Among the sources that are ready, the lowest priority goes first, and then the first added.
pub fn order<'a>(inputs: &'a [Input], diagnostics: &mut Diagnostics) -> Vec<OrderedSource<'a>> {
    let manifests: Vec<Manifest> = inputs.iter().map(|input| read(input, diagnostics)).collect();
    let name_of =
        |(manifest, input): (&Manifest, &Input)| manifest.name.as_ref().map_or(&input.name, |it| &it.0).clone();
    let names: Vec<String> = manifests.iter().zip(inputs).map(name_of).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let waits_for = link(&manifests, &names, diagnostics);
    let mut followers = vec![Vec::new(); inputs.len()];
    for (index, earlier) in waits_for.iter().enumerate() {
        earlier.iter().for_each(|&(earlier, _)| followers[earlier].push(index));
    }
    let mut waiting: Vec<usize> = waits_for.iter().map(Vec::len).collect();
    let rank = |index: usize| Reverse((manifests[index].priority, index));
    let mut ready: BinaryHeap<_> = (0..inputs.len()).filter(|&index| waiting[index] == 0).map(rank).collect();
    let mut places: Vec<Option<usize>> = vec![None; inputs.len()];
    let mut ordered = Vec::new();
    while ordered.len() < inputs.len() {
        let index = match ready.pop() {
            Some(Reverse((_, index))) => index,
            None => report_cycle(&waits_for, &places, &names, diagnostics),
        };
        let required = waits_for[index].iter().filter(|(_, predecessor)| predecessor.required);
        let depends = required.filter_map(|&(earlier, _)| places[earlier]).collect();
        let follows = waits_for[index].iter().filter_map(|&(earlier, _)| places[earlier]).collect();
        places[index] = Some(ordered.len());
        let Manifest { version, policy, .. } = &manifests[index];
        let (name, version) = (names[index].to_owned(), version.clone());
        ordered.push(OrderedSource { input: &inputs[index], name, version, policy: *policy, depends, follows });
        for &follower in followers[index].iter().filter(|&&follower| places[follower].is_none()) {
            waiting[follower] -= 1;
            ready.extend((waiting[follower] == 0).then(|| rank(follower)));
        }
    }
    ordered
}

/// Reports a cycle among the unsorted sources, and returns one of its members.
fn report_cycle(
    waits_for: &[Vec<(usize, &Predecessor)>],
    places: &[Option<usize>],
    names: &[&str],
    diagnostics: &mut Diagnostics,
) -> usize {
    let next = |index: usize| waits_for[index].iter().find(|(earlier, _)| places[*earlier].is_none());
    let walk = |from: usize| std::iter::successors(Some(from), move |&index| next(index).map(|edge| edge.0));
    let stuck = places.iter().position(Option::is_none).unwrap_or_default();
    let mut visited = vec![false; places.len()];
    let member = walk(stuck).find(|&index| std::mem::replace(&mut visited[index], true)).unwrap_or(stuck);
    let others = walk(member).skip(1).take_while(|&index| index != member);
    let cycle = super::describe_cycle(std::iter::once(member).chain(others).map(|index| names[index]));
    let place = next(member).map(|edge| edge.1.place.clone()).unwrap_or_default();
    diagnostics.push(Diagnostic::error("dependency-cycle", place, format!("sources wait for each other: {cycle}")));
    member
}
