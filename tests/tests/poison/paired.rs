//! The same functions as LLVM IR and as generic machine IR must get the same verdicts.

use std::fmt::Write;

use meetpoint::poison::{Model, Motion, Refusal, Semantics};
use meetpoint_llvm::Opcode;
use meetpoint_reference::poison::Program;
use meetpoint_tests::tools;

use crate::MODELS;

/// One line for each of `results` and `branches`, with the answer to every query about it.
fn verdicts<C: Semantics>(
    code: &C,
    model: Model,
    blocks: &[C::Block],
    results: &[(C::Inst, C::Value)],
    branches: &[C::Inst],
) -> Vec<String> {
    let motion = Motion::new(code, model);
    // Which of several conflicts is found first may differ, since a call is many instructions.
    let plain = |refusal: Refusal<_, _, _>| match refusal {
        Refusal::Conflict { .. } => "Conflict".to_owned(),
        _ => refusal.describe(|_| "a block", |_| "an instruction", |_| "a value"),
    };
    let describe = |&(inst, value): &(C::Inst, C::Value)| {
        let is_well_defined = motion.poison_info().is_well_defined(value);
        let answers =
            [motion.may_speculate(inst), motion.may_duplicate(inst), motion.may_remove(inst)];
        let moves =
            blocks.iter().flat_map(|&to| [motion.may_hoist(inst, to), motion.may_sink(inst, to)]);
        let answers: Vec<_> = answers.into_iter().chain(moves).map(|a| a.map_err(plain)).collect();
        let invariant = blocks.iter().map(|&header| motion.invariants(header).contains(&inst));
        let is_redundant = motion.poison_info().redundant_freezes().any(|freeze| freeze == inst);
        format!("{is_well_defined} {is_redundant} {:?} {answers:?}", Vec::from_iter(invariant))
    };
    let hoists = |&branch: &C::Inst| {
        let answers = blocks.iter().map(|&to| motion.may_hoist_branch(branch, to).map_err(plain));
        format!("{:?}", Vec::from_iter(answers))
    };
    results.iter().map(describe).chain(branches.iter().map(hoists)).collect()
}

/// Returns how many instructions were compared.
fn assert_same_verdicts(ir: &str, triple: &str) -> usize {
    let options =
        ["-O0", "-global-isel", "-stop-after=irtranslator", "-mtriple", triple, "-o", "-"];
    let translated = tools::run("llc-22", &options, ir);
    let high = meetpoint_llvm::Module::parse(ir).unwrap();
    let low = meetpoint_mir::Module::parse(&translated).unwrap();
    assert_eq!(high.functions().len(), low.functions().len());
    let mut compared = 0;
    for (high, low) in high.functions().zip(low.functions()) {
        let (high, low) = (high.parse().unwrap(), low.parse().unwrap());
        let results: Vec<_> =
            high.all_instructions().filter_map(|i| Some((i.id(), i.result()?))).collect();
        let is_branch = |inst: &meetpoint_llvm::Instruction<'_>| {
            inst.opcode() == Opcode::Br && inst.operands().len() > 1
        };
        let branches: Vec<_> = high.all_instructions().filter(is_branch).map(|i| i.id()).collect();
        let mut blocks: Vec<_> = high.all_instructions().map(|inst| inst.block()).collect();
        blocks.dedup();

        let low_branches = low.all_instructions().filter(|inst| inst.opcode() == "G_BRCOND");
        let low_branches: Vec<_> = low_branches.map(|inst| inst.id()).collect();
        // Each result becomes one generic instruction, in the same order.
        let mut rest = low.all_instructions();
        let counterpart = |&(inst, _): &(meetpoint_llvm::Inst, _)| {
            let opcode = match high.instruction(inst).opcode() {
                Opcode::GetElementPtr => "G_PTR_ADD".to_owned(),
                opcode => format!("G_{}", opcode.keyword().to_uppercase()),
            };
            let inst = rest.find(|inst| inst.opcode() == opcode).expect(&opcode);
            (inst.id(), inst.operands()[0].as_register().unwrap().value().unwrap())
        };
        let low_results: Vec<_> = results.iter().map(counterpart).collect();

        for model in MODELS {
            let above = verdicts(&high, model, &blocks, &results, &branches);
            let below =
                verdicts(&low, model, &Vec::from_iter(low.layout()), &low_results, &low_branches);
            assert_eq!(above.len(), below.len());
            let insts = results.iter().map(|result| result.0).chain(branches.iter().copied());
            for (inst, (above, below)) in insts.zip(above.iter().zip(&below)) {
                assert_eq!(
                    above,
                    below,
                    "{model:?} @{}: {:?}",
                    high.name(),
                    high.instruction(inst)
                );
            }
        }
        compared += results.len() + branches.len();
    }
    compared
}

const TRIPLES: [&str; 2] = ["x86_64-linux-gnu", "aarch64-linux-gnu"];

#[test]
#[ignore = "needs LLVM 22"]
fn the_cases_get_the_same_verdicts_at_both_levels() {
    let freeze = include_str!("../../cases/freeze_between_loops.ll");
    let branch = include_str!("../../cases/guarded_invariant_branch.ll");
    let spin = include_str!("../../cases/store_then_maybe_spin.ll");
    let flags = "define void @flags(i32 %any, float %real, ptr %pointer) {
          %x = freeze i32 %any
          %f = freeze float %real
          %p = freeze ptr %pointer
          %add = add i32 %x, 1
          %nsw = add nsw i32 %x, 1
          %nuw = trunc nuw i32 %x to i8
          %shift = lshr i32 %x, 31
          %wide = lshr i32 %x, 32
          %exact = lshr exact i32 %x, 1
          %step = getelementptr i8, ptr %p, i64 4
          %inbounds = getelementptr inbounds i8, ptr %p, i64 4
          %disjoint = or disjoint i32 %x, 1
          %nneg = zext nneg i32 %x to i64
          %samesign = icmp samesign ult i32 %x, 1
          %nnan = fadd nnan float %f, %f
          %nsz = fadd nsz float %f, %f
          %convert = fptosi float %f to i32
          %third = sdiv i32 %x, 3
          %negated = sdiv i32 %x, -1
          %again = freeze i32 %add
          ret void
        }";
    for triple in TRIPLES {
        let counts = [freeze, branch, spin, flags].map(|ir| assert_same_verdicts(ir, triple));
        assert_eq!(counts, [9, 9, 3, 20]);
    }
}

/// A function of the same shape as `code`. Every operand but a second one is a value, so that the
/// translator has nothing to fold.
fn as_llvm_ir(code: &Program, name: u64) -> String {
    let mut ir = format!("define i32 @f{name}(i32 %v0, i32 %v1, i32 %u, ptr %p) {{\n");
    let text = code.to_string().replace(':', ":;");
    for (index, statement) in text.split(['\n', ';']).skip(1).enumerate() {
        let (result, rest) = statement.split_once('=').unwrap_or(("", statement));
        let words: Vec<_> = rest.split_whitespace().collect();
        let value = |at: usize| match words[at].as_bytes()[0] {
            b'v' | b'b' => format!("%{}", words[at]),
            b'0'..=b'9' if at == 2 => words[at].to_owned(),
            _ => "%u".to_owned(),
        };
        let binary = |opcode: &str| format!("{opcode} i32 {}, {}", value(1), value(2));
        let (set, t) = (format!("%{} =", result.trim()), format!("%t{index}"));
        let test = || format!("{t} = icmp ne i32 {}, 0\n", value(1));
        let line = match words.first().copied().unwrap_or_default() {
            "add" | "and" | "shl" => format!("{set} {}", binary(words[0])),
            "add.nsw" => format!("{set} {}", binary("add nsw")),
            "add.flags" => format!("{set} {}", binary("sub nuw")),
            "div" => format!("{set} {}", binary("udiv")),
            "div.trap" => format!("{set} {}", binary("srem")),
            "less" => format!("{t} = {}\n{set} zext i1 {t} to i32", binary("icmp ult")),
            "select" => {
                format!("{}{set} select i1 {t}, i32 {}, i32 {}", test(), value(2), value(3))
            }
            "freeze" | "noundef" => format!("{set} freeze i32 {}", value(1)),
            "load" | "read" => format!("{set} load i32, ptr %p"),
            "store" | "write" => {
                format!("store i32 {}, ptr %p", value(words.len() - 1))
            }
            "print" => format!("store volatile i32 {}, ptr %p", value(1)),
            "call" => format!("call void @external(i32 {})", value(1)),
            "ballot" => "fence seq_cst".to_owned(),
            "phi" => {
                let input = |at| format!("[ {}, {} ]", value(at + 1), value(at));
                let inputs: Vec<_> = (1..words.len()).step_by(2).map(input).collect();
                format!("{set} phi i32 {}", inputs.join(", "))
            }
            "jump" => format!("br label {}", value(1)),
            "branch" => format!("{}br i1 {t}, label {}, label {}", test(), value(2), value(3)),
            "return" => format!("ret i32 {}", value(1)),
            label => label.to_owned(),
        };
        writeln!(ir, "{line}").unwrap();
    }
    ir + "}\n"
}

#[test]
#[ignore = "needs LLVM 22"]
fn random_functions_get_the_same_verdicts_at_both_levels() {
    let mut ir = "declare void @external(i32)\n".to_owned();
    for (seed, code) in (0..700).map(|seed| (seed, Program::random(seed))) {
        // The translator merges parallel edges.
        if !code.graph().successor_lists().iter().any(|list| matches!(list[..], [a, b] if a == b)) {
            ir += &as_llvm_ir(&code, seed);
        }
    }
    for triple in TRIPLES {
        let compared = assert_same_verdicts(&ir, triple);
        println!("{triple}: {compared} instructions");
        assert!(compared > 1500);
    }
}
