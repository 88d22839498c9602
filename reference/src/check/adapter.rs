//! Checks that an implementation of the graph traits keeps its promises.

use std::fmt::Debug;

use meetpoint::{Cfg, FlatCfg, Predecessors, Sink};

use crate::{Failure, Graph};

/// Checks an adapter on one function, in quadratic time.
///
/// - `blocks` lists each block once, and lists every entry and successor.
/// - The numbering tells different blocks apart, and equal ones not.
/// - Asking again, in another order, gives the same answers.
/// - The adapter only appends to a sink.
///
/// The analyses put up with a block missing from `blocks`, but it is nearly always a mistake.
pub fn adapter<G: Cfg<Block: Debug> + ?Sized>(cfg: &G) -> Result<(), Failure> {
    Snapshot::of(cfg).check(|_| Ok(()))
}

/// Checks all that [`adapter`] does, and that predecessors agree with successors.
pub fn adapter_with_predecessors<G>(cfg: &G) -> Result<(), Failure>
where
    G: Predecessors<Block: Debug> + ?Sized,
{
    Snapshot::of(cfg).check(Snapshot::predecessors_agree)
}

/// What an adapter answered when it was first asked.
struct Snapshot<'a, G: Cfg + ?Sized> {
    cfg: &'a G,
    graph: Graph,
    ids: Vec<G::Block>,
}

impl<'a, G: Cfg<Block: Debug> + ?Sized> Snapshot<'a, G> {
    fn of(cfg: &'a G) -> Self {
        let (graph, ids) = Graph::from_cfg(cfg);
        Self { cfg, graph, ids }
    }

    fn check(&self, more: fn(&Self) -> Result<(), String>) -> Result<(), Failure> {
        let checks =
            [Self::layout_is_whole, Self::answers_are_stable, Self::numbering_is_sound, more];
        checks.iter().try_for_each(|check| check(self)).map_err(|fault| {
            let names =
                self.ids.iter().enumerate().map(|(number, id)| format!("{number} = {id:?}"));
            let names = names.collect::<Vec<_>>().join(", ");
            Failure::new(format!("{fault}\n     graph: {}\n    blocks: {names}", self.graph))
        })
    }

    fn named(&self, blocks: &[usize]) -> Vec<G::Block> {
        blocks.iter().map(|&block| self.ids[block]).collect()
    }

    /// What `ask` writes to a sink that is already in use, as the sink of a search is.
    fn answer(
        &self,
        method: &str,
        ask: impl Fn(&mut Sink<G::Block>),
    ) -> Result<Vec<G::Block>, String> {
        let earlier = &self.ids[..self.ids.len().min(2)];
        let fill = |out: &mut Sink<G::Block>| {
            out.extend(earlier);
            ask(out);
        };
        let (all, alone) =
            (Vec::from_iter(Sink::new().collect(fill)), Sink::new().collect(&ask).len());
        match all.strip_prefix(earlier) {
            Some(answer) if all.len() != alone || earlier.is_empty() => Ok(answer.to_vec()),
            _ => Err(format!("`{method}` removed what was already in the sink")),
        }
    }

    fn layout_is_whole(&self) -> Result<(), String> {
        let listed = self.answer("blocks", |out| self.cfg.blocks(out))?;
        self.ids.iter().try_for_each(|id| {
            match listed.iter().filter(|&other| other == id).count() {
                1 => Ok(()),
                0 => {
                    Err(format!("{id:?} is an entry or a successor, but `blocks` does not list it"))
                }
                times => Err(format!("`blocks` lists {id:?} {times} times")),
            }
        })
    }

    fn answers_are_stable(&self) -> Result<(), String> {
        let same = |method: &str, first: Vec<G::Block>, ask: &dyn Fn(&mut Sink<G::Block>)| {
            let second = self.answer(method, ask)?;
            let fault = || format!("`{method}` answered {first:?}, and then {second:?}");
            if first == second { Ok(()) } else { Err(fault()) }
        };
        for (block, &id) in self.ids.iter().enumerate().rev() {
            let first = self.named(self.graph.successors(block));
            same(&format!("successors({id:?})"), first, &|out| self.cfg.successors(id, out))?;
        }
        same("entries", self.named(self.graph.entries()), &|out| self.cfg.entries(out))?;
        same("blocks", self.ids.clone(), &|out| self.cfg.blocks(out))
    }

    /// The snapshot told blocks apart by `==` alone. A `FlatCfg` does so by the numbering.
    fn numbering_is_sound(&self) -> Result<(), String> {
        let numbered =
            Vec::from_iter(Sink::new().collect(|out| Cfg::blocks(&FlatCfg::new(self.cfg), out)));
        if let Some(lost) = self.ids.iter().find(|id| !numbered.contains(id)) {
            return Err(format!("the numbering takes {lost:?} for an earlier block"));
        }
        match numbered.get(self.ids.len()) {
            Some(extra) => Err(format!("the numbering gives {extra:?} more than one number")),
            None => Ok(()),
        }
    }
}

impl<G: Predecessors<Block: Debug> + ?Sized> Snapshot<'_, G> {
    fn predecessors_agree(&self) -> Result<(), String> {
        self.ids.iter().enumerate().try_for_each(|(block, &id)| {
            let method = format!("predecessors({id:?})");
            let ask = || self.answer(&method, |out| self.cfg.predecessors(id, out));
            let (sources, found) = (self.named(self.graph.predecessors(block)), ask()?);
            if found != ask()? {
                return Err(format!("`{method}` does not always answer {found:?}"));
            }
            sources.iter().chain(&found).try_for_each(|from| {
                let count = |list: &[G::Block]| list.iter().filter(|&other| other == from).count();
                let (edges, listed) = (count(&sources), count(&found));
                if listed == edges || (listed == 1 && edges > 1) {
                    return Ok(());
                }
                Err(format!("`{method}` is {found:?}, but {from:?} has {edges} edge(s) to {id:?}"))
            })
        })
    }
}
