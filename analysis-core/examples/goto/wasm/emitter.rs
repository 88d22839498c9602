//! The emitter: from [`Statements`] to Wasm's `block`, `loop`, `if` and `br_table`.

use meetpoint::structure::statements::{Options, Statement, Statements, Style};
use wasm_encoder::BlockType::Empty;
use wasm_encoder::Instruction::{self, *};

use super::{FLAG, Lowering};

pub fn emit(code: &Lowering<'_>) -> Vec<Instruction<'static>> {
    // Parallel edges may pass different arguments.
    let all = Statements::new(code.function, Options::from(Style::Labelled).with_edges_apart());
    // Each with how many scopes and how many of Wasm's labels are around it, and what follows it.
    let mut sequences = vec![(all.tree(), 0, 0, vec![End])];
    // `outside` has, for each open scope, how many labels are around it.
    let (mut out, mut outside, mut last) = (Vec::new(), Vec::new(), 0);
    while let Some((mut rest, scopes, labels, after)) = sequences.pop() {
        let Some(statement) = rest.next() else {
            out.extend(after);
            continue;
        };
        sequences.push((rest, scopes, labels, after));
        outside.splice(scopes.., [labels]);
        let exit = |depth: u32| labels - 1 - outside[scopes - 1 - depth as usize];
        let mut open = |body, own, after| sequences.push((body, scopes + 1, labels + own, after));
        match statement {
            Statement::Code(block) => {
                out.extend(code.block(block));
                last = block;
            }
            Statement::Set { value, .. } => out.extend([I32Const(value as i32), LocalSet(FLAG)]),
            Statement::Break(depth) => out.push(Br(exit(depth))),
            Statement::Continue(depth) => out.push(Br(exit(depth) - 1)),
            Statement::Block(body) => {
                out.push(Block(Empty));
                open(body, 1, vec![End]);
            }
            Statement::Loop { body, .. } => {
                out.extend([Block(Empty), Loop(Empty)]);
                open(body, 2, vec![Br(0), End, End]);
            }
            Statement::Branch { flag: None, mut arms, .. } => {
                let [a, b] = [(); 2].map(|()| arms.next().expect("a block has two ways"));
                let [first, second] = [&a, &b].map(|arm| code.edge(last, arm.cases[0] as usize));
                out.extend([I64Eqz].into_iter().chain((a.cases == [0]).then_some(I32Eqz)));
                out.extend([If(Empty)].into_iter().chain(first));
                let needs_else = !(second.is_empty() && b.body.is_empty());
                open(b.body, 1, vec![End]);
                open(a.body, 1, needs_else.then_some(Else).into_iter().chain(second).collect());
            }
            // A label for the whole branch, and within it one that ends at each arm.
            Statement::Branch { arms, .. } => {
                let arms = Vec::from_iter(arms);
                let mut table = vec![0; arms.len()];
                out.extend(vec![Block(Empty); arms.len() + 1]);
                for (arm, later) in arms.into_iter().rev().zip(0..) {
                    table[arm.cases[0] as usize] = table.len() as u32 - 1 - later;
                    open(
                        arm.body,
                        later + 1,
                        if later > 0 { vec![Br(later), End] } else { vec![End] },
                    );
                }
                let default = table.pop().expect("a branch has arms");
                out.extend([LocalGet(FLAG), BrTable(table.into(), default), End]);
            }
        }
    }
    out
}
