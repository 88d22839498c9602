//! The adapter check, on adapters that each break one promise.

use std::cell::Cell;

use meetpoint::{Cfg, Dense, DenseIndex, Predecessors, Sink};
use meetpoint_reference::{Graph, check, strategies};

use crate::graph;

#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    None,
    PredecessorsListedOnce,
    BlockUnlisted,
    EntryListedTwice,
    SuccessorsReshuffled,
    SinkCleared,
    DeadPredecessorsLeftOut,
    StalePredecessor,
    IndicesCollide,
    IndicesDiffer,
}

/// A block, equal to any other with its number, and the index that it claims.
#[derive(Clone, Copy, Eq)]
struct Id(usize, usize);

impl PartialEq for Id {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl std::fmt::Debug for Id {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "b{}", self.0)
    }
}

impl DenseIndex for Id {
    fn index(id: Self) -> usize {
        id.1
    }
}

struct Flawed {
    graph: Graph,
    flaw: Flaw,
    calls: Cell<usize>,
}

impl Flawed {
    fn id(&self, block: usize) -> Id {
        Id(block, if self.flaw == Flaw::IndicesCollide { block % 3 } else { block })
    }
}

impl Cfg for Flawed {
    type Block = Id;
    type Numbering = Dense<Id>;

    fn entries(&self, out: &mut Sink<Id>) {
        out.push(if self.flaw == Flaw::IndicesDiffer { Id(0, 9) } else { self.id(0) });
    }

    fn successors(&self, block: Id, out: &mut Sink<Id>) {
        let mut targets = self.graph.successors(block.0).to_vec();
        match self.flaw {
            Flaw::SuccessorsReshuffled if self.calls.replace(1) == 1 => targets.reverse(),
            Flaw::SinkCleared => *out = Sink::new(),
            _ => {}
        }
        out.extend(targets.into_iter().map(|to| self.id(to)));
    }

    fn blocks(&self, out: &mut Sink<Id>) {
        let listed = match self.flaw {
            Flaw::BlockUnlisted => vec![0, 2, 3],
            Flaw::EntryListedTwice => vec![0, 0, 1, 2, 3],
            _ => vec![0, 1, 2, 3],
        };
        out.extend(listed.into_iter().map(|block| self.id(block)));
    }
}

impl Predecessors for Flawed {
    fn predecessors(&self, block: Id, out: &mut Sink<Id>) {
        let mut sources = self.graph.predecessors(block.0).to_vec();
        match self.flaw {
            Flaw::PredecessorsListedOnce => sources.dedup(),
            Flaw::DeadPredecessorsLeftOut => sources.retain(|&from| from != 3),
            Flaw::StalePredecessor if block.0 == 1 => sources.push(2),
            _ => {}
        }
        out.extend(sources.into_iter().map(|from| self.id(from)));
    }
}

fn report(flaw: Flaw) -> Option<String> {
    let adapter = Flawed { graph: graph("0 -> 1 2 2; 1 -> 2; 3 -> 2"), flaw, calls: Cell::new(0) };
    check::adapter_with_predecessors(&adapter).err().map(|fault| fault.to_string())
}

#[test]
fn sound_adapters_pass() {
    assert_eq!((report(Flaw::None), report(Flaw::PredecessorsListedOnce)), (None, None));
    for graph in strategies::any_kind(12).sample(1).take(200).chain([graph("")]) {
        check::adapter_with_predecessors(&graph).unwrap();
        check::adapter(&graph as &dyn Cfg<Block = usize, Numbering = Dense<usize>>).unwrap();
    }
}

#[test]
fn each_broken_promise_is_named() {
    for (flaw, fault) in [
        (Flaw::BlockUnlisted, "b1 is an entry or a successor, but `blocks` does not list it"),
        (Flaw::EntryListedTwice, "`blocks` lists b0 2 times"),
        (
            Flaw::SuccessorsReshuffled,
            "`successors(b0)` answered [b1, b2, b2], and then [b2, b2, b1]",
        ),
        (Flaw::SinkCleared, "`successors(b3)` removed what was already in the sink"),
        (Flaw::IndicesCollide, "the numbering takes b3 for an earlier block"),
        (Flaw::IndicesDiffer, "the numbering gives b0 more than one number"),
        (Flaw::StalePredecessor, "`predecessors(b1)` is [b0, b2], but b2 has 0 edge(s) to b1"),
    ] {
        assert_eq!(report(flaw).as_deref().and_then(|text| text.lines().next()), Some(fault));
    }
    assert_eq!(
        report(Flaw::DeadPredecessorsLeftOut).unwrap(),
        "`predecessors(b2)` is [b0, b0, b1], but b3 has 1 edge(s) to b2
     graph: 0 -> 1 2 2; 1 -> 2; 2; 3 -> 2
    blocks: 0 = b0, 1 = b1, 2 = b2, 3 = b3"
    );
}
