//! Finds the objects that were deleted between two snapshots of a cluster.
//!
//! A snapshot does not say what is gone. But if a later list holds most of what an earlier one held,
//! it is the same query again, and what it lacks was deleted.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::Micros;

#[derive(Default)]
pub struct Listings {
    /// The latest change in each finished list. Nothing for objects that came outside of any list.
    closed: Vec<Option<Micros>>,
    /// The same for the objects that have come since.
    open: Option<Micros>,
}

/// An object, with the numbers of the lists that it stands in.
pub struct ListMember<'a> {
    pub kind: &'a str,
    pub namespace: Option<&'a str>,
    pub is_transient: bool,
    pub lists: &'a [usize],
}

impl Listings {
    /// Notes an object's latest change, and returns the number of its list.
    pub fn note(&mut self, changed: Micros) -> usize {
        self.open = self.open.max(Some(changed));
        self.closed.len()
    }

    pub fn close(&mut self, is_list: bool) {
        if let Some(latest) = self.open.take() {
            self.closed.push(is_list.then_some(latest));
        }
    }

    /// For each object, whether a later snapshot shows that it was deleted.
    pub fn dropped<'a>(&self, objects: impl Iterator<Item = ListMember<'a>> + Clone) -> Vec<bool> {
        let taken = |list: usize| self.closed.get(list).copied().flatten();
        let in_order = |object: &ListMember<'_>| {
            let mut lists = object.lists.to_vec();
            // What came outside of a list may be the newest version, so it comes last.
            lists.sort_by_key(|&list| (taken(list).is_none(), taken(list)));
            lists
        };
        let mut sizes = vec![0; self.closed.len() + 1];
        let mut shared: FxHashMap<(usize, usize), usize> = FxHashMap::default();
        let (mut kinds, mut namespaces) = (FxHashSet::default(), FxHashSet::default());
        for object in objects.clone() {
            let lists = in_order(&object);
            for (index, &list) in lists.iter().enumerate() {
                sizes[list] += 1;
                kinds.insert((list, object.kind));
                namespaces.insert((list, object.namespace));
                if let Some(&later) =
                    lists[index..].iter().find(|&&other| taken(other) > taken(list))
                {
                    *shared.entry((list, later)).or_default() += 1;
                }
            }
        }
        let repeats = shared.into_iter().filter(|((list, _), count)| count * 2 > sizes[*list]);
        let successors: FxHashMap<usize, usize> = repeats.map(|(lists, _)| lists).collect();
        // A narrower query, such as one for a single namespace, must not excuse what it did not ask for.
        let is_dropped = |object: ListMember<'a>| {
            let next = in_order(&object).last().and_then(|last| successors.get(last).copied());
            next.is_some_and(|next| {
                namespaces.contains(&(next, object.namespace))
                    && (object.is_transient || kinds.contains(&(next, object.kind)))
            })
        };
        objects.map(is_dropped).collect()
    }
}
