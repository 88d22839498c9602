//! Value labels, which tell a debugger the source variables that a value holds.

use std::collections::{BTreeMap, HashSet};

use cranelift_codegen::ir::{DataFlowGraph, Value, ValueLabelAssignments, ValueLabelStart};

/// As many aliases of labels as Cranelift follows.
const MOST_ALIASES: usize = 10;

/// The values that have labels.
pub(super) fn labelled(dfg: &DataFlowGraph) -> Vec<Value> {
    dfg.values_labels.iter().flat_map(|labels| labels.keys().copied()).collect()
}

/// Gives the second value of each pair the labels of the first, besides its own.
pub(super) fn share(dfg: &mut DataFlowGraph, pairs: impl IntoIterator<Item = (Value, Value)>) {
    if dfg.values_labels.is_none() {
        return;
    }
    let (mut seen, mut held) = (HashSet::new(), HashSet::new());
    let mut gained = BTreeMap::<Value, Vec<ValueLabelStart>>::new();
    for (old, new) in pairs.into_iter().filter(|&pair| seen.insert(pair)) {
        if !starts(dfg, old).is_empty() {
            let own = if gained.contains_key(&new) { &[] } else { starts(dfg, new) };
            let all = own.iter().chain(starts(dfg, old));
            let fresh = all.filter(|start| held.insert((new, start.label, start.from)));
            gained.entry(new).or_default().extend(fresh.cloned());
        }
    }
    let gained = gained.into_iter().map(|(value, all)| (value, ValueLabelAssignments::Starts(all)));
    dfg.values_labels.get_or_insert_default().extend(gained);
}

fn starts(dfg: &DataFlowGraph, mut value: Value) -> &[ValueLabelStart] {
    for _ in 0..=MOST_ALIASES {
        match dfg.values_labels.as_ref().and_then(|labels| labels.get(&value)) {
            Some(ValueLabelAssignments::Starts(starts)) => return starts,
            Some(&ValueLabelAssignments::Alias { value: other, .. }) => value = other,
            None => break,
        }
    }
    &[]
}
