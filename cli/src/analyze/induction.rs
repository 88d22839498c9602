//! `--show induction`.

use meetpoint::BlockMap;
use meetpoint::induction::{self, ExitTest, Obstacle};
use serde::Serialize;

use super::facts::{Block, Edge};
use super::ranges::unsigned;
use crate::input::Listing;

#[derive(Serialize)]
pub struct Loop {
    pub header: Block,
    #[serde(flatten)]
    pub counts: Counts,
    pub variables: Vec<Variable>,
    pub exits: Vec<Exit>,
}

#[derive(Serialize)]
pub struct Counts {
    back_edges: Option<String>,
    most_back_edges: Option<String>,
}

#[derive(Serialize)]
pub struct Variable {
    pub value: String,
    pub start: String,
    pub step: String,
    pub basic: bool,
    pub no_unsigned_wrap: bool,
    pub no_signed_wrap: bool,
}

#[derive(Serialize)]
pub struct Exit {
    #[serde(flatten)]
    pub edge: Edge,
    #[serde(flatten)]
    counts: Counts,
    /// It has either this or an obstacle.
    test: Option<Test>,
    obstacle: Option<&'static str>,
    #[serde(skip)]
    pub in_words: String,
}

#[derive(Serialize)]
struct Test {
    counter: String,
    start: String,
    step: String,
    predicate: String,
    limit: String,
    /// The count, if the first test lets the loop go on.
    formula: String,
}

impl Counts {
    pub fn in_words(&self) -> String {
        let edges =
            |count: &str| format!("{count} back edge{}", if count == "1" { "" } else { "s" });
        match (&self.back_edges, &self.most_back_edges) {
            (Some(count), _) => format!("exactly {}", edges(count)),
            (None, Some(count)) => format!("at most {}", edges(count)),
            (None, None) => "no known count".into(),
        }
    }
}

pub fn gather<'a, L: Listing>(
    listing: &'a L,
    loops: &[induction::Loop<L::Block, L::Value>],
) -> Vec<Loop> {
    let positions: BlockMap<L::View<'a>, Block> =
        listing.block_list().into_iter().zip(0..).collect();
    let name = |value| listing.name_of_value(value);
    let variable = |it: &induction::Variable<L::Value>| Variable {
        value: name(it.value),
        start: it.start.map(name).to_string(),
        step: it.step.map(name).to_string(),
        basic: it.is_basic,
        no_unsigned_wrap: it.no_unsigned_wrap,
        no_signed_wrap: it.no_signed_wrap,
    };
    let exit = |it: &induction::Exit<L::Block, L::Value>| {
        let counts = Counts {
            back_edges: it.back_edges.map(unsigned),
            most_back_edges: it.most_back_edges.map(unsigned),
        };
        let found = it.test.map(|it| test(&it, name));
        let mut in_words = match &found {
            Ok(Test { counter, predicate, limit, formula, .. }) => {
                let is_sure = it.back_edges.is_some() || predicate == "ne";
                let proviso = if is_sure { "" } else { ", or 0 if that fails at once" };
                format!(
                    "goes on while {counter} {predicate} {limit}, which gives {formula}{proviso}"
                )
            }
            &Err(it) => format!("has no formula, since {}", obstacle(it).1),
        };
        // A formula of constants is the count already.
        if it.most_back_edges.is_some() && !(it.back_edges.is_some() && found.is_ok()) {
            in_words += &format!("; {}", counts.in_words());
        }
        Exit {
            edge: Edge { from: positions[it.edge.from], slot: it.edge.slot as u32 },
            counts,
            test: found.ok(),
            obstacle: it.test.err().map(|it| obstacle(it).0),
            in_words,
        }
    };
    let describe = |it: &induction::Loop<L::Block, L::Value>| Loop {
        header: positions[it.header],
        counts: Counts {
            back_edges: it.back_edges.map(unsigned),
            most_back_edges: it.most_back_edges.map(unsigned),
        },
        variables: it.variables.iter().map(variable).collect(),
        exits: it.exits.iter().map(exit).collect(),
    };
    loops.iter().map(describe).collect()
}

fn test<V: Copy + Eq>(test: &ExitTest<V>, name: impl Fn(V) -> String + Copy) -> Test {
    Test {
        counter: name(test.counter),
        start: test.start.map(name).to_string(),
        step: test.step.to_string(),
        predicate: format!("{:?}", test.predicate).to_lowercase(),
        limit: test.limit.map(name).to_string(),
        formula: formula(test, name),
    }
}

/// The count, as [`ExitTest`] defines it.
fn formula<V: Copy + Eq>(test: &ExitTest<V>, name: impl Fn(V) -> String + Copy) -> String {
    let &ExitTest { start, step, predicate, limit, .. } = test;
    if let Some(count) = test.evaluate(|_| None) {
        return unsigned(count);
    }
    let (near, far) = if step.is_negative() { (limit, start) } else { (start, limit) };
    let (is_strict, is_unit) = (!predicate.holds(step, step), step.abs() == step.with(1));
    let added = step.with(i128::from(is_unit) - i128::from(is_strict));
    let far = far.plus(&added.into()).expect("a constant adds no term");
    let distance = match far.minus(&near) {
        Some(distance) => distance.map(name).to_string(),
        None => format!("{} - ({})", far.map(name), near.map(name)),
    };
    if is_unit { distance } else { format!("({distance}) / {} + 1", unsigned(step.abs())) }
}

/// Its name in JSON, and its meaning.
fn obstacle(obstacle: Obstacle) -> (&'static str, &'static str) {
    match obstacle {
        Obstacle::NotAlwaysTested => ("not_always_tested", "an iteration can avoid its test"),
        Obstacle::InInnerLoop => ("in_inner_loop", "it leaves from an inner loop"),
        Obstacle::NoCompare => ("no_compare", "no compare of integers or pointers decides it"),
        Obstacle::NoCounter => ("no_counter", "it compares no counter with a constant step"),
        Obstacle::LimitVaries => ("limit_varies", "its limit changes in the loop"),
        Obstacle::MayWrap => ("may_wrap", "its counter may wrap, or step over the limit"),
        Obstacle::NeverTaken => ("never_taken", "no iteration takes it"),
        _ => ("other", "it is of no form that is understood"),
    }
}
