//! Edits of one list or map. Many items are sorted first, so that an edit takes one pass over the cell.

use std::cell::RefCell;

use crate::base::tracked::Lists;

thread_local! {
    // Kept between calls, so that repeated calls do not allocate.
    static SORTED: RefCell<Vec<(i64, usize)>> = const { RefCell::new(Vec::new()) };
    static MERGED: RefCell<Vec<i64>> = const { RefCell::new(Vec::new()) };
}

/// Where a key is among a map's entries, or else where it belongs.
pub(super) fn find_key(entries: &[[i64; 2]], key: i64) -> Result<usize, usize> {
    entries.binary_search_by_key(&key, |entry| entry[0])
}

/// For each of `items`, drops the first equal item of a list.
pub(super) fn remove_items(lists: &mut Lists, index: usize, items: &[i64]) {
    SORTED.with_borrow_mut(|counts| {
        counts.clear();
        counts.extend(items.iter().map(|&item| (item, 1)));
        counts.sort_unstable();
        counts.dedup_by(|next, first| {
            first.1 += usize::from(next.0 == first.0);
            next.0 == first.0
        });
        lists.retain(index, 1, |item| match counts.binary_search_by_key(&item[0], |count| count.0) {
            Ok(at) if counts[at].1 > 0 => {
                counts[at].1 -= 1;
                false
            }
            _ => true,
        });
    });
}

/// Merges the entries of `given` into a map, in order. `combine` makes each new value from the old and the given one.
pub(super) fn merge_entries(lists: &mut Lists, index: usize, given: &[[i64; 2]], combine: impl Fn(i64, i64) -> i64) {
    SORTED.with_borrow_mut(|sorted| {
        sorted.clear();
        sorted.extend(given.iter().zip(0..).map(|(entry, at)| (entry[0], at)));
        sorted.sort_unstable();
        let Some(&(lowest, _)) = sorted.first() else { return };
        MERGED.with_borrow_mut(|merged| {
            let held = lists.lanes(index).as_chunks::<2>().0;
            let start = held.partition_point(|entry| entry[0] < lowest);
            let mut rest = &held[start..];
            merged.clear();
            for same_key in sorted.chunk_by(|a, b| a.0 == b.0) {
                let key = same_key[0].0;
                let (before, from_key) = rest.split_at(rest.partition_point(|entry| entry[0] < key));
                let found = from_key.first().filter(|entry| entry[0] == key).map(|entry| entry[1]);
                let value = same_key.iter().map(|&(_, at)| given[at][1]).fold(found.unwrap_or(0), &combine);
                merged.extend_from_slice(before.as_flattened());
                merged.extend_from_slice(&[key, value][..if value == 0 { 0 } else { 2 }]);
                rest = &from_key[usize::from(found.is_some())..];
            }
            let end = held.len() - rest.len();
            lists.splice(index, 2 * start..2 * end, merged);
        });
    });
}
