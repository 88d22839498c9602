//! The call graph, and the solver that goes up it.
//!
//! # Complexity
//!
//! Linear to build. The solver visits a function once, and in a recursive component again for each time
//! that a callee's state rises.

use alloc::collections::VecDeque;
use alloc::vec;
use alloc::vec::Vec;

use super::{Effect, Member, Outline, Summary, Symbol};
use crate::dataflow::Lattice;
use crate::{Cfg, Dense, Predecessors, Sink, StronglyConnectedComponents};

/// Which functions of a module call which.
///
/// It is a [`Cfg`] whose blocks are the functions, with one edge to each direct callee. Its entries are the
/// functions that may have callers which it does not show.
#[derive(Clone, Debug)]
pub struct CallGraph {
    members: Vec<Member<Outline>>,
    callees: Vec<Vec<u32>>,
    callers: Vec<Vec<u32>>,
    is_address_taken: Vec<bool>,
    /// Callees first.
    components: Vec<Vec<u32>>,
    is_recursive: Vec<bool>,
}

/// Why the last function in a chain of calls has an effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// One of its instructions has it, or a call through a pointer may.
    Instruction,
    /// It has a cycle.
    Cycle,
    /// It is recursive.
    Recursion,
    /// It has no body here, the linker may replace that, or the call is irregular.
    Unknown,
}

impl CallGraph {
    /// The graph of `module`. A function that is called but not listed counts as an unknown callee.
    pub fn new(module: impl IntoIterator<Item = Member<Outline>>) -> Self {
        let members = Vec::from_iter(module);
        let count = members.len();
        let (mut callees, mut callers) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        let mut is_address_taken =
            Vec::from_iter(members.iter().map(|it| it.symbol.is_named_elsewhere));
        for (caller, member) in (0..).zip(&members) {
            let Some(outline) = &member.body else { continue };
            for callee in outline.calls.iter().map(|call| call.callee) {
                if callers
                    .get(callee as usize)
                    .is_some_and(|it: &Vec<_>| it.last() != Some(&caller))
                {
                    callers[callee as usize].push(caller);
                    callees[caller as usize].push(callee);
                }
            }
            for &named in outline.addresses.iter().filter(|&&it| (it as usize) < count) {
                is_address_taken[named as usize] = true;
            }
        }
        let (components, is_recursive) = Default::default();
        let this = Self { members, callees, callers, is_address_taken, components, is_recursive };
        let found = StronglyConnectedComponents::new(&this);
        let is_recursive = this.functions().map(|it| found.is_on_cycle(it)).collect();
        Self { components: found.iter().map(<[_]>::to_vec).collect(), is_recursive, ..this }
    }

    /// Every function, declared or defined.
    pub fn functions(&self) -> core::ops::Range<u32> {
        0..self.members.len() as u32
    }

    /// What the module says of `function`.
    pub fn symbol(&self, function: u32) -> &Symbol {
        &self.members[function as usize].symbol
    }

    /// The outline of `function`, unless it is only declared.
    pub fn outline(&self, function: u32) -> Option<&Outline> {
        self.members.get(function as usize)?.body.as_ref()
    }

    /// The functions that `function` calls directly, each once.
    pub fn callees(&self, function: u32) -> &[u32] {
        &self.callees[function as usize]
    }

    /// The functions that call `function` directly, each once.
    pub fn callers(&self, function: u32) -> &[u32] {
        &self.callers[function as usize]
    }

    /// Whether `function` has a call that is not direct.
    pub fn calls_unknown(&self, function: u32) -> bool {
        self.outline(function).is_some_and(|outline| {
            outline.calls_unknown
                || outline.calls.iter().any(|it| it.callee >= self.functions().end)
        })
    }

    /// Whether anything names `function` other than to call it.
    pub fn is_address_taken(&self, function: u32) -> bool {
        self.is_address_taken[function as usize]
    }

    /// Whether `function` may be called other than from its [`callers`](Self::callers).
    pub fn has_unknown_callers(&self, function: u32) -> bool {
        self.symbol(function).is_root() || self.is_address_taken(function)
    }

    /// Whether direct calls lead from `function` back to it.
    pub fn is_recursive(&self, function: u32) -> bool {
        self.is_recursive[function as usize]
    }

    /// The strongly connected components. Each comes after all that it calls.
    pub fn components(&self) -> impl DoubleEndedIterator<Item = &[u32]> + ExactSizeIterator {
        self.components.iter().map(Vec::as_slice)
    }

    /// Solves for a state of each function, bottom-up. Each starts as `start` says. `update` gets all the
    /// states, of which it may read the function's callees', and its answer is joined in.
    ///
    /// The lattice must have a finite height.
    pub fn solve<S: Lattice>(
        &self,
        start: impl FnMut(u32) -> S,
        mut update: impl FnMut(u32, &[S]) -> S,
    ) -> Vec<S> {
        let mut states = Vec::from_iter(self.functions().map(start));
        // A function in a later component counts as waiting.
        let (mut is_waiting, mut queue) = (vec![true; states.len()], VecDeque::new());
        for component in &self.components {
            queue.extend(component);
            while let Some(function) = queue.pop_front() {
                is_waiting[function as usize] = false;
                let state = update(function, &states);
                if states[function as usize].join(&state) {
                    let wakes =
                        |&&it: &&u32| !core::mem::replace(&mut is_waiting[it as usize], true);
                    queue.extend(self.callers(function).iter().filter(wakes));
                }
            }
        }
        states
    }

    /// What the body of each function does. Its callers may rely on that only if it
    /// [is exact](Symbol::is_exact).
    pub fn summaries(&self) -> Vec<Summary> {
        let start = |function| Summary { stops: self.is_recursive(function), ..Summary::default() };
        self.solve(start, |function, summaries| match self.outline(function) {
            Some(outline) => outline.summary(|callee| self.trusted(summaries, callee)),
            None => Summary::UNKNOWN,
        })
    }

    /// The one of [`summaries`](Self::summaries) that the callers of `function` may rely on.
    pub fn trusted(&self, summaries: &[Summary], function: u32) -> Option<Summary> {
        self.outline(function).filter(|_| self.symbol(function).is_exact())?;
        summaries.get(function as usize).copied()
    }

    /// A shortest chain of calls by which `function`, which starts it, has `effect`, if it does.
    pub fn explain(
        &self,
        summaries: &[Summary],
        function: u32,
        effect: Effect,
    ) -> Option<(Vec<u32>, Cause)> {
        summaries.get(function as usize).filter(|summary| summary.has(effect))?;
        // Each step has the arguments through which an access shows to the callers of `function`, and the
        // step before. A function is visited again only for more such arguments.
        let (mut steps, mut at) = (vec![(function, u64::MAX, None)], 0);
        let mut visited = vec![None; self.members.len()];
        let is_endless = effect == Effect::MayNotReturn;
        let (mut chain, cause) = 'search: loop {
            let &(caller, shown, _) = steps.get(at)?;
            let shows = |summary: Summary| summary.only_through(shown).has(effect);
            let outline = match self.outline(caller) {
                None => break (Vec::new(), Cause::Unknown),
                Some(it) if shows(it.own) => break (Vec::new(), Cause::Instruction),
                Some(it) if is_endless && it.has_cycle => break (Vec::new(), Cause::Cycle),
                _ if is_endless && self.is_recursive(caller) => {
                    break (Vec::new(), Cause::Recursion);
                }
                Some(outline) => outline,
            };
            for call in &outline.calls {
                let summary = self.trusted(summaries, call.callee).filter(|_| call.is_regular);
                if !shows(outline.effects(call, summary)) {
                    continue;
                } else if summary.is_none() {
                    break 'search (vec![call.callee], Cause::Unknown);
                }
                let passed = outline.shown_arguments(call, shown, effect);
                let before = visited[call.callee as usize];
                if before.is_none_or(|before: u64| passed & !before != 0) {
                    visited[call.callee as usize] = Some(before.unwrap_or(0) | passed);
                    steps.push((call.callee, passed, Some(at)));
                }
            }
            at += 1;
        };
        chain.extend(core::iter::successors(Some(at), |&at| steps[at].2).map(|at| steps[at].0));
        chain.reverse();
        Some((chain, cause))
    }
}

impl Cfg for CallGraph {
    type Block = u32;
    type Numbering = Dense<u32>;

    fn entries(&self, out: &mut Sink<u32>) {
        out.extend(self.functions().filter(|&function| self.has_unknown_callers(function)));
    }

    fn successors(&self, function: u32, out: &mut Sink<u32>) {
        out.extend(self.callees(function));
    }

    fn blocks(&self, out: &mut Sink<u32>) {
        out.extend(self.functions());
    }
}

impl Predecessors for CallGraph {
    fn predecessors(&self, function: u32, out: &mut Sink<u32>) {
        out.extend(self.callers(function));
    }
}
