//! Finding the induction variables of a loop.

use core::cmp::Ordering;

use super::finder::{Counter, Finder};
use super::{Linear, Variable};
use crate::code::Point;
use crate::function::Join;
use crate::index::{Block, EdgeId, Inst, Packed, Value};
use crate::meaning::{Constant, Flags, Int, Op, Term};
use crate::ranges::{Operation, Range, promises_no_wrap};

/// Through how many operations a step is followed, and an invariant.
const MOST_STEPS: usize = 8;
const MOST_DEPTH: usize = 4;

/// Whether something never wraps: unsigned, and then signed.
type NoWrap = [bool; 2];

/// `start + k * step`. An invariant has the step zero.
#[derive(Clone, Copy)]
struct Sequence {
    start: Linear<Value>,
    step: Linear<Value>,
    no_wrap: NoWrap,
}

impl Finder<'_> {
    /// `blocks` are those in no inner cycle, in reverse postorder.
    pub(super) fn find_variables(&mut self, blocks: &[Block]) {
        let body = self.body;
        if !body.flow.is_entry(self.header) {
            body.joins().of(self.header).for_each(|join| _ = self.find_basic(join));
        }
        self.counters.sort_unstable_by_key(|counter| counter.join);
        let blocks = if self.variables.len() > 0 { blocks } else { &[] };
        for inst in blocks.iter().flat_map(|&block| body.insts(block)) {
            for value in body.results_of(inst) {
                let has_variable =
                    self.operations.of(value).1.iter().any(|&it| self.variable(it).is_some());
                if let Some(found) =
                    has_variable.then(|| self.derive(value, Point::Before(inst))).flatten()
                {
                    self.add(value, found, false);
                }
            }
        }
    }

    fn add(&mut self, value: Value, Sequence { start, step, no_wrap }: Sequence, is_basic: bool) {
        let [no_unsigned_wrap, no_signed_wrap] = no_wrap;
        let variable = Variable { value, start, step, is_basic, no_unsigned_wrap, no_signed_wrap };
        self.ids[value] = Packed::some(self.variables.push(variable));
    }

    fn find_basic(&mut self, id: Join) -> Option<()> {
        let (body, flow, join) = (self.body, &self.body.flow, self.body.joins().value(id));
        let input =
            |edge: EdgeId| self.operations.input(body, body.joins().inputs(id, edge).next()?);
        let (mut start, mut step, mut next, mut no_wrap) = (None, None, None, [true; 2]);
        let is_same = |a: Value, b: Value| {
            a == b || self.operations.int(a).is_some_and(|it| Some(it) == self.operations.int(b))
        };
        for &edge in flow
            .incoming(self.header)
            .iter()
            .filter(|&&it| flow.order().is_reachable(flow.source(it)))
        {
            let (input, from) = (input(edge)?, flow.source(edge));
            if !self.contains(from) {
                if !is_same(*start.get_or_insert(input), input) {
                    return None;
                }
                continue;
            }
            let (own, promised) = self.step_to(input, join)?;
            if *step.get_or_insert(own) != own {
                return None;
            }
            next = Some(
                next.map_or(Some(input), |next: Option<Value>| next.filter(|&it| it == input)),
            );
            for (index, is_signed) in [false, true].into_iter().enumerate() {
                let fits = || {
                    Some(can_step(
                        &self.at(Point::End(from)).range(join)?,
                        own.constant()?,
                        is_signed,
                    ))
                };
                no_wrap[index] &= promised[index] || fits() == Some(true);
            }
        }
        let (first, step) = start.zip(step)?;
        let start = self.invariant(first, step.offset().width(), MOST_DEPTH)?;
        self.add(join, Sequence { start, step, no_wrap }, true);
        let (step, next) = (step.constant().filter(|it| !it.is_zero())?, next?);
        self.counters.push(Counter {
            join,
            start: first,
            next,
            step,
            no_wrap,
            most_steps: None,
            invariants: Default::default(),
        });
        Some(())
    }

    /// What is added on the way from `join` to `next`, and whether that is promised not to wrap.
    fn step_to(&self, mut next: Value, join: Value) -> Option<(Linear<Value>, NoWrap)> {
        let (mut total, mut no_wrap) = (None::<Linear<Value>>, [true; 2]);
        let own_width = Some(self.operations.width(join)).filter(|&it| it > 0);
        for _ in 0..MOST_STEPS {
            if next == join {
                return Some((total?, no_wrap));
            }
            let (own, operands) = self.operations.of(next);
            let invariant = |value| self.invariant(value, own_width?, MOST_DEPTH);
            let (base, step) = match (own.op, operands) {
                // As long as nothing is narrower than the join, its low bits are all that counts.
                (Op::Trunc | Op::ZExt | Op::SExt, &[base])
                    if self.operations.width(base) >= own_width? =>
                {
                    (next, no_wrap) = (base, [false; 2]);
                    continue;
                }
                (Op::Add, &[a, b]) => {
                    invariant(b).map(|it| (a, it)).or_else(|| Some((b, invariant(a)?)))?
                }
                (Op::Sub, &[a, b]) => (a, invariant(b)?.times(Int::new(own_width?, -1))),
                (Op::Offset, &[base, ..]) => (
                    base,
                    self.offset(operands, &|it, width| self.invariant(it, width, MOST_DEPTH))?,
                ),
                _ => return None,
            };
            // Two steps that do not wrap can add up to one that is read with the wrong sign.
            let is_first = total.is_none();
            let promised = promises(own, &step);
            no_wrap = [0, 1].map(|index| no_wrap[index] && promised[index] && is_first);
            (next, total) = (base, Some(total.map_or(Some(step), |total| total.plus(&step))?));
        }
        None
    }

    /// What an [`Op::Offset`] adds to its base, given each index at a width.
    fn offset(
        &self,
        operands: &[Value],
        index: &dyn Fn(Value, u16) -> Option<Linear<Value>>,
    ) -> Option<Linear<Value>> {
        let constant = self.operations.int(operands[1])?;
        operands[2..].chunks(2).try_fold(Linear::from(constant), |sum, pair| {
            sum.plus(&index(pair[0], constant.width())?.times(self.operations.int(pair[1])?))
        })
    }

    /// `value`, cut or sign-extended to `width`, if it does not change in the loop.
    pub(super) fn invariant_at(&self, value: Value, width: u16) -> Option<Linear<Value>> {
        self.invariant(value, width, MOST_DEPTH)
    }

    fn invariant(&self, value: Value, width: u16, depth: usize) -> Option<Linear<Value>> {
        match self.operations.constant(value) {
            Some(Constant::Int(number)) => return Some(number.sign_extend(width).into()),
            Some(&Constant::Pointer(mut pointer)) => {
                let offset = Int::new(width, core::mem::take(&mut pointer.offset).into());
                (pointer.spelling, pointer.may_be_poison) = (0, false);
                return Linear::term(Term::Constant(Constant::Pointer(pointer)), width)
                    .plus(&offset.into());
            }
            Some(Constant::Null(_)) | None => {}
            Some(_) => return None,
        }
        let (own, operands) = self.operations.of(value);
        let of = |value| self.invariant(value, width, depth - 1);
        let number = |index: usize| self.operations.int(operands[index]);
        let expanded = || match own.op {
            _ if depth == 0 || (1..width).contains(&own.width) => None,
            Op::Add => of(operands[0])?.plus(&of(operands[1])?),
            Op::Sub => of(operands[0])?.minus(&of(operands[1])?),
            Op::Mul | Op::Shl => {
                Some(of(operands[0])?.times(factor(own, number(1)?)?.zero_extend(width)))
            }
            Op::SExt | Op::Trunc => of(operands[0]),
            Op::Offset if number(1)?.width() == width => of(operands[0])?
                .plus(&self.offset(operands, &|it, width| self.invariant(it, width, depth - 1))?),
            _ => None,
        };
        let known = self
            .is_outside(value)
            .then(|| self.at(Point::Start(self.header)).number(value))
            .flatten();
        let term =
            self.operations.constant(value).map_or(Term::Value(value), |it| Term::Constant(*it));
        (known.map(|number| number.sign_extend(width).into()))
            .or_else(expanded)
            .or_else(|| self.is_invariant(value, depth.min(2)).then(|| Linear::term(term, width)))
    }

    fn is_invariant(&self, value: Value, depth: usize) -> bool {
        let (own, operands) = self.operations.of(value);
        let is_sound =
            |it| self.operations.constant(it).is_none_or(|it| !matches!(it, Constant::Undef(_)));
        self.is_outside(value)
            || depth > 0
                && !matches!(own.op, Op::Opaque | Op::Freeze)
                && operands.iter().all(|&it| is_sound(it) && self.is_invariant(it, depth - 1))
    }

    /// `value` at `width`, if it is a variable or an invariant.
    fn sequence(&self, value: Value, width: u16) -> Option<Sequence> {
        let Some(variable) = self.variable(value) else {
            let (start, step) = (self.invariant_at(value, width)?, Int::new(width, 0).into());
            return Some(Sequence { start, step, no_wrap: [true; 2] });
        };
        let (Variable { start, step, .. }, one) = (*variable, Int::new(width, 1));
        match start.offset().width().cmp(&width) {
            Ordering::Less => self.extended(variable, width, true),
            Ordering::Equal => Some(Sequence {
                start,
                step,
                no_wrap: [false, true].map(|it| variable.never_wraps(it)),
            }),
            Ordering::Greater => Some(Sequence {
                start: start.times(one),
                step: step.times(one),
                no_wrap: [false; 2],
            }),
        }
    }

    fn extended(
        &self,
        variable: &Variable<Value>,
        width: u16,
        is_signed: bool,
    ) -> Option<Sequence> {
        let at_header = self.at(Point::Start(self.header));
        let wide = |sum: &Linear<Value>, is_signed| match (sum.constant(), sum.terms().next()) {
            (Some(number), _) => Some(
                if is_signed { number.sign_extend(width) } else { number.zero_extend(width) }
                    .into(),
            ),
            (None, Some((Term::Value(only), _)))
                if *sum == Linear::term(Term::Value(only), sum.offset().width()) =>
            {
                let range =
                    at_header.noted(only).filter(|it| it.width() <= sum.offset().width())?;
                (is_signed || range.is_non_negative())
                    .then(|| Linear::term(Term::Value(only), width))
            }
            _ => None,
        };
        let (start, step) = (wide(&variable.start, is_signed)?, wide(&variable.step, true)?);
        let is_exact = variable.never_wraps(is_signed)
            && self.has_exact_start(variable.value, is_signed, MOST_DEPTH);
        is_exact.then_some(Sequence { start, step, no_wrap: [!is_signed, true] })
    }

    /// Whether the start of `value` has not wrapped. That of `i - 5` has if `i` starts at 0, even if it is
    /// only computed from `i = 5` on.
    fn has_exact_start(&self, value: Value, is_signed: bool, depth: usize) -> bool {
        let (own, operands) = self.operations.of(value);
        let start = |it| match self.variable(it) {
            Some(variable) => Some(self.range_of(&variable.start)),
            None => Some(self.range_of(&self.invariant_at(it, own.width)?)),
        };
        let fits = |op| start(operands[0])?.wraps(op, &start(operands[1])?, is_signed);
        let is_own_exact = || match own.op {
            Op::Or => fits(Op::Add) == Some(false),
            op @ (Op::Add | Op::Sub | Op::Mul | Op::Shl) => fits(op) == Some(false),
            op => op == Op::Copy,
        };
        self.variable(value).is_none_or(|it| it.is_basic)
            || matches!(own.op, Op::ZExt | Op::SExt)
            || depth > 0
                && is_own_exact()
                && operands.iter().all(|&it| self.has_exact_start(it, is_signed, depth - 1))
    }

    /// The sequence of `value`, one of whose operands is a variable.
    fn derive(&self, value: Value, point: Point<Block, Inst>) -> Option<Sequence> {
        let (own, operands) = self.operations.of(value);
        let width = if own.op == Op::Offset {
            self.operations.int(operands[1])?.width()
        } else {
            own.width
        };
        let of = |index: usize| self.sequence(operands[index], Some(width).filter(|&it| it > 0)?);
        let keeps = |op, is_signed| {
            let ranges =
                || self.at(point).range(operands[0]).zip(self.at(point).range(operands[1]));
            promises_no_wrap(own.flags, is_signed)
                || ranges().is_some_and(|(a, b)| a.wraps(op, &b, is_signed) == Some(false))
        };
        let is_disjoint = own.op == Op::Or && own.flags.contains(Flags::DISJOINT);
        let (a, start, step) = match own.op {
            Op::Copy | Op::Trunc => return of(0),
            Op::ZExt | Op::SExt => {
                let variable = self.variable(operands[0])?;
                let has_no_sign = || {
                    self.at(Point::Start(self.header))
                        .noted(operands[0])
                        .is_some_and(|it| it.is_non_negative())
                        && variable.is_basic
                };
                let other =
                    || self.extended(variable, width, own.op == Op::ZExt).filter(|_| has_no_sign());
                return self.extended(variable, width, own.op == Op::SExt).or_else(other);
            }
            Op::Add | Op::Sub | Op::Or if own.op != Op::Or || is_disjoint => {
                let (a, b) = (of(0)?, of(1)?);
                let sum = if own.op == Op::Sub { Linear::minus } else { Linear::plus };
                let (start, step) = (sum(&a.start, &b.start)?, sum(&a.step, &b.step)?);
                // The sum of two steps may be too large to be read rightly.
                let is_still = |it: &Sequence| it.step.constant().is_some_and(Int::is_zero);
                let is_plain = is_still(&b)
                    || is_still(&a)
                        && (own.op != Op::Sub
                            || step.constant().is_some_and(|it| !it.abs().is_negative()));
                (
                    Sequence {
                        no_wrap: [0, 1].map(|it| is_plain && a.no_wrap[it] && b.no_wrap[it]),
                        ..a
                    },
                    start,
                    step,
                )
            }
            Op::Mul | Op::Shl => {
                let (a, b) = (of(0)?, of(1)?);
                let (a, b) = if own.op == Op::Mul && self.variable(operands[0]).is_none() {
                    (b, a)
                } else {
                    (a, b)
                };
                b.step.constant().filter(|step| step.is_zero())?;
                let amount = if own.op == Op::Shl {
                    self.operations.int(operands[1])
                } else {
                    b.start.constant()
                };
                let Some(factor) = amount.and_then(|it| factor(own, it)) else {
                    let [start, step] = [a.start, a.step].map(|it| {
                        Some(b.start.times(it.constant().filter(|_| own.op == Op::Mul)?))
                    });
                    return Some(Sequence { start: start?, step: step?, no_wrap: [false; 2] });
                };
                let fits = |step| {
                    Range::exactly(step).wraps(Op::Mul, &Range::exactly(factor), true)
                        == Some(false)
                };
                let is_plain = !factor.is_negative() && a.step.constant().is_some_and(fits);
                (
                    Sequence { no_wrap: a.no_wrap.map(|it| it && is_plain), ..a },
                    a.start.times(factor),
                    a.step.times(factor),
                )
            }
            Op::Offset => {
                let base = of(0).filter(|it| it.start.offset().width() == width)?;
                let start =
                    self.offset(operands, &|it, width| Some(self.sequence(it, width)?.start))?;
                let step =
                    self.offset(operands, &|it, width| Some(self.sequence(it, width)?.step))?;
                let step = step.minus(&self.operations.int(operands[1])?.into())?;
                let is_plain =
                    step.constant().is_some_and(Int::is_zero) && promises(own, &start)[0];
                let no_wrap = [base.no_wrap[0] && is_plain, false];
                return Some(Sequence {
                    start: base.start.plus(&start)?,
                    step: base.step.plus(&step)?,
                    no_wrap,
                });
            }
            _ => return None,
        };
        let no_wrap = [false, true]
            .map(|it| a.no_wrap[usize::from(it)] && (is_disjoint || keeps(own.op, it)));
        Some(Sequence { start, step, no_wrap })
    }
}

/// What a `Mul` or a `Shl` with this second operand multiplies by.
fn factor(own: Operation, number: Int) -> Option<Int> {
    let amount = || number.to_u64().filter(|&by| by < own.width.into());
    if own.op == Op::Mul {
        Some(number)
    } else {
        Some(Int::new(own.width, 1).shift_left(amount()? as u32))
    }
}

/// Whether the flags of an operation that adds `step` promise that it does not wrap.
fn promises(own: Operation, step: &Linear<Value>) -> NoWrap {
    let [unsigned, signed] = [false, true].map(|it| promises_no_wrap(own.flags, it));
    let (goes_down, is_least) =
        (step.constant().map(Int::is_negative), step.constant().map(|it| it.abs().is_negative()));
    match own.op {
        Op::Offset => [
            signed || own.flags.contains(Flags::IN_BOUNDS) || unsigned && goes_down == Some(false),
            false,
        ],
        Op::Sub => [unsigned && goes_down == Some(true), signed && is_least == Some(false)],
        _ => [unsigned && goes_down == Some(false), signed],
    }
}

/// Whether adding the signed `step` to any number in `range` does not wrap.
pub(super) fn can_step(range: &Range, step: Int, is_signed: bool) -> bool {
    let (op, step) =
        if step.is_negative() && !is_signed { (Op::Sub, -step) } else { (Op::Add, step) };
    range.wraps(op, &Range::exactly(step), is_signed) == Some(false)
}
