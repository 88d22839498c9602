//! The verifier, and the definitions and uses that it rests on.

use std::collections::HashSet;
use std::mem::discriminant;

use meetpoint::code::{
    Code, DefUse, Definition, FaultKind, InstKind, Operand, PhiInputs, Point, verify,
};
use meetpoint::{Cfg, Dense, Sink};
use meetpoint_reference::definitions::Dominance;
use meetpoint_reference::ssa::{Atom, Block, Opcode, Program, check, definitions};

use crate::inputs::{parse, programs, sorted};

#[test]
fn availability_equals_its_definition() {
    for program in programs(Program::in_ssa_form, 8, 200).step_by(3) {
        let def_use = DefUse::new(&program);
        check::availability(&program, |value, point| def_use.is_available(value, point)).unwrap();
    }
}

#[test]
fn definitions_uses_and_places_are_those_of_the_code() {
    for program in programs(Program::with_registers, 8, 200) {
        let (def_use, graph) = (DefUse::new(&program), program.graph());
        let dominance = Dominance::new(&graph);
        for value in 0..program.value_count() {
            let writers = program.insts().zip(0..).filter(|(inst, _)| inst.result == Some(value));
            let found = def_use.definitions(value).filter_map(|definition| definition.inst());
            assert!(found.eq(writers.map(|(_, id)| id)));
            let reads = program.to_string().replace(['(', ')', ':', ';', '.'], " ");
            let mentions = reads.split_whitespace().filter(|&word| word == format!("v{value}"));
            assert_eq!(
                def_use.uses(value).len() + def_use.definitions(value).len(),
                mentions.count()
            );
        }
        let ids = 0..program.insts().count();
        for (a, b) in ids.clone().flat_map(|a| ids.clone().map(move |b| (a, b))) {
            let ((above, i), (below, j)) = (program.place(a), program.place(b));
            assert_eq!((def_use.block_of(a), def_use.index_in_block(a)), (Some(above), Some(i)));
            let expected = dominance.dominates(above, below) && (above != below || i <= j);
            assert_eq!(def_use.dominates(a, b), expected);
        }
    }
}

#[test]
fn a_value_defined_on_an_edge_dominates_only_what_the_edge_does() {
    let program = parse(
        "b0(v0): v1 = invoke b1 b2
         b1: v2 = phi b0:v0 b2:v0; return v0
         b2: jump b1",
    );
    let def_use = DefUse::new(&program);
    assert_eq!(def_use.definition(1), Some(Definition::Edge { inst: 0, slot: 0 }));
    let verdicts = def_use.uses(0).map(|read| (read.incoming, def_use.dominates_use(1, read)));
    assert!(verdicts.eq([(None, false), (Some(0), true), (Some(2), false)]));
    assert!(!def_use.is_available(1, Point::End(0)) && !def_use.is_available(9, Point::End(0)));
}

/// Makes one small change, which `pick` chooses, to a block of a program.
fn damage(block: &mut Block, pick: usize, values: u32, blocks: usize) {
    let (kind, pick) = (pick % 8, pick / 8);
    let (value, at) = (pick as u32 % (values + 1), pick % block.insts.len());
    let inst = &mut block.insts[at];
    match (kind, inst.sources.len()) {
        (0 | 1, _) => inst.inputs.iter_mut().take(kind + 1).for_each(|i| *i = Atom::Value(value)),
        (2, _) if inst.opcode != Opcode::Invoke => inst.result = Some(value),
        (3, 1..) => drop((inst.sources.pop(), inst.inputs.pop())),
        (4, 1..) => inst.sources[0] = pick % blocks,
        (5, 1..) => inst.inputs[0] = Atom::Constant(255),
        (6, _) if at + 2 < block.insts.len() => block.insts.swap(at, at + 1),
        _ => block.parameters.push(value),
    }
}

#[test]
fn the_verifier_finds_exactly_the_faults_of_the_definition() {
    let mut kinds = HashSet::new();
    for (valid, seed) in programs(Program::in_ssa_form, 8, 1000).zip(0..) {
        assert_eq!(verify(&valid), [], "{valid}");
        let (values, count) = (valid.value_count(), valid.blocks().len());
        let program = valid.edited(|blocks| {
            for round in 0..=seed % 3 {
                let pick = (seed * 7919 + round * 104_729) % 10_007;
                damage(&mut blocks[(seed / 3 + round) % count], pick, values, count);
            }
        });
        let faults = verify(&program);
        assert!(faults.is_sorted_by_key(|fault| fault.block));
        kinds.extend(faults.iter().map(|fault| discriminant(&fault.kind)));
        let found = faults.iter().map(|fault| (fault.block, fault.inst, fault.kind));
        assert_eq!(sorted(found), sorted(definitions::faults(&program)), "{program}");
    }
    assert_eq!(kinds.len(), 9, "every kind of fault should come up");
}

#[test]
fn faults_are_described_in_the_names_of_the_ir() {
    let program = parse(
        "b0(v0): v0 = op v9; branch b1 b1 b1 b2
         b1: v1 = phi b0:1 b0:2 b2:3; print; v2 = phi; return v3
         b2(v4): v3 = phi b0:1 b0:1; return",
    );
    let phrases = verify(&program);
    let phrases = phrases.iter().map(|f| f.describe(|b| format!("b{b}"), |v| format!("v{v}")));
    assert_eq!(
        phrases.collect::<Vec<_>>(),
        [
            "v9 is never defined",
            "v0 is defined more than once",
            "the arguments for successor 3 do not match its parameters",
            "this phi has different inputs from b0",
            "this phi has an input from b2, which is not a predecessor",
            "this phi lacks an input from b0",
            "this phi is not at the top of its block",
            "this phi lacks 3 inputs, the first from b0",
            "the definition of v3 does not dominate this use",
            "this phi has more inputs than edges from b0",
        ]
    );
}

/// A program read as Sparse's IR: a `copy` is a phi source, and a phi names no predecessors.
struct WithSources(Program);

impl Cfg for WithSources {
    type Block = usize;
    type Numbering = Dense<usize>;

    fn entries(&self, out: &mut Sink<usize>) {
        out.push(0);
    }

    fn successors(&self, block: usize, out: &mut Sink<usize>) {
        self.0.successors(block, out);
    }

    fn blocks(&self, out: &mut Sink<usize>) {
        Cfg::blocks(&self.0, out);
    }
}

impl Code for WithSources {
    type Inst = usize;
    type InstNumbering = Dense<usize>;
    type Value = u32;
    type ValueNumbering = Dense<u32>;

    fn parameters(&self, _: usize, _: &mut Sink<u32>) {}

    fn instructions(&self, block: usize, out: &mut Sink<usize>) {
        self.0.instructions(block, out);
    }

    fn operands(&self, inst: usize, out: &mut Sink<Operand<usize, u32>>) {
        out.extend(Sink::new().collect(|all| self.0.operands(inst, all)).map(
            |found| match found {
                Operand::Incoming { value: Some(value), .. } => Operand::Source(value),
                other => other,
            },
        ));
    }

    fn kind(&self, inst: usize) -> InstKind {
        let found = self.0.insts().nth(inst).unwrap();
        match found.opcode {
            Opcode::Copy => InstKind::PhiSource,
            Opcode::Phi if found.inputs.is_empty() => InstKind::DeadPhi,
            _ => self.0.kind(inst),
        }
    }
}

#[test]
fn phi_sources_on_parallel_edges_must_copy_the_same_value() {
    let faults = |second: &str| {
        verify(&WithSources(parse(&format!(
            "b0: v0 = op; v1 = op; v2 = copy v0; v3 = copy {second}; branch b1 b1
             b1: v4 = phi b0:v2 b0:v3; return v4"
        ))))
        .len()
    };
    assert_eq!([faults("v0"), faults("v1"), faults("7")], [0, 1, 1]);
}

#[test]
fn phi_sources_feed_their_phis_from_their_own_blocks() {
    let code = WithSources(parse(
        "b0: v0 = copy 1; branch b1 b2 b2
         b1: v1 = copy 2; jump b2
         b2: v5 = phi; v2 = phi b0:v0 b0:v1; v3 = phi b0:v1; return v2",
    ));
    assert_eq!(code.phi_inputs(), PhiInputs::PerPredecessor);
    let def_use = DefUse::new(&code);
    assert!(def_use.phis_fed_by(code.0.inst(1, 0)).eq([1, 2].map(|at| code.0.inst(2, at))));
    assert!(def_use.uses(1).all(|read| read.incoming == Some(1)));
    let faults = verify(&code).into_iter().map(|fault| (fault.inst, fault.kind));
    assert!(faults.eq([(Some(code.0.inst(2, 2)), FaultKind::MissingInputs { from: 0, count: 1 })]));
}
