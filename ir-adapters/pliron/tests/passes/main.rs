//! Passes on functions of the LLVM dialect, which are run before and after.

mod function;
mod interpreter;

use function::Function;
use meetpoint_passes::optimize;
use meetpoint_reference::ssa::{Atom, Features, Opcode, Program, Programs};
use meetpoint_reference::{check, strategies};

const ARGUMENTS: [[u64; 2]; 5] = [[0, 0], [1, 2], [7, 3], [20, u64::MAX], [3, 1 << 63]];

/// `for (i = 0; i < n; i++) { sum += i * (k + k); print(sum) }`, with its variables in slots.
const SUMS: &str = "
    ^entry(n: %64, k: %64):
      zero = llvm.constant <builtin.integer <0: i64>> : %64;
      one = llvm.constant <builtin.integer <1: i64>> : %64;
      i = llvm.alloca [%64 x one] : llvm.ptr (0);
      sum = llvm.alloca [%64 x one] [align : 8] : llvm.ptr (0);
      llvm.store *i <- zero;
      llvm.store *sum <- zero;
      llvm.br ^head()
    ^head():
      a = llvm.load i : %64;
      more = llvm.icmp a <ULT> n : %1;
      llvm.cond_br if more ^body() else ^done()
    ^body():
      twice = test.plus k, k : %64;
      b = llvm.load sum : %64;
      c = llvm.mul a, twice <wraps> : %64;
      d = llvm.add b, c <wraps> : %64;
      llvm.store *sum <- d;
      nothing = llvm.call @print (d) : %print;
      e = llvm.add a, one <{nsw=false,nuw=true}> : %64;
      llvm.store *i <- e;
      llvm.br ^head()
    ^done():
      f = llvm.load sum : %64;
      llvm.return f";

/// Most other operations of the vocabulary.
const MIXED: &str = "
    ^entry(x: %64, y: %64):
      three = llvm.constant <builtin.integer <3: i64>> : %64;
      low = llvm.trunc x to %8;
      wide = llvm.sext low to %64;
      plain = llvm.zext <nneg=false> low to %64;
      llvm.switch low, ^join(wide) [ { <1: i8> : ^divide() }, { <-2: i8> : ^join(plain) }, { <7: i8> : ^shift() } ]
    ^divide():
      a = llvm.sdiv y, three : %64;
      b = llvm.urem a, three : %64;
      c = llvm.sub b, y <{nsw=true,nuw=false}> : %64;
      llvm.br ^join(c)
    ^shift():
      d = llvm.shl y, three <wraps> : %64;
      e = llvm.ashr d, three : %64;
      f = llvm.lshr y, three : %64;
      g = llvm.xor e, f : %64;
      llvm.br ^join(g)
    ^join(z: %64):
      less = llvm.icmp z <SLT> y : %1;
      h = llvm.select less ? z : x : %64;
      i = llvm.freeze h : %64;
      llvm.return i";

/// Optimises, asks pliron's verifier, and compares what the function does.
fn optimised(mut function: Function) -> Function {
    let (text, before) = (function.text(), ARGUMENTS.map(|it| function.run(&it)));
    optimize(&mut function.body).unwrap();
    function.verify();
    for (arguments, before) in ARGUMENTS.iter().zip(before).filter(|it| it.1.is_some()) {
        assert_eq!(function.run(arguments), before, "{text}\n{}", function.text());
    }
    function
}

#[test]
fn slots_become_values_and_an_operation_of_another_dialect_leaves_its_loop() {
    let function = optimised(Function::new(SUMS));
    assert_eq!(function.run(&[3, 5]), Some(vec![0, 10, 30, 30]));
    let text = function.text();
    assert!(["alloca", "load", "store"].iter().all(|it| !text.contains(it)), "{text}");
    let doubling = text.find("test.plus").or(text.find("llvm.shl")).unwrap();
    assert!(
        doubling < text.find("^body").into_iter().chain(text.find("llvm.mul")).max().unwrap(),
        "{text}"
    );
}

#[test]
fn a_switch_on_a_constant_is_folded() {
    assert!(optimised(Function::new(MIXED)).text().contains("llvm.switch"));
    let text = optimised(Function::new(&MIXED.replace("trunc x", "trunc three"))).text();
    assert!(!text.contains("llvm.switch") && !text.contains("llvm.sdiv"), "{text}");
}

#[test]
fn what_a_region_captures_is_kept_and_replaced() {
    let function = optimised(Function::new(
        "^entry(x: %64, y: %64):
           sum = llvm.add x, y <wraps> : %64;
           again = llvm.add y, x <wraps> : %64;
           test.nest { ^inner(): test.yield again };
           llvm.return sum",
    ));
    assert_eq!(function.run(&[1, 2]), Some(vec![3, 3]));
    assert_eq!(function.text().matches("llvm.add").count(), 1);
}

#[test]
fn a_volatile_access_keeps_its_slot() {
    let text =
        optimised(Function::new(&SUMS.replace("load sum :", "load sum [volatile : true] :")))
            .text();
    assert_eq!(
        (text.matches("llvm.alloca").count(), text.matches("volatile").count()),
        (1, 2),
        "{text}"
    );
}

/// One of the reference's programs, whose variables are slots.
fn lower(program: &Program) -> Function {
    let mut text = String::new();
    for (number, block) in program.blocks().iter().enumerate() {
        let mut lines = Vec::new();
        let (mut count, parameters) = (0.., if number == 0 { "x: %64, y: %64" } else { "" });
        if number == 0 {
            lines.push("one = llvm.constant <builtin.integer <1: i64>> : %64".to_string());
            let variables = (0..program.value_count()).map(|it| Atom::Value(it).to_string());
            let slots = program
                .blocks()
                .iter()
                .flat_map(|it| &it.insts)
                .filter(|it| matches!(it.opcode, Opcode::Load | Opcode::Store));
            let names = std::collections::BTreeSet::from_iter(
                variables.chain(slots.map(|it| it.inputs[0].to_string())),
            );
            for name in names {
                lines.push(format!("{name} = llvm.alloca [%64 x one] : llvm.ptr (0)"));
                lines.push(format!("llvm.store *{name} <- one"));
            }
            for (&parameter, name) in block.parameters.iter().zip(["x", "y"]) {
                lines.push(format!("llvm.store *{} <- {name}", Atom::Value(parameter)));
            }
        }
        for inst in &block.insts {
            let mut define = |what: String| {
                let name = format!("t{number}_{}", count.next().unwrap());
                lines.push(format!("{name} = {what}"));
                name
            };
            let inputs = Vec::from_iter(inst.inputs.iter().map(|atom| match atom.number() {
                Some(it) => {
                    define(format!("llvm.constant <builtin.integer <{}: i64>> : %64", it as i64))
                }
                None => define(format!("llvm.load {atom} : %64")),
            }));
            let target = |slot: usize| format!("^b{}()", block.targets[slot].block);
            let (mut result, mut place) = (inputs.last().cloned(), inst.result.map(Atom::Value));
            let mut last = None;
            match inst.opcode {
                Opcode::Load => {}
                Opcode::Store => place = Some(inst.inputs[0]),
                Opcode::Add | Opcode::Sub | Opcode::Mul => {
                    let name = format!("{:?}", inst.opcode).to_lowercase();
                    result =
                        Some(define(format!("llvm.{name} {} <wraps> : %64", inputs.join(", "))));
                }
                Opcode::Less => {
                    let bit = define(format!("llvm.icmp {} : %1", inputs.join(" <ULT> ")));
                    result = Some(define(format!("llvm.zext <nneg=false> {bit} to %64")));
                }
                Opcode::Print => inputs
                    .iter()
                    .for_each(|it| _ = define(format!("llvm.call @print ({it}) : %print"))),
                Opcode::Return => {
                    last = Some(format!("llvm.return {}", result.as_deref().unwrap_or("one")))
                }
                Opcode::Jump => last = Some(format!("llvm.br {}", target(0))),
                Opcode::If => {
                    let bit = define(format!("llvm.icmp {} <UGE> one : %1", inputs[0]));
                    last = Some(format!("llvm.cond_br if {bit} {} else {}", target(0), target(1)));
                }
                other => panic!("no program has {other:?}"),
            }
            lines.extend(
                place.zip(result).map(|(place, result)| format!("llvm.store *{place} <- {result}")),
            );
            lines.extend(last);
        }
        text += &format!("^b{number}({parameters}):\n{}\n", lines.join(";\n"));
    }
    Function::new(&text)
}

/// pliron's verifier lets no unreachable block read a value of another.
fn random_functions(count: usize) -> impl Iterator<Item = Function> {
    let is_connected = |program: &Program| {
        meetpoint::DominatorTree::new(program).reverse_postorder().len() == program.blocks().len()
    };
    let programs = Programs::new(strategies::with_one_entry(7), Features::SLOTS).sample(1);
    programs.filter(is_connected).take(count).map(|it| lower(&it))
}

#[test]
fn random_functions_compute_the_same() {
    let ended = random_functions(150).map(optimised).filter(|it| it.run(&[1, 2]).is_some());
    assert!(ended.count() > 30);
}

#[test]
fn the_adapter_keeps_its_promises() {
    let observe = |it: &Function| {
        it.verify();
        it.run(&[7, 3])
    };
    for function in [SUMS, MIXED].map(Function::new) {
        check::code_in_ssa_form(&function).unwrap();
        check::semantics(&function).unwrap();
        check::editing(&mut function.clone(), observe).unwrap();
        check::round_trip(&mut function.clone(), observe).unwrap();
        check::meaning(&function, Function::run).unwrap();
    }
}
