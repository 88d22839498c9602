//! If, switch and loop statements.

use meetpoint::structure::statements::{Options, Sequence, Statement, Statements, Step, Style};
use meetpoint_reference::{Graph, check, strategies};
use meetpoint_tests::tools;

use crate::scale::hard_graphs;
use crate::{all_graphs, graphs};

pub const STYLES: [Style; 2] = [Style::Labelled, Style::Strict];

/// Recursion is safe on these small graphs.
fn flatten<'a>(sequence: Sequence<'a, usize>, out: &mut Vec<Step<'a, usize>>) {
    for statement in sequence {
        let last = match statement {
            Statement::Code(block) => Step::Code(block),
            Statement::Break(depth) => Step::Break(depth),
            Statement::Continue(depth) => Step::Continue(depth),
            Statement::Set { flag, value } => Step::Set { flag, value },
            Statement::Block(body) => {
                out.push(Step::Block);
                flatten(body, out);
                Step::End
            }
            Statement::Loop { body, merge, goes_on } => {
                out.push(Step::Loop { merge, goes_on });
                flatten(body, out);
                Step::End
            }
            Statement::Branch { flag, arms, merge } => {
                out.push(Step::Branch { flag, merge });
                for arm in arms {
                    out.push(Step::Arm(arm.cases));
                    flatten(arm.body, out);
                }
                Step::End
            }
        };
        out.push(last);
    }
}

/// Also checks what `Statements` promises beyond any implementation. Gives the cases of the arms after each block.
fn checked(
    graph: &Graph,
    style: Style,
    options: Options<'_, usize>,
) -> Vec<(usize, Vec<Vec<u32>>)> {
    let (statements, mut flat) = (Statements::new(graph, options), Vec::new());
    check::statements(graph, style, statements.steps()).unwrap();
    flatten(statements.tree(), &mut flat);
    assert!(statements.steps().eq(flat.iter().copied()), "{graph}");
    assert!(statements.flag_count() <= 2);

    let (mut open, mut arms) = (Vec::new(), Vec::<(usize, Vec<Vec<u32>>)>::new());
    for (at, &step) in flat.iter().enumerate() {
        if let Step::Set { flag, .. } | Step::Branch { flag: Some(flag), .. } = step {
            assert!((flag as usize) < statements.flag_count(), "{graph}");
        }
        match step {
            Step::Code(block) => {
                let branches = matches!(flat.get(at + 1), Some(Step::Branch { flag: None, .. }));
                assert_eq!(branches, graph.successors(block).len() > 1, "{graph}");
                arms.extend(branches.then_some((block, Vec::new())));
            }
            Step::Branch { flag: None, .. } => open.push(Some(arms.len() - 1)),
            Step::Block | Step::Loop { .. } | Step::Branch { .. } => open.push(None),
            Step::Arm(cases) => {
                open[open.len() - 1].into_iter().for_each(|it| arms[it].1.push(cases.to_vec()))
            }
            Step::End => _ = open.pop(),
            _ => {}
        }
    }
    for (block, cases) in &arms {
        assert_eq!(cases.concat().len(), graph.successors(*block).len(), "{graph}");
    }
    arms
}

fn walk_with_all_options(graph: &Graph, seed: usize) {
    // Some blocks have no wish, and some one that names no successor.
    let wish = |block| Some((seed + block) % 4).filter(|&slot| slot < 3);
    for style in STYLES {
        checked(graph, style, style.into());
        let (options, is_apart) = (Options::from(style), !seed.is_multiple_of(3));
        let options = if is_apart { options.with_edges_apart() } else { options };
        let has_wishes = seed % 3 != 1;
        let options = if has_wishes { options.with_fall_through(&wish) } else { options };
        for (block, arms) in checked(graph, style, options) {
            assert!(!is_apart || arms.iter().all(|cases| cases.len() == 1), "{graph}");
            let slot = wish(block).filter(|&it| has_wishes && it < graph.successors(block).len());
            assert!(slot.is_none_or(|slot| arms[0].contains(&(slot as u32))), "{graph}");
        }
    }
}

#[test]
fn every_walk_visits_the_blocks_that_it_does_in_the_graph() {
    let larger = strategies::reducible(60).sample(3).take(200);
    let all = graphs().chain(larger).chain(hard_graphs(60));
    all.zip(0..).for_each(|(graph, seed)| walk_with_all_options(&graph, seed));
}

#[test]
#[ignore = "takes a while"]
fn slow_every_walk_is_right_in_all_graphs_of_four_blocks() {
    all_graphs(4).zip(0..).for_each(|(graph, seed)| walk_with_all_options(&graph, seed));
}

#[test]
#[ignore = "needs LLVM's test files"]
fn upstream_every_walk_is_right_in_llvms_tests() {
    let mut count = 0;
    for path in tools::upstream_files("llvm-tests", "ll") {
        let text = String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
        let Ok(module) = meetpoint_llvm::Module::parse(&text) else { continue };
        for function in module.functions().filter_map(|it| it.control_flow().ok()) {
            let (graph, _) = Graph::from_cfg(&function);
            STYLES.into_iter().for_each(|style| _ = checked(&graph, style, style.into()));
            count += 1;
        }
    }
    assert!(count > 1000, "{count}");
}

#[test]
fn the_checker_rejects_planted_bugs() {
    use Step::*;
    const IF: Step<'_, usize> = Branch { flag: None, merge: None };
    const ON_FLAG: Step<'_, usize> = Branch { flag: Some(0), merge: None };
    const LOOP: Step<'_, usize> = Loop { merge: None, goes_on: None };
    let graph: Graph = "0 -> 1 2; 1 -> 0".parse().unwrap();
    let good = [LOOP, Code(0), IF, Arm(&[1]), Break(1), End, Code(1), End, Code(2)];
    let with = |range: std::ops::Range<usize>, steps: &[Step<'static, usize>]| {
        [&good[..range.start], steps, &good[range.end..]].concat()
    };
    let why = |style, steps| check::statements(&graph, style, steps).unwrap_err().to_string();
    for (steps, cause) in [
        (with(3..4, &[Arm(&[0])]), "the edge 0 -> 1 comes to block 2"),
        (with(4..5, &[Continue(1)]), "the edge 0 -> 2 comes to block 0"),
        (with(4..5, &[Continue(0)]), "restarts what is no loop"),
        (with(4..5, &[Break(2)]), "no scope at depth 2"),
        (with(3..4, &[]), "in no arm"),
        (with(5..5, &[Arm(&[1])]), "repeats a case"),
        (with(6..6, &[Arm(&[0])]), "an arm of no branch"),
        (with(7..8, &[]), "never ends"),
        (with(8..8, &[End]), "ends no scope"),
        (with(6..7, &[]), "the reachable ones"),
        (with(9..9, &[Code(2)]), "the reachable ones"),
        (with(6..6, &[ON_FLAG, End]), "tests what is not set"),
        (with(8..8, &[LOOP, End]), "spins for ever"),
        (with(0..1, &[Loop { merge: None, goes_on: Some(1) }]), "is no `while`"),
        // Only the second iteration goes wrong.
        (
            with(
                0..1,
                &[
                    Set { flag: 0, value: 0 },
                    LOOP,
                    ON_FLAG,
                    Arm(&[1]),
                    Break(1),
                    End,
                    Set { flag: 0, value: 1 },
                ],
            ),
            "the edge 1 -> 0 comes to block 2",
        ),
    ] {
        for style in STYLES {
            let found = why(style, steps.clone());
            assert!(found.contains(cause), "{cause}: {found}");
        }
    }
    for (steps, [right, wrong], cause) in [
        (with(0..0, &[Block, End]), STYLES, "it has a block"),
        (with(5..5, &[Arm(&[0]), Break(0)]), STYLES, "the innermost loop"),
        (
            with(0..0, &[Set { flag: 0, value: 0 }]),
            [Style::Strict, Style::Labelled],
            "is reducible",
        ),
        (
            with(0..1, &[Loop { merge: Some(1), goes_on: None }]),
            [Style::Strict, Style::Labelled],
            "merge point is 1",
        ),
    ] {
        check::statements(&graph, right, steps.clone()).unwrap();
        assert!(why(wrong, steps).contains(cause), "{cause}");
    }
}

/// So the checker sees every jump, and the labelled style has none to spare.
#[test]
fn no_jump_can_be_left_out() {
    let mut count = 0;
    for graph in strategies::reducible(14).sample(5).take(150) {
        let statements = Statements::new(&graph, Style::Labelled);
        let jumps = statements.steps().enumerate();
        for (at, _) in jumps.filter(|(_, it)| matches!(it, Step::Break(_) | Step::Continue(_))) {
            let rest = statements.steps().take(at).chain(statements.steps().skip(at + 1));
            assert!(check::statements(&graph, Style::Labelled, rest).is_err(), "{at} in {graph}");
            count += 1;
        }
    }
    assert!(count > 100, "{count}");
}
