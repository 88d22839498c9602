use meetpoint::code::verify;
use meetpoint::ssa::{Access, Method, Reaching, StandIn, Variables, construct};
use meetpoint::{Cfg, Dense, Sink};
use meetpoint_reference::ssa::{Atom, Inst, Joins, Opcode, Program, check, definitions};

use crate::inputs::{all_graphs, parse, programs};

const VERBATIM: [Method; 3] = [Method::Minimal, Method::SemiPruned, Method::Pruned];
const SIMPLIFYING: [Method; 2] = [Method::Cytron, Method::Braun];

#[test]
fn every_method_preserves_behaviour() {
    let forms = [Joins::Phis, Joins::Parameters].into_iter().cycle();
    for (before, joins) in programs(Program::with_slots, 14, 1000).zip(forms) {
        for method in VERBATIM.into_iter().chain(SIMPLIFYING) {
            let after = before.promoted(&construct(&before, method), joins);
            assert_eq!(verify(&after), [], "{method:?}: {before:?}{after:?}");
            check::same_behavior(&before, &after).unwrap();
        }
    }
}

#[test]
fn both_methods_leave_the_same_phis_and_none_that_is_redundant() {
    for before in programs(Program::with_slots, 20, 2000) {
        let [cytron, braun] =
            SIMPLIFYING.map(|m| before.promoted(&construct(&before, m), Joins::Phis));
        assert_eq!(cytron, braun, "{before}");
        assert_eq!(definitions::redundant_joins(&cytron), [], "{before:?}{cytron:?}");
        let again = construct(&cytron, Method::Cytron);
        assert_eq!(cytron.promoted(&again, Joins::Phis), cytron, "a round is missing: {before}");
    }
}

fn check_placement(program: &Program) {
    for method in VERBATIM {
        let plan = construct(program, method);
        for slot in 0..program.slot_count() {
            let phis = plan.phis().iter().filter(|phi| phi.variable == Atom::Slot(slot));
            check::phi_placement(program, slot, method, phis.map(|phi| phi.block)).unwrap();
        }
    }
}

#[test]
fn phis_stand_where_the_definitions_say_on_random_programs() {
    let takes_address = |inst: &Inst| {
        let operands = inst.inputs.iter().skip(usize::from(inst.opcode != Opcode::Print));
        operands.into_iter().any(|atom| matches!(atom, Atom::Slot(_)))
    };
    let direct = |inst: &Inst| inst.opcode != Opcode::Load || inst.inputs[0].value().is_none();
    let programs = programs(Program::with_slots, 16, 1500);
    programs
        .filter(|program| program.insts().all(|inst| direct(inst) && !takes_address(inst)))
        .for_each(|program| check_placement(&program));
}

#[test]
fn phis_stand_where_the_definitions_say_for_every_use_of_one_slot_in_three_blocks() {
    for graph in all_graphs(3).filter(|graph| graph.successors(0).iter().any(|&to| to != 0)) {
        let outline = Program::with_slots(&graph, 0);
        for pattern in 0..27 {
            check_placement(&outline.edited(|blocks| {
                for (block, index) in blocks.iter_mut().zip(0..) {
                    let load = Inst::new(Some(index), Opcode::Load, [Atom::Slot(0)]);
                    let store = Inst::new(None, Opcode::Store, [Atom::Slot(0), Atom::Constant(1)]);
                    let code = [load, store].into_iter().skip(pattern / 3usize.pow(index) % 3);
                    block.insts.splice(..block.insts.len() - 1, code);
                }
            }));
        }
    }
}

fn assert_promotes<F>(function: &F, before: &Program, after: &str)
where
    F: Variables<Block = usize, Value = Atom, ValueNumbering = Dense<Atom>>,
{
    for method in SIMPLIFYING {
        assert_eq!(before.promoted(&construct(function, method), Joins::Phis), parse(after));
    }
}

#[test]
fn a_slot_is_promoted_once_the_slots_that_hold_its_address_are() {
    let before = parse(
        "b0: store s1 s0; store s2 s1; v0 = load s2; v1 = load v0; store v1 5; jump b1
         b1: v2 = load s0; return v2",
    );
    assert_promotes(&before, &before, "b0: jump b1\nb1: return 5");
}

#[test]
fn a_slot_whose_address_escapes_or_meets_another_stays() {
    let before = parse(
        "b0: store s0 1; store s3 s0; v0 = load s3; print v0; store s4 s1; branch b1 b2
         b1: store s4 s2; jump b2
         b2: v1 = load s4; v2 = load v1; return v2",
    );
    let after = "b0: store s0 1; print s0; branch b1 b2
                 b1: jump b2
                 b2: v3 = phi b0:s1 b1:s2; v2 = load v3; return v2";
    assert_promotes(&before, &before, after);
}

#[test]
fn a_long_chain_of_pointers_is_promoted_only_so_far() {
    let stores: Vec<_> = (0..100).map(|slot| format!("store s{} s{slot}", slot + 1)).collect();
    let before = parse(&format!("b0: {}; return", stores.join("; ")));
    assert_eq!(construct(&before, Method::Cytron).promoted().len(), 64);
}

#[test]
fn a_read_of_its_own_write_in_invalid_code_is_undefined() {
    let before = parse("b0: store s0 v0; v0 = load s0; return v0");
    for method in [Method::Cytron, Method::Braun] {
        // No working copy would hold it, so the plan is applied by hand.
        let plan = construct(&before, method);
        let after = before.promoted_by(
            plan.phis(),
            Joins::Phis,
            |_| true,
            |it| plan.replacement(it.into()),
        );
        assert_eq!(after, parse("b0: return undef"));
    }
}

#[test]
fn redundant_cycles_of_phis_go_in_irreducible_flow() {
    let before = parse(
        "b0(v0): store s0 v0; branch b1 b2
         b1: v1 = load s0; store s0 v1; branch b2 b3
         b2: v2 = load s0; store s0 v2; jump b1
         b3: v3 = load s0; return v3",
    );
    assert_eq!(construct(&before, Method::Pruned).phis().len(), 2);
    let after = "b0(v0): branch b1 b2\nb1: branch b2 b3\nb2: jump b1\nb3: return v0";
    assert_promotes(&before, &before, after);
}

/// A program in which constants and the results of `op` cannot be poison, and `s9` has a type that
/// nothing else has.
struct Typed<'a>(&'a Program);

impl Cfg for Typed<'_> {
    type Block = usize;
    type Numbering = Dense<usize>;

    fn entries(&self, out: &mut Sink<usize>) {
        out.extend(self.0.entries());
    }

    fn successors(&self, block: usize, out: &mut Sink<usize>) {
        out.extend(self.0.blocks()[block].targets.iter().map(|target| target.block));
    }

    fn blocks(&self, out: &mut Sink<usize>) {
        out.extend(0..self.0.blocks().len());
    }
}

impl Variables for Typed<'_> {
    type Value = Atom;
    type ValueNumbering = Dense<Atom>;

    fn variables(&self, out: &mut Sink<Atom>) {
        self.0.variables(out);
    }

    fn accesses(&self, block: usize, out: &mut Sink<Access<Atom>>) {
        self.0.accesses(block, out);
    }

    fn fits(&self, variable: Atom, _: Atom) -> bool {
        variable != Atom::Slot(9)
    }

    fn stand_in(&self, value: Atom) -> StandIn<usize> {
        let Atom::Value(value) = value else { return StandIn::Anywhere };
        let mut insts = self.0.insts();
        let safe = insts.position(|inst| inst.result == Some(value) && inst.opcode == Opcode::Op);
        safe.map_or(StandIn::Never, |inst| StandIn::Below(self.0.place(inst).0))
    }
}

#[test]
fn an_undefined_input_is_folded_only_into_a_safe_value_that_dominates() {
    let before = parse(
        "b0: v0 = op; v1 = early; branch b1 b2
         b1: v2 = op; store s0 7; store s1 v0; store s2 v1; store s3 v2; store s9 1; jump b2
         b2: v3 = load s0; v4 = load s1; v5 = load s2; v6 = load s3; return v3 v4 v5 v6",
    );
    let after = "b0: v0 = op; v1 = early; branch b1 b2
                 b1: v2 = op; store s9 1; jump b2
                 b2: v7 = phi b0:undef b1:v1; v8 = phi b0:undef b1:v2; return 7 v0 v7 v8";
    assert_promotes(&Typed(&before), &before, after);
    let cautious = construct(&before, Method::Cytron);
    assert_eq!(cautious.replacement(Atom::Value(3)), Some(Reaching::Phi(0)));
    assert_eq!(cautious.phis()[0].inputs[0].1, Reaching::Undefined);
}

#[test]
fn folding_undefined_inputs_only_narrows_behaviour() {
    let mut saved = 0;
    for before in programs(Program::with_slots, 14, 1500) {
        for method in SIMPLIFYING {
            let plan = construct(&Typed(&before), method);
            let after = before.promoted(&plan, Joins::Phis);
            assert_eq!(verify(&after), [], "{before:?}{after:?}");
            assert_eq!(definitions::redundant_joins(&after), []);
            check::refinement(&before, &after).unwrap();
            saved += usize::from(plan.phis().len() < construct(&before, method).phis().len());
        }
    }
    assert!(saved > 100, "only {saved} programs had anything to fold");
}
