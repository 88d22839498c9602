//! The queries of the analysis.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::fmt;

use super::facts::{Source, View};
use super::{Facts, Operations, Range};
use crate::code::{Analyses, Code, Point, Snapshot};
use crate::function::{Body, Def};
use crate::meaning::{Predicate, Semantics, Term};
use crate::{Cfg, Edge, Numbering};

/// The ranges and the known bits of the integers of a function.
///
/// Nothing is known in code that is not in SSA form, or that cannot be reached.
///
/// ```
/// use meetpoint::code::{Analyses, Point};
/// use meetpoint::meaning::Predicate;
/// use meetpoint_reference::ssa::{EditableProgram, Joins};
///
/// let text = "b0(v0 v1 v2): v3 = less v0 v1; if v3 b1 b3
///             b1: v4 = less v1 v2; if v4 b2 b3
///             b2: return 1
///             b3: return 0";
/// let code = EditableProgram::new(text.parse()?, Joins::Parameters);
/// let ranges = Analyses::new(&code).ranges();
///
/// let is_less_in = |block| ranges.decides(Predicate::Ult, 0.into(), 2.into(), Point::Start(block));
/// assert_eq!((is_less_in(1), is_less_in(2)), (None, Some(true)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Ranges<B: Numbering, I: Numbering, V: Numbering> {
    pub(crate) code: Snapshot<B, I, V>,
    pub(crate) found: Arc<(Operations, Facts)>,
}

/// The type of [`Ranges`] for the IR `C`.
pub type RangesOf<C> =
    Ranges<<C as Cfg>::Numbering, <C as Code>::InstNumbering, <C as Code>::ValueNumbering>;

/// Something that an answer rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Evidence<B, I, V> {
    /// How this value is computed, or what is promised about it.
    Definition(V),
    /// That every path to the point takes this edge.
    Edge(Edge<B>),
    /// That every path to the point gets past this assumption or conditional trap.
    Check(I),
    /// How a counter moves in the loop with this header.
    Loop(B),
}

impl<C: Semantics + ?Sized> Analyses<'_, C> {
    /// Finds the ranges and the known bits of all integers.
    pub fn ranges(&self) -> RangesOf<C> {
        self.ranges_by(Facts::new)
    }

    /// Those that know only constants.
    pub(crate) fn no_ranges(&self) -> RangesOf<C> {
        self.ranges_by(Facts::none)
    }

    fn ranges_by(&self, find: fn(&Body, &Operations) -> Facts) -> RangesOf<C> {
        let operations = Operations::read(self.code(), &self.code, || self.descriptions().clone());
        let facts = find(self.body(), &operations);
        Ranges { code: self.snapshot(), found: Arc::new((operations, facts)) }
    }
}

impl<B: Numbering, I: Numbering, V: Numbering> Ranges<B, I, V> {
    /// The range of `value` where it is defined, if it is an integer of the function.
    pub fn of(&self, value: V::Id) -> Option<Range> {
        let (body, (operations, facts)) = (self.code.body(), &*self.found);
        let value = self.code.value(value)?;
        let point = match body.definitions().only(value) {
            Some(Def::Result { inst, .. }) => Point::After(inst),
            def => Point::Start(def.map_or(Default::default(), |def| def.block(body))),
        };
        facts.at(body, operations, point).noted(operations.source(value))
    }

    /// The range of `term` at `point`, which its definition dominates, if it is an integer.
    pub fn at(&self, term: Term<V::Id>, point: Point<B::Id, I::Id>) -> Option<Range> {
        self.range_in(&self.view(point)?, term)
    }

    /// Whether the integers `a` and `b` compare so at `point`, if that is the same in every run in which
    /// neither is poison.
    pub fn decides(
        &self,
        predicate: Predicate,
        a: Term<V::Id>,
        b: Term<V::Id>,
        point: Point<B::Id, I::Id>,
    ) -> Option<bool> {
        let view = self.view(point)?;
        let number =
            |term: Term<V::Id>| Some(view.operations.source(self.code.value(term.value()?)?));
        match number(a).zip(number(b)) {
            Some((a, b)) => view.decides(predicate, a, b),
            None => self.range_in(&view, a)?.decides(predicate, &self.range_in(&view, b)?),
        }
    }

    /// What the range of `value` [at](Self::at) `point` rests on. For a compare, that is why it is decided.
    /// Ask again about each definition that is named, to go further back.
    pub fn evidence(
        &self,
        value: V::Id,
        point: Point<B::Id, I::Id>,
    ) -> Vec<Evidence<B::Id, I::Id, V::Id>> {
        let (sources, code) = (RefCell::new(Vec::new()), &self.code);
        if let Some(view) = self.view(point) {
            self.range_in(&View { sources: Some(&sources), ..view }, Term::Value(value));
        }
        let mut all = Vec::new();
        for source in sources.into_inner() {
            let evidence = match source {
                Source::Definition(value) => Evidence::Definition(code.id(value)),
                Source::Edge(edge) => Evidence::Edge(code.id(edge)),
                Source::Check(inst) => Evidence::Check(code.id(inst)),
                Source::Loop(header) => Evidence::Loop(code.id(header)),
            };
            // Only a bounded number of values is asked, so a repeat is never far off.
            if !all.iter().rev().take(64).any(|it| *it == evidence) {
                all.push(evidence);
            }
        }
        all
    }

    #[inline]
    fn view(&self, point: Point<B::Id, I::Id>) -> Option<View<'_>> {
        Some(self.found.1.at(self.code.body(), &self.found.0, self.code.point(point)?))
    }

    #[inline]
    fn range_in(&self, view: &View<'_>, term: Term<V::Id>) -> Option<Range> {
        match term {
            Term::Value(value) => view.range(view.operations.source(self.code.value(value)?)),
            Term::Constant(constant) => {
                Some(constant.as_int().map_or(Range::full(constant.ty().width()?), Range::exactly))
            }
        }
    }
}

impl<B: Numbering, I: Numbering, V: Numbering> fmt::Debug for Ranges<B, I, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ranges").finish_non_exhaustive()
    }
}
