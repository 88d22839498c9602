//! Induction variables and counts, against the iterations of a run.

use meetpoint::Edge;
use meetpoint::edit::{Block, Editor, Value};
use meetpoint::induction::{Linear, LoopOf, Obstacle, Variable};
use meetpoint::meaning::{Int, Term};

use super::Informative;
use super::arithmetic::Number;
use super::machine::{Moment, Values};

struct Watched<'a> {
    found: &'a LoopOf<Editor>,
    /// By the index of a block.
    contains: Vec<bool>,
    /// How many back edges have been taken, while the run is in it.
    iteration: Option<i64>,
    /// How far each derived variable had wrapped when it was first seen, unsigned and signed.
    laps: Vec<(Value, [i64; 2])>,
    is_reached: bool,
}

pub(super) struct Counts<'a> {
    editor: &'a Editor,
    loops: Vec<Watched<'a>>,
    /// By the index of a value: the index of its loop, and what is said of it.
    variables: Vec<Option<(usize, &'a Variable<Value>)>>,
}

fn whole(count: Int) -> i64 {
    count.low_bits() as i64
}

fn evaluate(sum: &Linear<Value>, values: &Values) -> Option<Number> {
    let add = |total: i64, (term, factor): (Term<Value>, Int)| {
        Some(total + values[term.value()?.index()]?.read(true) * whole(factor))
    };
    Some(Number::new(sum.offset().width(), sum.terms().try_fold(whole(sum.offset()), add)?))
}

impl<'a> Counts<'a> {
    pub(super) fn new(editor: &'a Editor, loops: &'a [LoopOf<Editor>]) -> Self {
        let (cycles, mut variables) = (editor.cycles(), vec![None; editor.value_count()]);
        let watch = |(index, found): (usize, &'a LoopOf<Editor>)| {
            let mut contains =
                vec![false; editor.layout().map(|it| it.index() + 1).max().unwrap_or(0)];
            let blocks =
                cycles.innermost(found.header).into_iter().flat_map(|it| cycles.blocks(it));
            blocks.for_each(|it| contains[it.index()] = true);
            found.variables.iter().for_each(|it| variables[it.value.index()] = Some((index, it)));
            Watched { found, contains, iteration: None, laps: Vec::new(), is_reached: false }
        };
        Self { editor, loops: loops.iter().enumerate().map(watch).collect(), variables }
    }

    pub(super) fn check(&mut self, moment: Moment, values: &Values) -> Result<(), String> {
        let mut defined = match &moment {
            Moment::Entry => {
                self.loops.iter_mut().for_each(|it| it.iteration = None);
                return Ok(());
            }
            &Moment::Edge(edge, target) => {
                return self.loops.iter_mut().try_for_each(|it| it.take(edge, target, values));
            }
            Moment::Start(block) => self.editor.joins(*block).iter(),
            Moment::After(_, result) => result.as_slice().iter(),
        };
        defined.find_map(|&value| self.fault_of(value, values)).map_or(Ok(()), Err)
    }

    fn fault_of(&mut self, value: Value, values: &Values) -> Option<String> {
        let (index, variable) = self.variables[value.index()]?;
        let (k, number) = (self.loops[index].iteration?, values[value.index()]?);
        let (start, step) = (evaluate(&variable.start, values)?, evaluate(&variable.step, values)?);
        let exact = |is_signed| start.read(is_signed) + k * step.read(true);
        let laps = [false, true].map(|it| exact(it) - number.read(it));
        // A derived one may have wrapped before it is first seen.
        let first = &mut self.loops[index].laps;
        if !variable.is_basic && !first.iter().any(|it| it.0 == value) {
            first.push((value, laps));
        }
        let first = first.iter().find(|it| it.0 == value).map_or([0; 2], |it| it.1);
        let wraps = |&it: &bool| {
            variable.never_wraps(it) && laps[usize::from(it)] != first[usize::from(it)]
        };
        let fault = match [false, true].into_iter().find(wraps) {
            _ if Number::new(number.width, exact(false)) != number => "is off its sequence",
            Some(true) => "has wrapped as a signed number",
            Some(false) => "has wrapped as an unsigned number",
            None => return None,
        };
        let [start, step] = [variable.start, variable.step].map(|it| it.map(Value::index));
        Some(format!(
            "{value:?}, from {start} by {step}, {fault}: {} in iteration {k}",
            number.bits
        ))
    }

    pub(super) fn tally(&self, all: &mut Informative) {
        for Watched { found, .. } in self.loops.iter().filter(|it| it.is_reached) {
            all.variables += found.variables.len();
            all.no_wraps += found
                .variables
                .iter()
                .filter(|it| it.no_signed_wrap || it.no_unsigned_wrap)
                .count();
            all.counts += usize::from(found.back_edges.is_some());
            all.bounds +=
                usize::from(found.back_edges.is_none() && found.most_back_edges.is_some());
            all.formulas += found.exits.iter().filter(|it| it.test.is_ok()).count();
        }
    }
}

impl Watched<'_> {
    fn take(&mut self, edge: Edge<Block>, target: Block, values: &Values) -> Result<(), String> {
        let (found, stays) = (self.found, self.contains[target.index()]);
        let Some(k) = self.iteration else {
            (self.iteration, self.is_reached) = (stays.then_some(0), self.is_reached || stays);
            self.laps.clear();
            return Ok(());
        };
        let next = k + i64::from(target == found.header);
        self.iteration = stays.then_some(next);
        let fail =
            |fault| Err(format!("on {edge:?} in iteration {k} of {:?}, {fault}", found.header));
        if found.most_back_edges.is_some_and(|most| next > whole(most)) {
            return fail("the bound of the loop is passed");
        } else if found.back_edges.is_some_and(|count| !stays && whole(count) != k) {
            return fail("the count of the loop is wrong");
        }
        let number = |term: Term<Value>| {
            values[term.value()?.index()].map(|it| Int::new(it.width, it.bits.into()))
        };
        let (mut is_listed, mut is_due) = (false, false);
        for exit in found.exits.iter().filter(|it| it.edge.from == edge.from) {
            let formula = exit.test.as_ref().ok().and_then(|it| it.evaluate(number));
            let counts = [exit.back_edges, formula].into_iter().flatten().map(whole);
            let mut limits = counts.clone().chain(exit.most_back_edges.map(whole));
            if limits.any(|limit| limit < k + i64::from(stays)) {
                return fail("an exit is overdue");
            } else if exit.edge == edge {
                is_listed = true;
                is_due |=
                    exit.test != Err(Obstacle::NeverTaken) && counts.clone().all(|it| it == k);
            }
        }
        let may_be_unlisted = || found.exits.iter().any(|it| it.test == Err(Obstacle::InInnerLoop));
        if stays || is_due || !is_listed && may_be_unlisted() {
            Ok(())
        } else {
            fail("no exit is due")
        }
    }
}
