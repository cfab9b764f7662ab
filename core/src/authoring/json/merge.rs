//! Lets a tool save the part of a file that it understands.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::{Json, Keys};

/// A three-way merge: what `stored` becomes when a tool that read it as `seen` saves `wanted`.
///
/// A key that the tool never saw stays, and a value that it did not change keeps its stored form.
pub fn merge(keys: Keys, stored: &Json, seen: Option<&Json>, wanted: &Json) -> Json {
    match (stored, wanted) {
        (Json::Object(_), Json::Object(_)) => merge_objects(keys, stored, seen.unwrap_or(&Json::Null), wanted),
        (Json::List(stored), Json::List(wanted)) => match seen.map(Json::items) {
            Some(seen) if seen.len() == stored.len() => merge_lists(keys, stored, Some(seen), wanted),
            _ => merge_lists(keys, stored, None, wanted),
        },
        _ if seen == Some(wanted) => stored.clone(),
        _ => wanted.clone(),
    }
}

fn merge_objects(keys: Keys, stored: &Json, seen: &Json, wanted: &Json) -> Json {
    let [stored_by_key, seen_by_key, wanted_by_key] = [stored, seen, wanted].map(|object| keys.index(object));
    let kept = stored.members().iter().filter_map(|(key, value)| {
        let folded = keys.fold(key);
        let merged = match (seen_by_key.get(&folded), wanted_by_key.get(&folded)) {
            (seen, Some(wanted)) => merge(keys, value, seen.copied(), wanted),
            (Some(_), None) => return None,
            (None, None) => value.clone(),
        };
        Some((key.clone(), merged))
    });
    let added = wanted.members().iter().filter(|(key, _)| !stored_by_key.contains_key(&keys.fold(key)));
    Json::Object(kept.chain(added.cloned()).collect())
}

/// An item that is unchanged is followed to its new place. The others are paired in order.
fn merge_lists(keys: Keys, stored: &[Json], seen: Option<&[Json]>, wanted: &[Json]) -> Json {
    let mut places: HashMap<String, VecDeque<usize>> = HashMap::default();
    for (place, item) in seen.unwrap_or(stored).iter().enumerate() {
        places.entry(item.to_string()).or_default().push_back(place);
    }
    let origins: Vec<_> = wanted.iter().map(|item| places.get_mut(&item.to_string())?.pop_front()).collect();
    let followed: HashSet<usize> = origins.iter().flatten().copied().collect();
    let mut others = (0..stored.len()).filter(|place| !followed.contains(place));
    let merged = origins.iter().zip(wanted).map(|(origin, item)| match origin.or_else(|| others.next()) {
        Some(place) => merge(keys, &stored[place], seen.map(|seen| &seen[place]), item),
        None => item.clone(),
    });
    Json::List(merged.collect())
}
