//! Our dominators and death points against those that Sparse prints.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use meetpoint::code::{Code, InstKind, Liveness, Operand};
use meetpoint::{Cfg, Dense, DominatorTree, Sink};
use meetpoint_sparse::{Block, Function, Inst, Instruction, Value};
use meetpoint_tests::tools;

use crate::{EXAMPLE, outline, read};

const CONSTRUCTS: &str = include_str!("constructs.c");

fn dump(options: &[&str]) -> String {
    tools::run("sparse", &[options, &["-"]].concat(), CONSTRUCTS)
}

/// Checks a dump of `-fdump-ir=mem2reg -vdomtree`, and returns how many blocks have a parent.
fn compare_dominators(text: &str) -> usize {
    let mut compared = 0;
    let mut previous = 0;
    for function in read(text).unwrap() {
        // Sparse may print several trees, and the last is that of the stage it then dumps.
        let before = &text[previous..function.span().start()];
        let (_, table) = before.rsplit_once("'s idoms:").expect("a tree before each function");
        let rows =
            table.lines().filter_map(|row| row.trim().strip_prefix('.')?.split_once("\t<- ."));
        let tree = DominatorTree::new(&function);
        let ours = function.layout().filter_map(|block| {
            Some((
                function.block_name(block),
                function.block_name(tree.immediate_dominator(block)?),
            ))
        });
        let ours: BTreeMap<_, _> = ours.collect();
        assert_eq!(ours, rows.collect(), "{}", function.name());
        compared += ours.len();
        previous = function.span().start();
    }
    compared
}

/// A function as Sparse's own liveness sees it: a phi's result is written not by the phi, but at
/// the end of each block that holds one of its sources.
struct AsSparseSeesIt<'f, 'a> {
    function: &'f Function<'a>,
    /// The phi results that each terminator writes.
    written_by: HashMap<Inst, Vec<Value>>,
    phi_results: BTreeSet<Value>,
}

fn operands(function: &Function<'_>, inst: Inst) -> Vec<Operand<Block, Value>> {
    Sink::new().collect(|out| function.operands(inst, out)).collect()
}

impl<'f, 'a> AsSparseSeesIt<'f, 'a> {
    fn new(function: &'f Function<'a>) -> Self {
        let (mut terminator_after, mut phi_inputs) = (HashMap::new(), Vec::new());
        for block in function.layout() {
            for inst in function.instructions_of(block).map(Instruction::id) {
                let [Operand::Def(result), ref inputs @ ..] = operands(function, inst)[..] else {
                    continue;
                };
                terminator_after
                    .insert(result, function.instructions_of(block).next_back().unwrap().id());
                phi_inputs.extend(inputs.iter().filter_map(|input| match *input {
                    Operand::Source(source) => Some((result, source)),
                    _ => None,
                }));
            }
        }
        let mut written_by = HashMap::<_, Vec<_>>::new();
        for (result, source) in &phi_inputs {
            if let Some(&terminator) = terminator_after.get(source) {
                written_by.entry(terminator).or_default().push(*result);
            }
        }
        let phi_results = phi_inputs.iter().map(|&(result, _)| result).collect();
        Self { function, written_by, phi_results }
    }

    /// Sparse notes a block's last read of each value that no successor needs.
    fn deaths(&self) -> BTreeSet<(Inst, Value)> {
        let (liveness, mut deaths) = (Liveness::new(self), BTreeSet::new());
        for block in self.function.layout() {
            let mut live: BTreeSet<_> = liveness.live_out(block).collect();
            for inst in self.function.instructions_of(block).map(Instruction::id).rev() {
                for operand in operands(self.function, inst) {
                    if let Operand::Use(value) = operand
                        && live.insert(value)
                    {
                        deaths.insert((inst, value));
                    }
                }
            }
        }
        deaths
    }
}

impl Cfg for AsSparseSeesIt<'_, '_> {
    type Block = Block;
    type Numbering = Dense<Block>;

    fn entries(&self, out: &mut Sink<Block>) {
        self.function.entries(out);
    }
    fn successors(&self, block: Block, out: &mut Sink<Block>) {
        self.function.successors(block, out);
    }
    fn blocks(&self, out: &mut Sink<Block>) {
        self.function.blocks(out);
    }
}

impl Code for AsSparseSeesIt<'_, '_> {
    type Inst = Inst;
    type InstNumbering = Dense<Inst>;
    type Value = Value;
    type ValueNumbering = Dense<Value>;

    fn parameters(&self, block: Block, out: &mut Sink<Value>) {
        self.function.parameters(block, out);
    }
    fn instructions(&self, block: Block, out: &mut Sink<Inst>) {
        let insts = self.function.instructions_of(block).map(Instruction::id);
        out.extend(insts.filter(|&inst| self.function.kind(inst) != InstKind::Phi));
    }
    fn operands(&self, inst: Inst, out: &mut Sink<Operand<Block, Value>>) {
        self.function.operands(inst, out);
        out.extend(self.written_by.get(&inst).into_iter().flatten().copied().map(Operand::Def));
    }
}

#[derive(Debug, Default, PartialEq)]
struct Deaths {
    agreed: usize,
    only_ours: usize,
    only_noted: usize,
}

/// Checks a dump of `-ventry -vdead`: the death points differ only for the results of phis, and not
/// at all once those are written where Sparse takes them to be.
fn compare_deaths(text: &str) -> Deaths {
    let mut counts = Deaths::default();
    for function in read(text).unwrap() {
        let (liveness, view) = (Liveness::new(&function), AsSparseSeesIt::new(&function));
        let (mut ours, mut noted) = (BTreeSet::new(), BTreeSet::new());
        for inst in function.all_instructions() {
            ours.extend(liveness.last_uses(inst.id()).map(|value| (inst.id(), value)));
            noted.extend(inst.death_notes().iter().map(|&value| (inst.id(), value)));
        }
        assert_eq!(view.deaths(), noted, "{}", function.name());
        for (_, value) in ours.symmetric_difference(&noted) {
            assert!(view.phi_results.contains(value), "{}", function.value_name(*value));
        }
        counts.agreed += ours.intersection(&noted).count();
        counts.only_ours += ours.difference(&noted).count();
        counts.only_noted += noted.difference(&ours).count();
    }
    counts
}

#[test]
fn the_example_differs_only_where_a_loop_carries_a_phi() {
    // `%r10(a)` and `%r11(b)` die in the body of `gcd`, where Sparse notes neither.
    assert_eq!(compare_deaths(EXAMPLE), Deaths { agreed: 12, only_ours: 2, only_noted: 0 });
}

#[test]
#[ignore = "needs Sparse"]
fn dominators_and_deaths_match_on_every_construct() {
    assert!(compare_dominators(&dump(&["-fdump-ir=mem2reg", "-vdomtree"])) > 15);
    assert!(compare_deaths(&dump(&["-ventry", "-vdead"])).agreed > 40);
}

#[test]
#[ignore = "needs Sparse"]
fn warnings_and_debugging_output_change_nothing() {
    for stage in ["-fdump-ir=linearize", "-fdump-ir=mem2reg", "-ventry"] {
        let command =
            format!("sparse {stage} -v -v -vdead -vdomtree -vpostorder -vcompound - 2>&1");
        let noisy = tools::run("sh", &["-c", &command], CONSTRUCTS);
        assert!(noisy.contains(": warning: "));
        assert_eq!(outline(&noisy), outline(&dump(&[stage])), "{stage}");
    }
}

#[test]
#[ignore = "needs Sparse's dumps of Lua in the folder MEETPOINT_CORPUS"]
fn slow_dominators_and_deaths_match_on_lua() {
    let folder = std::env::var("MEETPOINT_CORPUS").expect("MEETPOINT_CORPUS");
    let dump = |stage| std::fs::read_to_string(format!("{folder}/lua.{stage}.sparse")).unwrap();
    println!("{} immediate dominators", compare_dominators(&dump("domtree")));
    println!("{:?}", compare_deaths(&dump("dead")));
}
