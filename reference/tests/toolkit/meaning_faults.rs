//! `check::meaning` passes a true description of a small machine, and rejects each planted mistake.

use meetpoint::code::{Code, Operand};
use meetpoint::edit::{Refusal, Source, WriteBack, WrittenOf};
use meetpoint::meaning::{
    Access, Behavior, Constant, Description, Flags, Op, Predicate, Semantics, Term, Type,
};
use meetpoint::{Cfg, Dense, Sink};
use meetpoint_reference::ssa::{Features, Joins, Programs};
use meetpoint_reference::{check, strategies};

use crate::faulty::{Fault, Faulty};

/// Three blocks on 32-bit integers: the first ends in `if`, and the others in `return`. The arguments are
/// the values 0 and 1, and each instruction's result has its id.
#[derive(Clone)]
struct Machine {
    /// By id: the name and the inputs.
    insts: Vec<(&'static str, Vec<Term<usize>>)>,
    blocks: Vec<(Vec<usize>, Vec<usize>)>,
    /// Which instruction is described amiss, and how.
    mistake: (&'static str, Claim),
}

#[derive(Clone, Copy)]
enum Claim {
    Is(Op, Flags),
    /// The same, with the operands in the other order.
    Swapped(Op, Flags),
    /// A switch with this one case.
    Case(i128),
    Opaque(Behavior, u64),
    Folds(meetpoint::meaning::Folding),
    Accesses(Op, Flags, Access),
}
use Claim::*;

const NONE: Flags = Flags::NONE;

/// Each line is a name and its inputs: `#` before a number makes a constant.
const PROGRAM: [&str; 3] = [
    "sub 0 1; print 2; less 0 1; print 4; sar 0 1; print 6; add 0 1; print 8; min 0 1; print 10;
     swap 0; print 12; reverse 1; print 14; count; print 16; count; print 18; store 0 1; byte 1; print 21;
     peek 1; store #5 1; print 23; word 1; poke 0 #9; print 26; clz 0; print 29; if 1",
    "div 0 1; rem 0 1; print 33; checked 0 1; print 35; return 32",
    "return 0",
];

impl Machine {
    fn new(mistake: (&'static str, Claim)) -> Self {
        let mut insts = vec![("argument", Vec::new()); 2];
        let input = |word: &str| match word.strip_prefix('#') {
            Some(number) => Term::Constant(Constant::int(32, number.parse().unwrap())),
            None => Term::Value(word.parse().unwrap()),
        };
        let blocks = PROGRAM.iter().zip([vec![1, 2], vec![], vec![]]).map(|(text, targets)| {
            let (start, lines) = (insts.len(), text.split(';').map(str::split_whitespace));
            insts
                .extend(lines.map(|mut words| (words.next().unwrap(), words.map(input).collect())));
            ((start..insts.len()).collect(), targets)
        });
        let blocks = blocks.collect();
        Self { insts, blocks, mistake }
    }

    fn claim(&self, name: &str) -> Claim {
        let access =
            |op, flags, size| Accesses(op, flags | Flags::NEVER_FAILS, Access::new(size, 1));
        match name {
            _ if name == self.mistake.0 => self.mistake.1,
            "add" => Is(Op::Add, NONE),
            "checked" => Is(Op::Add, Flags::TRAPS_ON_SIGNED_WRAP),
            "sub" => Is(Op::Sub, NONE),
            "div" => Is(Op::SDiv, NONE),
            "rem" => Is(Op::URem, NONE),
            "sar" => Is(Op::AShr, NONE),
            "min" => Is(Op::UMin, NONE),
            "less" => Is(Op::Compare(Predicate::Slt), NONE),
            "clz" => Is(Op::LeadingZeros, NONE),
            "if" => Is(Op::Branch, NONE),
            "jump" => Is(Op::Jump, NONE),
            "return" => Is(Op::Return, NONE),
            "store" => access(Op::Store, NONE, 4),
            "word" => access(Op::Load, NONE, 4),
            "byte" => access(Op::Load, Flags::NARROW | Flags::SIGNED, 1),
            "swap" => Folds(|_, _, it| Some(Constant::int(32, number(it[0]).swap_bytes().into()))),
            "reverse" => Opaque(Behavior::PURE, 1),
            "peek" => Opaque(Behavior::READS_MEMORY, 2),
            "poke" => Opaque(Behavior::WRITES_MEMORY, 3),
            "print" => Opaque(Behavior::OBSERVABLE, 4),
            _ => Opaque(Behavior::EFFECTS, 5),
        }
    }

    /// What it prints and returns, its memory, and whether it trapped. Addresses wrap at 16.
    fn run(&self, arguments: &[u64]) -> (Vec<u32>, [u8; 16], bool) {
        let (mut values, mut printed, mut memory) =
            (vec![0; self.insts.len()], Vec::new(), [0; 16]);
        values.iter_mut().zip(arguments).for_each(|(value, &argument)| *value = argument as u32);
        let (mut next, mut count) = (Some(0), 0);
        while let Some((insts, targets)) = next.take().map(|block| &self.blocks[block]) {
            for &id in insts {
                let (name, inputs) = &self.insts[id];
                let [a, b] = [0, 1].map(|at| match inputs.get(at) {
                    Some(&Term::Value(value)) => values[value],
                    other => other.and_then(Term::constant).map_or(0, |&it| number(it)),
                });
                let places =
                    |address: u32| [0, 1, 2, 3].map(|at| (address as usize % 16 + at) % 16);
                match *name {
                    "print" | "return" => printed.push(a),
                    "store" | "poke" => places(b)
                        .into_iter()
                        .zip(a.to_le_bytes())
                        .for_each(|(at, it)| memory[at] = it),
                    "if" | "jump" => next = Some(targets[usize::from(*name == "if" && a == 0)]),
                    "count" => count += 1,
                    _ => {}
                }
                let result = match *name {
                    "add" => Some(a.wrapping_add(b)),
                    "checked" => (a as i32).checked_add(b as i32).map(|it| it as u32),
                    "sub" => Some(a.wrapping_sub(b)),
                    "div" => (a as i32).checked_div(b as i32).map(|it| it as u32),
                    "rem" => a.checked_rem(b),
                    "sar" => Some((a as i32).wrapping_shr(b) as u32),
                    "min" => Some(a.min(b)),
                    "less" => Some(((a as i32) < b as i32).into()),
                    "clz" => Some(a.leading_zeros()),
                    "swap" => Some(a.swap_bytes()),
                    "reverse" => Some(a.reverse_bits()),
                    "word" | "peek" => Some(u32::from_le_bytes(places(a).map(|at| memory[at]))),
                    "byte" => Some(memory[places(a)[0]] as i8 as u32),
                    _ => Some(count),
                };
                let Some(result) = result else { return (printed, memory, true) };
                values[id] = result;
            }
        }
        (printed, memory, false)
    }
}

fn number(constant: Constant) -> u32 {
    constant.as_int().map_or(0, |it| it.low_bits() as u32)
}

impl Cfg for Machine {
    type Block = usize;
    type Numbering = Dense<usize>;

    fn entries(&self, out: &mut Sink<usize>) {
        out.push(0);
    }
    fn successors(&self, block: usize, out: &mut Sink<usize>) {
        out.extend(&self.blocks[block].1);
    }
    fn blocks(&self, out: &mut Sink<usize>) {
        out.extend(0..3);
    }
}

impl Code for Machine {
    type Inst = usize;
    type InstNumbering = Dense<usize>;
    type Value = usize;
    type ValueNumbering = Dense<usize>;

    fn parameters(&self, block: usize, out: &mut Sink<usize>) {
        out.extend((0..2).filter(|_| block == 0));
    }
    fn instructions(&self, block: usize, out: &mut Sink<usize>) {
        out.extend(&self.blocks[block].0);
    }
    fn operands(&self, id: usize, out: &mut Sink<Operand<usize, usize>>) {
        let (name, inputs) = &self.insts[id];
        out.extend(inputs.iter().filter_map(Term::value).map(Operand::Use));
        let has_result = !matches!(*name, "print" | "store" | "poke" | "if" | "jump" | "return");
        out.extend(has_result.then_some(Operand::Def(id)));
    }
}

impl Semantics for Machine {
    fn describe(&self, id: usize, out: &mut Description<usize>) {
        let inputs = self.insts[id].1.iter().copied();
        match self.claim(self.insts[id].0) {
            Is(op, flags) => out.set(op, inputs).flag(flags),
            Swapped(op, flags) => out.set(op, inputs.rev()).flag(flags),
            Case(case) => {
                out.set(Op::Switch, inputs.take(1)).push(Term::Constant(Constant::int(32, case)))
            }
            Opaque(behavior, key) => out.set(Op::Opaque, inputs).behaves(behavior).keyed(key),
            Folds(by) => out.set(Op::Opaque, inputs).behaves(Behavior::PURE).keyed(0).folds_by(by),
            Accesses(op, flags, access) => out.set(op, inputs).flag(flags).accesses(access),
        };
    }

    fn value_type(&self, _: usize) -> Type {
        Type::Int(32)
    }
}

/// It makes each mistake in both directions, so no round trip could show one.
impl WriteBack for Machine {
    fn write_back(&mut self, function: &WrittenOf<'_, Self>) -> Result<(), Refusal<usize, usize>> {
        let mut ids = vec![0; function.value_count()];
        ids[function.joins(function.entry_blocks()[0])[1].index()] = 1;
        for block in function.layout() {
            let start = self.insts.len();
            for inst in function.lines(block) {
                let name = match function.source(inst) {
                    Source::Kept(old) | Source::Copy(old) => self.insts[old].0,
                    Source::New(_) | Source::Inlined(..) => "jump",
                };
                let term = |it| {
                    function
                        .constant(it)
                        .map_or(Term::Value(ids[it.index()]), |&it| Term::Constant(it))
                };
                let mut inputs = Vec::from_iter(function.operands_of(inst).map(term));
                if let Swapped(..) = self.claim(name) {
                    inputs.reverse();
                }
                function.results(inst).iter().for_each(|it| ids[it.index()] = self.insts.len());
                self.insts.push((name, inputs));
            }
            let targets = function.successors_of(block).map(|it| it.index()).collect();
            self.blocks[block.index()] = ((start..self.insts.len()).collect(), targets);
        }
        Ok(())
    }
}

fn verdict(mistake: (&'static str, Claim)) -> Result<(), String> {
    check::meaning(&Machine::new(mistake), |code, arguments| Some(code.run(arguments)))
        .map_err(|it| it.to_string())
}

#[test]
fn true_descriptions_pass() {
    verdict(("", Is(Op::Opaque, NONE))).unwrap();
    verdict(("if", Case(0))).unwrap();
    // Saying less is no mistake.
    for name in ["div", "store", "word", "sub"] {
        verdict((name, Opaque(Behavior::UNKNOWN, 9))).unwrap();
    }
    let programs =
        Programs::new(strategies::any_kind(4), Features::ALL.without(Features::UNDEFINED));
    for program in programs.sample(3).take(15) {
        let run = |code: &Faulty, arguments: &[u64]| {
            let seed = arguments.iter().fold(0, |seed: u64, it| seed.rotate_left(7) ^ it);
            Some(code.code.to_program().run(seed, 30).printed)
        };
        check::meaning(&Faulty::new(&program, Joins::Phis, Fault::None), run).unwrap();
    }
}

#[test]
fn every_mistake_is_rejected() {
    let load = |flags, size| Accesses(Op::Load, flags | Flags::NEVER_FAILS, Access::new(size, 1));
    // Each with a phrase from the claim that should be refuted.
    let mistakes = [
        ("sub", Swapped(Op::Sub, NONE), "its outcome"),
        ("less", Swapped(Op::Compare(Predicate::Slt), NONE), "its outcome"),
        ("less", Is(Op::Compare(Predicate::Ult), NONE), "its outcome"),
        ("less", Is(Op::Compare(Predicate::Sle), NONE), "its outcome"),
        ("div", Is(Op::UDiv, NONE), "its outcome"),
        ("rem", Is(Op::SRem, NONE), "its outcome"),
        ("sar", Is(Op::LShr, NONE), "its outcome"),
        ("min", Is(Op::SMin, NONE), "its outcome"),
        ("clz", Is(Op::TrailingZeros, NONE), "its outcome"),
        ("if", Case(1), "Takes"),
        // Corners that are left out, or made up.
        ("checked", Is(Op::Add, NONE), "its outcome"),
        ("checked", Is(Op::Add, Flags::TRAPS_ON_UNSIGNED_WRAP), "its outcome"),
        ("div", Is(Op::SDiv, Flags::UNCHECKED), "it can go"),
        ("div", Opaque(Behavior::PURE, 9), "it can go"),
        ("div", Is(Op::SDiv, Flags::EXACT), "its outcome"),
        ("add", Is(Op::Add, Flags::NO_SIGNED_WRAP), "its outcome"),
        ("add", Is(Op::Add, Flags::TRAPS_ON_UNSIGNED_WRAP), "its outcome"),
        ("sar", Is(Op::AShr, Flags::UNCHECKED), "its outcome"),
        ("clz", Is(Op::LeadingZeros, Flags::NON_ZERO), "its outcome"),
        // Effects.
        ("store", Opaque(Behavior::PURE, 9), "it can go"),
        ("poke", Opaque(Behavior::OBSERVABLE, 9), "can go before it"),
        ("print", Opaque(Behavior::PURE, 9), "it can go"),
        ("count", Opaque(Behavior::PURE, 9), "it can go"),
        ("peek", Opaque(Behavior::PURE, 9), "can go before it"),
        // Accesses.
        ("byte", load(Flags::NARROW, 1), "after it stores"),
        ("byte", load(Flags::NARROW | Flags::SIGNED, 2), "after it stores"),
        ("word", load(Flags::BIG_ENDIAN, 4), "after it stores"),
        ("word", load(Flags::IMMUTABLE, 4), "can go before it"),
        // What an opaque instruction brings.
        ("swap", Opaque(Behavior::PURE, 1), "the same key"),
        ("swap", Folds(|_, _, operands| Some(operands[0])), "it can be folded"),
    ];
    for (index, (name, claim, phrase)) in mistakes.into_iter().enumerate() {
        let report = verdict((name, claim)).err().unwrap_or_default();
        assert!(report.contains(phrase), "mistake {index}, about `{name}`, gave: {report}");
    }
}
