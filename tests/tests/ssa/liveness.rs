use meetpoint::Edge;
use meetpoint::code::{DefUse, LivePath, Liveness, Point};
use meetpoint_reference::ssa::{Opcode, Program, check, definitions};
use meetpoint_reference::strategies;

use crate::inputs::{parse, programs, sorted};

fn both_forms(count: usize) -> impl Iterator<Item = Program> {
    programs(Program::with_registers, 10, count).chain(programs(Program::in_ssa_form, 7, count))
}

#[test]
fn liveness_equals_its_definition() {
    for program in both_forms(200).step_by(5) {
        let liveness = Liveness::new(&program);
        check::liveness(&program, |value, point| liveness.is_live(value, point)).unwrap();
    }
}

#[test]
fn recomputing_leaves_no_trace_of_earlier_code() {
    let first = parse("b0: return 0");
    let (mut liveness, mut def_use) = (Liveness::new(&first), DefUse::new(&first));
    let large = programs(Program::in_ssa_form, 200, 5);
    for program in large.chain(both_forms(60)) {
        liveness.recompute(&program);
        def_use.recompute(&program);
        let (fresh_liveness, fresh) = (Liveness::new(&program), DefUse::new(&program));
        assert_eq!(format!("{liveness:?}{def_use:?}"), format!("{fresh_liveness:?}{fresh:?}"));
        for point in definitions::points(&program) {
            assert!(liveness.live_at(point).eq(fresh_liveness.live_at(point)));
            assert_eq!(def_use.is_available(1, point), fresh.is_available(1, point));
        }
        assert_eq!(def_use.block_of(program.insts().count()), None);
    }
}

#[test]
fn sets_and_deaths_agree_with_single_queries() {
    for program in both_forms(300) {
        let liveness = Liveness::new(&program);
        let values = 0..program.value_count();
        let live =
            |point| values.clone().filter(|&v| liveness.is_live(v, point)).collect::<Vec<_>>();
        for point in definitions::points(&program) {
            assert_eq!(sorted(liveness.live_at(point)), sorted(live(point)), "{program}");
        }
        for (edge, to) in program.graph().edges() {
            let (before, after) = (live(Point::End(edge.from)), live(Point::Start(to)));
            assert_eq!(sorted(liveness.live_out(edge.from)), sorted(&before));
            assert_eq!(sorted(liveness.live_in(to)), sorted(&after));
            let dying = before.iter().filter(|value| !after.contains(value));
            assert_eq!(sorted(liveness.dying_on_edge(edge)), sorted(dying));
        }
        for (id, inst) in program.insts().enumerate() {
            let (before, after) = (live(Point::Before(id)), live(Point::After(id)));
            let ends = |v: &&u32| !after.contains(v) || inst.result == Some(**v);
            assert_eq!(sorted(liveness.last_uses(id)), sorted(before.iter().filter(ends)));
            let dead = inst.result.filter(|result| !after.contains(result));
            assert_eq!(sorted(liveness.dead_results(id)), sorted(dead));
        }
    }
}

/// Sets of more than one word are tries, which small programs never reach.
#[test]
fn large_live_sets_equal_a_search_from_each_read() {
    for (graph, seed) in strategies::any_kind(300).sample(1).take(12).zip(0..) {
        let program = Program::in_ssa_form(&graph, seed);
        let blocks = program.blocks();
        let liveness = Liveness::new(&program);
        let mut expected = vec![Vec::new(); blocks.len()];
        let mut open = Vec::new();
        for (index, block) in blocks.iter().enumerate() {
            let arguments = block.targets.iter().flat_map(|target| &target.arguments);
            open.extend(arguments.filter_map(|atom| Some((index, atom.value()?))));
            for inst in &block.insts {
                let places = inst.sources.iter().copied().chain(std::iter::repeat(index));
                open.extend(places.zip(&inst.inputs).filter_map(|(at, a)| Some((at, a.value()?))));
            }
        }
        while let Some((index, value)) = open.pop() {
            let is_defined = blocks[index].parameters.contains(&value)
                || blocks[index].insts.iter().any(|inst| inst.result == Some(value));
            if !is_defined && !expected[index].contains(&value) {
                expected[index].push(value);
                open.extend(graph.predecessors(index).iter().map(|&from| (from, value)));
            }
        }
        for (block, expected) in expected.iter().enumerate() {
            assert_eq!(sorted(liveness.live_in(block)), sorted(expected));
            let is_live = |value| liveness.is_live(value, Point::Start(block));
            assert_eq!((0..program.value_count()).filter(|&v| is_live(v)).count(), expected.len());
        }
    }
}

#[test]
fn every_live_value_has_a_clear_path_to_a_use() {
    for program in both_forms(150).step_by(2) {
        let liveness = Liveness::new(&program);
        for point in definitions::points(&program) {
            for value in 0..program.value_count() {
                let path = liveness.path_to_use(value, point);
                assert_eq!(path.is_some(), liveness.is_live(value, point));
                let is_sound = path.as_ref().is_none_or(|p| is_witness(&program, value, point, p));
                assert!(is_sound, "v{value} at {point:?}: {path:?} in\n{program}");
            }
        }
    }
}

fn is_witness(
    program: &Program,
    value: u32,
    point: Point<usize, usize>,
    path: &LivePath<usize, usize>,
) -> bool {
    let blocks = program.blocks();
    let (first, start) = match point {
        Point::Start(block) => (block, None),
        Point::Before(inst) => (program.place(inst).0, Some(program.place(inst).1)),
        Point::After(inst) => (program.place(inst).0, Some(program.place(inst).1 + 1)),
        Point::End(block) => (block, Some(blocks[block].insts.len())),
    };
    let (home, index) = program.place(path.read.inst);
    let reader = &blocks[home].insts[index];
    let (last, end, reads) = if reader.opcode == Opcode::Phi {
        let (from, input) = (reader.sources[path.read.operand], reader.inputs[path.read.operand]);
        let reads = input.value() == Some(value) && path.read.incoming == Some(from);
        (from, blocks[from].insts.len(), reads)
    } else {
        let inputs = reader.inputs.iter().filter(|atom| atom.value().is_some());
        let mut operands = inputs.chain(blocks[home].targets.iter().flat_map(|t| &t.arguments));
        (home, index, operands.nth(path.read.operand).and_then(|a| a.value()) == Some(value))
    };
    let is_clear = |(step, &block): (usize, &usize)| {
        let start = start.filter(|_| step == 0);
        let end = if step + 1 == path.blocks.len() { end } else { blocks[block].insts.len() };
        let passed = blocks[block].insts.get(start.unwrap_or(0)..end);
        (start.is_some() || !blocks[block].parameters.contains(&value))
            && passed.is_some_and(|insts| insts.iter().all(|inst| inst.result != Some(value)))
    };
    let is_edge = |pair: &[usize]| blocks[pair[0]].targets.iter().any(|t| t.block == pair[1]);
    reads
        && (path.blocks.first(), path.blocks.last()) == (Some(&first), Some(&last))
        && path.blocks.windows(2).all(is_edge)
        && path.blocks.iter().enumerate().all(is_clear)
}

#[test]
fn the_path_to_a_use_is_a_shortest_one() {
    let program = parse("b0(v0): branch b1 b3 b2\nb1: jump b2\nb2: jump b3\nb3: return v0");
    let path = Liveness::new(&program).path_to_use(0, Point::End(0)).unwrap();
    assert_eq!(path.blocks, [0, 3]);
}

#[test]
fn phis_read_in_their_predecessors_and_invokes_define_in_their_own_block() {
    let program = parse(
        "b0(v0): v1 = invoke b1 b2
         b1: v2 = phi b0:v1 b2:v0; return v2
         b2: jump b1",
    );
    let liveness = Liveness::new(&program);
    let sets = |b| (liveness.live_in(b).collect(), liveness.live_out(b).collect());
    assert_eq!([0, 1, 2].map(sets), [(vec![], vec![0, 1]), (vec![], vec![]), (vec![0], vec![0])]);
}

#[test]
fn nothing_is_live_at_unknown_ids() {
    let liveness = Liveness::new(&parse("b0(v0): return v0"));
    assert_eq!(liveness.live_in(9).chain(liveness.live_at(Point::After(9))).count(), 0);
    assert_eq!(liveness.dying_on_edge(Edge { from: 0, slot: 9 }).count(), 0);
    assert_eq!(liveness.last_uses(9).chain(liveness.dead_results(9)).count(), 0);
    assert!(!liveness.is_live(9, Point::Before(0)) && !liveness.is_live(0, Point::End(9)));
}
