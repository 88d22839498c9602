//! A graph as a function in each textual IR. Block 0 must be its only entry.

use cranelift_codegen::ir::Function;
use meetpoint_reference::Graph;

/// The same graph after a new entry, for the IRs that allow no edge into theirs.
pub fn after_new_entry(graph: &Graph) -> Graph {
    let shifted = graph.blocks().map(|b| graph.successors(b).iter().map(|to| to + 1).collect());
    Graph::new([0], [vec![1]].into_iter().chain(shifted))
}

/// The same graph with the first of each group of parallel edges, for the IRs that allow no more.
pub fn without_parallel_edges(graph: &Graph) -> Graph {
    let firsts = |block| {
        let targets = graph.successors(block);
        (0..targets.len()).filter(|&i| !targets[..i].contains(&targets[i])).map(|i| targets[i])
    };
    Graph::new(graph.entries().to_vec(), graph.blocks().map(firsts))
}

fn each_block(graph: &Graph, text: impl Fn(usize, &[usize]) -> String) -> String {
    graph.blocks().map(|block| text(block, graph.successors(block))).collect()
}

fn numbered(targets: &[usize], text: impl Fn(usize, usize) -> String) -> Vec<String> {
    targets.iter().enumerate().map(|(index, &to)| text(index, to)).collect()
}

/// Blocks are named `bb.N`, as in MIR.
pub fn llvm_ir(name: &str, graph: &Graph) -> String {
    let body = each_block(graph, |block, targets| {
        let terminator = match targets {
            [] if block % 3 == 0 => "unreachable".to_owned(),
            [] => "ret void".to_owned(),
            [to] => format!("br label %bb.{to}"),
            [yes, no] => format!("br i1 %c, label %bb.{yes}, label %bb.{no}"),
            [default, cases @ ..] => {
                let cases = numbered(cases, |key, to| format!("i32 {key}, label %bb.{to}"));
                format!("switch i32 %k, label %bb.{default} [ {} ]", cases.join(" "))
            }
        };
        format!("bb.{block}:\n  {terminator}\n")
    });
    format!("define void @{name}(i1 %c, i32 %k) {{\n{body}}}\n")
}

/// LLVM refuses a block that lists a successor twice, so two branches to one block make one edge.
pub fn mir(name: &str, graph: &Graph) -> String {
    let body = each_block(graph, |block, targets| {
        let code = match targets {
            [] => "RET 0".to_owned(),
            [to] => format!("JMP_1 %bb.{to}"),
            [yes, no] => format!("JCC_1 %bb.{yes}, 4, implicit undef $eflags\n    JMP_1 %bb.{no}"),
            _ => {
                let is_first = |&(slot, to): &(usize, &usize)| !targets[..slot].contains(to);
                let firsts = targets.iter().enumerate().filter(is_first);
                let list: Vec<_> = firsts.map(|(_, to)| format!("%bb.{to}")).collect();
                format!("successors: {}\n    JMP64r undef $rax", list.join(", "))
            }
        };
        format!("  bb.{block}:\n    {code}\n")
    });
    format!("---\nname: {name}\nbody: |\n{body}...\n")
}

pub fn sparse(graph: &Graph) -> String {
    let body = each_block(graph, |block, targets| {
        let terminator = match targets {
            [] => "ret".to_owned(),
            [to] => format!("br .L{to}"),
            [yes, no] => format!("cbr %arg1, .L{yes}, .L{no}"),
            [cases @ .., default] => {
                let cases = numbered(cases, |key, to| format!("{key} -> .L{to}"));
                format!("switch.32 %arg1, {}, default -> .L{default}", cases.join(", "))
            }
        };
        let start = if block == 0 { "\t<entry-point>\n" } else { "" };
        format!(".L{block}:\n{start}\t{terminator}\n\n")
    });
    format!("f:\n{body}")
}

/// A Cranelift function with every kind of branch, in which block `n` is `block{2n}`, so that the
/// odd numbers are detached blocks.
///
/// Each block has a parameter, computes a sum, and makes an alias of the sum. Wherever it needs an
/// operand, it takes the alias made by the block that `source` picks for it. The entry, which has
/// no predecessor in valid code, uses its own parameter.
pub fn clif(graph: &Graph, source: impl Fn(usize) -> usize) -> Function {
    let body = each_block(graph, |block, targets| {
        let [parameter, sum, alias] = [0, 1, 2].map(|offset| format!("v{}", 3 * block + offset));
        let operand =
            || if block == 0 { "v0".to_owned() } else { format!("v{}", 3 * source(block) + 2) };
        let call = |to: usize| {
            format!(
                "block{}({})",
                2 * to,
                if to.is_multiple_of(2) { operand() } else { sum.clone() }
            )
        };
        let terminator = match targets {
            [] if block % 3 == 0 => "trap user1".to_owned(),
            [] => format!("return {}", operand()),
            [handlers @ .., normal] if block % 4 == 1 => {
                let mut items = numbered(handlers, |tag, to| format!("tag{tag}: {}", call(to)));
                items.insert(0, format!("context {}", operand()));
                format!("try_call fn0(), sig0, block{}(ret0), [{}]", 2 * normal, items.join(", "))
            }
            [to] => format!("jump {}", call(*to)),
            [yes, no] => format!("brif {alias}, {}, {}", call(*yes), call(*no)),
            [default, cases @ ..] => {
                let table = numbered(cases, |_, to| call(to)).join(", ");
                format!("br_table {}, {}, [{table}]", operand(), call(*default))
            }
        };
        let code = format!("{sum} = iadd.i32 {parameter}, {}\n{alias} -> {sum}", operand());
        format!("block{}({parameter}: i32):\n{code}\n{terminator}\n", 2 * block)
    });
    let preamble = "sig0 = () -> i32 tail\nfn0 = %g sig0";
    parse_clif(&format!("function %f(i32) -> i32 tail {{\n{preamble}\n{body}}}"))
}

pub fn parse_clif(text: &str) -> Function {
    cranelift_reader::parse_functions(text).unwrap_or_else(|e| panic!("{e}\n{text}")).remove(0)
}
