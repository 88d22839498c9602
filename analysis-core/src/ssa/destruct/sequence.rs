//! Puts the parallel copies that coalescing left in sequence.

use alloc::vec;
use alloc::vec::Vec;

use super::routes::{Route, Routes};
use super::{Copies, CopyPlace, CopySource, CopyStep, Location};
use crate::Edge;
use crate::code::body::{Body, Site};
use crate::numbering::NONE;

/// The plan, in numbers.
pub(super) struct Schedule {
    /// By value.
    pub(super) names: Vec<u32>,
    pub(super) temporaries: Vec<u32>,
    pub(super) copies: Vec<Copies<u32, u32, u32>>,
}

/// `classes` gives each name the lowest of its class, which is a value if the class has any.
pub(super) fn schedule(body: &Body, routes: &Routes, classes: &[u32]) -> Schedule {
    let edges = &body.edges;
    let mut out = Sequencer::new(body, routes, classes);
    let mut in_source = Vec::new();
    for block in edges.blocks() {
        if let &[edge] = edges.incoming(block)
            && routes.routes[edge as usize] == Some(Route::Target)
        {
            out.add_edge(edge);
            out.flush();
        }
        for join in routes.joins.range(block) {
            out.add(routes.result(join), routes.carrier(join), None);
        }
        out.place(CopyPlace::Start(block));

        in_source.clear();
        in_source.extend(edges.outgoing(block).filter_map(|e| match routes.routes[e as usize] {
            Some(Route::Source { before }) => Some((before, e)),
            _ => None,
        }));
        in_source.sort_unstable();
        for group in in_source.chunk_by(|a, b| a.0 == b.0) {
            group.iter().for_each(|&(_, edge)| out.add_edge(edge));
            let (before, end) = (group[0].0, body.insts(block).end);
            out.place(if before < end { CopyPlace::Before(before) } else { CopyPlace::End(block) });
        }

        for (slot, edge) in edges.outgoing(block).enumerate() {
            if routes.routes[edge as usize] == Some(Route::Split) {
                out.add_edge(edge);
                out.place(CopyPlace::Edge(Edge { from: block, slot }));
            }
        }
    }
    out.schedule
}

struct Sequencer<'a> {
    routes: &'a Routes,
    classes: &'a [u32],
    /// By class: the class that it is still to be copied from, or `NONE`.
    sources: Vec<u32>,
    /// By class: the input that says which part of its source to copy, if not all.
    parts: Vec<Option<Site>>,
    /// By class: how many copies are still to read it.
    readers: Vec<u32>,
    /// By join: the temporary of the class that its carrier is the lowest of, once it has one.
    temporaries: Vec<Option<u32>>,
    destinations: Vec<u32>,
    literals: Vec<(u32, Site)>,
    steps: Vec<CopyStep<u32, u32>>,
    schedule: Schedule,
}

impl<'a> Sequencer<'a> {
    fn new(body: &Body, routes: &'a Routes, classes: &'a [u32]) -> Self {
        let names = classes[..body.value_count()].to_vec();
        Self {
            routes,
            classes,
            sources: vec![NONE; classes.len()],
            parts: vec![None; classes.len()],
            readers: vec![0; classes.len()],
            temporaries: vec![None; routes.joins.items.len()],
            destinations: Vec::new(),
            literals: Vec::new(),
            steps: Vec::new(),
            schedule: Schedule { names, temporaries: Vec::new(), copies: Vec::new() },
        }
    }

    fn add_edge(&mut self, edge: u32) {
        for transfer in &self.routes.transfers[edge] {
            let carrier = self.routes.carrier(transfer.join);
            match transfer.value {
                NONE => self.literals.push((self.classes[carrier as usize], transfer.site)),
                value => self.add(carrier, value, transfer.is_part.then_some(transfer.site)),
            }
        }
    }

    /// Adds a copy between names to the parallel copy at hand.
    fn add(&mut self, to: u32, from: u32, part: Option<Site>) {
        let (to, from) = (self.classes[to as usize], self.classes[from as usize]);
        // Two copies to one class have the same source, or never run; else they would interfere.
        if (to != from || part.is_some()) && self.sources[to as usize] == NONE {
            self.sources[to as usize] = from;
            self.parts[to as usize] = part;
            self.readers[from as usize] += 1;
            self.destinations.push(to);
        }
    }

    /// Ends the parallel copy at hand, and the copies for `place`.
    fn place(&mut self, place: CopyPlace<u32, u32>) {
        self.flush();
        if !self.steps.is_empty() {
            self.schedule.copies.push(Copies { place, steps: core::mem::take(&mut self.steps) });
        }
    }

    /// Ends the parallel copy at hand.
    fn flush(&mut self) {
        for index in 0..self.destinations.len() {
            self.unwind(self.destinations[index], None);
        }
        // What is left is cycles. Saving one member of each turns it into a chain.
        for index in 0..self.destinations.len() {
            let class = self.destinations[index];
            if self.sources[class as usize] != NONE {
                let (to, from) = (self.new_temporary(class), self.location(class));
                let to = Location::Temporary(to as usize);
                self.steps.push(CopyStep { to, from: CopySource::Location(from) });
                self.readers[class as usize] = 0;
                self.unwind(class, Some((class, to)));
            }
        }
        self.destinations.clear();
        // Literals read no variable, so they go last, when no old contents are needed.
        for index in 0..self.literals.len() {
            let (class, Site { inst, operand }) = self.literals[index];
            let to = self.location(class);
            self.steps.push(CopyStep {
                to,
                from: CopySource::Literal { inst, operand: operand as usize },
            });
        }
        self.literals.clear();
    }

    /// Writes `to` if nothing is still to read it, then likewise its source, and so on. `saved` is a
    /// class whose old contents lie elsewhere.
    fn unwind(&mut self, mut to: u32, saved: Option<(u32, Location<u32>)>) {
        while self.readers[to as usize] == 0 && self.sources[to as usize] != NONE {
            let from = core::mem::replace(&mut self.sources[to as usize], NONE);
            let source = match saved {
                Some((class, temporary)) if class == from => temporary,
                _ => {
                    self.readers[from as usize] -= 1;
                    self.location(from)
                }
            };
            let source = self.parts[to as usize].map_or(CopySource::Location(source), |site| {
                CopySource::Part { of: source, inst: site.inst, operand: site.operand as usize }
            });
            let destination = self.location(to);
            self.steps.push(CopyStep { to: destination, from: source });
            to = from;
        }
    }

    fn location(&mut self, class: u32) -> Location<u32> {
        let Some(join) = (class as usize).checked_sub(self.schedule.names.len()) else {
            return Location::Value(class);
        };
        let index = self.temporaries[join].unwrap_or_else(|| self.new_temporary(class));
        self.temporaries[join] = Some(index);
        Location::Temporary(index as usize)
    }

    fn new_temporary(&mut self, like: u32) -> u32 {
        self.schedule.temporaries.push(self.routes.like(like));
        self.schedule.temporaries.len() as u32 - 1
    }
}
