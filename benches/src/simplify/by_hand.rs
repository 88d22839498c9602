//! A simplifier for one IR, as its author would write it. It shares no algorithm with the library.
//!
//! One walk of the dominator tree drops trivial parameters, folds, numbers values and folds branches.
//! Then unreachable blocks and dead code go, and chains of blocks are merged.

use std::mem;

use meetpoint::meaning::Type;
use smallvec::SmallVec;

use super::ir::{Block, Function, Inst, Map, Opcode};

/// For each block, the sources and slots of the edges into it.
type Incoming = Vec<SmallVec<[(usize, usize); 2]>>;

pub fn simplify(function: &mut Function) {
    walk(function);
    let order = reverse_postorder(function);
    let incoming = incoming_edges(function, &order);
    for block in (1..incoming.len()).filter(|&block| incoming[block].is_empty()) {
        function.blocks[block] = Block::default();
    }
    remove_dead_code(function, &order, &incoming);
    merge_chains(function, &order, &incoming);
}

fn reverse_postorder(function: &Function) -> Vec<usize> {
    let mut is_seen = vec![false; function.blocks.len()];
    let mut order = Vec::with_capacity(is_seen.len());
    let mut stack = vec![(0, function.targets(0).iter())];
    while let Some((block, targets)) = stack.last_mut() {
        match targets.find(|target| !mem::replace(&mut is_seen[target.block], true)) {
            Some(target) => stack.push((target.block, function.targets(target.block).iter())),
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

fn incoming_edges(function: &Function, order: &[usize]) -> Incoming {
    let mut incoming = vec![SmallVec::new(); function.blocks.len()];
    for &block in order {
        for (slot, target) in function.targets(block).iter().enumerate() {
            incoming[target.block].push((block, slot));
        }
    }
    incoming
}

/// Cooper, Harvey and Kennedy's algorithm. The result names blocks by their positions in `order`.
fn immediate_dominators(order: &[usize], positions: &[usize], incoming: &Incoming) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let (mut parents, mut has_changed) = (vec![UNKNOWN; order.len()], true);
    parents[0] = 0;
    while mem::take(&mut has_changed) {
        for (position, &block) in order.iter().enumerate().skip(1) {
            let intersect = |mut a: usize, mut b: usize| {
                while a != b {
                    (a, b) = (parents[a.max(b)], a.min(b));
                }
                a
            };
            let sources = incoming[block].iter().map(|&(from, _)| positions[from]);
            let parent = sources.filter(|&from| parents[from] != UNKNOWN).reduce(intersect);
            let parent = parent.expect("an earlier block leads here");
            has_changed |= mem::replace(&mut parents[position], parent) != parent;
        }
    }
    parents
}

struct Walk<'f> {
    function: &'f mut Function,
    incoming: Incoming,
    positions: Vec<usize>,
    /// What stands for each value that has been replaced.
    aliases: Vec<Option<usize>>,
    /// Each expression with its value and block. It is in scope while that block is open.
    expressions: Map<Expression, (usize, usize)>,
    is_open: Vec<bool>,
}

type Expression = (Opcode, Option<Type>, SmallVec<[usize; 4]>);

fn walk(function: &mut Function) {
    let order = reverse_postorder(function);
    let incoming = incoming_edges(function, &order);
    let mut positions = vec![0; function.blocks.len()];
    order.iter().enumerate().for_each(|(position, &block)| positions[block] = position);
    let parents = immediate_dominators(&order, &positions, &incoming);
    // Children are in reverse postorder, so a block is met after the sources of its forward edges.
    let (mut first_child, mut sibling) = (vec![None; order.len()], vec![None; order.len()]);
    for position in (1..order.len()).rev() {
        sibling[position] = first_child[parents[position]].replace(position);
    }
    let mut walk = Walk {
        aliases: vec![None; function.insts.len()],
        expressions: Map::with_capacity_and_hasher(function.insts.len() / 2, Default::default()),
        is_open: vec![false; function.blocks.len()],
        function,
        incoming,
        positions,
    };
    walk.visit(0);
    let mut path = vec![0];
    while let Some(&position) = path.last() {
        if let Some(child) = first_child[position] {
            first_child[position] = sibling[child];
            walk.visit(order[child]);
            path.push(child);
        } else {
            walk.is_open[order[position]] = false;
            path.pop();
        }
    }
}

impl Walk<'_> {
    fn visit(&mut self, block: usize) {
        if block != 0 && self.incoming[block].is_empty() {
            return self.detach(block);
        }
        self.is_open[block] = true;
        self.drop_trivial_parameters(block);
        let mut insts = mem::take(&mut self.function.blocks[block].insts);
        insts.retain(|&id| {
            self.aliases[id] = self.replacement(block, id);
            self.aliases[id].is_none()
        });
        self.function.blocks[block].insts = insts;
        self.fold_branch(block);
    }

    /// Gives them aliases. They go with the dead code.
    fn drop_trivial_parameters(&mut self, block: usize) {
        let edges = &self.incoming[block];
        // Otherwise an argument could be replaced later, and an alias would need a second step.
        if !edges.iter().any(|&(from, _)| self.positions[from] < self.positions[block]) {
            return;
        }
        for (index, &parameter) in self.function.blocks[block].parameters.iter().enumerate() {
            let passed = |&(from, slot): &(usize, usize)| {
                resolve(&self.aliases, self.function.targets(from)[slot].arguments[index])
            };
            let mut others = edges.iter().map(passed).filter(|&it| it != parameter);
            self.aliases[parameter] = others.next().filter(|&first| others.all(|it| it == first));
        }
    }

    /// Resolves the operands of an instruction, and finds a value that it equals.
    fn replacement(&mut self, block: usize, id: usize) -> Option<usize> {
        let Inst { opcode, operands, targets, .. } = &mut self.function.insts[id];
        let arguments = targets.iter_mut().flat_map(|target| &mut target.arguments);
        operands.iter_mut().chain(arguments).for_each(|it| *it = resolve(&self.aliases, *it));
        if opcode.has_effect() || matches!(opcode, Opcode::Slot(_)) {
            return None;
        }
        order_operands(self.function, id);
        fold(self.function, id).or_else(|| identity(self.function, id)).or_else(|| {
            let Inst { opcode, ty, operands, .. } = &self.function.insts[id];
            let key = (*opcode, *ty, SmallVec::from_slice(operands));
            let entry = self.expressions.entry(key).or_insert((id, block));
            if !self.is_open[entry.1] {
                *entry = (id, block);
            }
            Some(entry.0).filter(|&found| found != id)
        })
    }

    fn fold_branch(&mut self, block: usize) {
        let last = self.function.terminator(block);
        let Inst { opcode, operands, .. } = &self.function.insts[last];
        let condition = operands.first().and_then(|&it| number(self.function, it));
        let slot = match (opcode, condition) {
            (Opcode::If, Some(condition)) => usize::from(condition == 0),
            (Opcode::Switch, Some(_)) => {
                operands[1..].iter().position(|&case| case == operands[0]).map_or(0, |it| it + 1)
            }
            _ => return,
        };
        self.detach(block);
        let branch = &mut self.function.insts[last];
        branch.opcode = Opcode::Jump;
        branch.operands.clear();
        branch.targets.swap(0, slot);
        branch.targets.truncate(1);
        self.incoming[branch.targets[0].block].push((block, 0));
    }

    /// Forgets the edges out of `block`.
    fn detach(&mut self, block: usize) {
        for target in self.function.targets(block) {
            self.incoming[target.block].retain(|edge| edge.0 != block);
        }
    }
}

fn resolve(aliases: &[Option<usize>], id: usize) -> usize {
    aliases.get(id).copied().flatten().unwrap_or(id)
}

fn number(function: &Function, id: usize) -> Option<i64> {
    match function.insts[id].opcode {
        Opcode::Number(number) => Some(number),
        _ => None,
    }
}

fn width(function: &Function, id: usize) -> Option<u16> {
    function.insts[id].ty?.width().filter(|&width| width <= 64)
}

/// Puts the operands of a commutative operation in order, with a constant last.
fn order_operands(function: &mut Function, id: usize) {
    use Opcode::*;
    let inst = &function.insts[id];
    let rank = |index: usize| {
        let operand: usize = inst.operands[index];
        (function.insts[operand].opcode.is_constant(), operand)
    };
    if matches!(inst.opcode, Add | Mul | And | Or | Xor | Eq | Ne) && rank(0) > rank(1) {
        function.insts[id].operands.swap(0, 1);
    }
}

fn fold(function: &mut Function, id: usize) -> Option<usize> {
    use Opcode::*;
    let Inst { opcode, operands, .. } = &function.insts[id];
    let (a, b) = (number(function, *operands.first()?)?, number(function, *operands.last()?)?);
    let bits = width(function, operands[0])?;
    let [ua, ub] = [a, b].map(|it| it as u64 & (u64::MAX >> (64 - bits)));
    let amount = ub % u64::from(bits);
    let result = match opcode {
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl => a << amount,
        LShr => (ua >> amount) as i64,
        AShr => a >> amount,
        Eq => (a == b).into(),
        Ne => (a != b).into(),
        Ult => (ua < ub).into(),
        Ule => (ua <= ub).into(),
        Ugt => (ua > ub).into(),
        Uge => (ua >= ub).into(),
        Slt => (a < b).into(),
        Sle => (a <= b).into(),
        Sgt => (a > b).into(),
        Sge => (a >= b).into(),
        Trunc | SExt => a,
        ZExt => ua as i64,
        _ => return None,
    };
    Some(function.number(width(function, id)?, result))
}

fn identity(function: &mut Function, id: usize) -> Option<usize> {
    use Opcode::*;
    let Inst { opcode, ty, operands, .. } = &function.insts[id];
    // The value that `wide` extends.
    let narrow = |wide: usize| {
        let Inst { opcode, operands, .. } = &function.insts[wide];
        let narrow = *operands.first().filter(|_| matches!(opcode, ZExt | SExt))?;
        Some(narrow).filter(|&it| function.insts[it].ty == *ty)
    };
    match (*opcode, &operands[..]) {
        (Trunc, &[a]) => narrow(a),
        (Select, &[_, a, b]) if a == b => Some(a),
        (Select, &[condition, a, b]) => Some(if number(function, condition)? != 0 { a } else { b }),
        (And | Or, &[a, b]) if a == b => Some(a),
        (Sub | Xor | Ne, &[a, b]) if a == b => Some(function.number(width(function, id)?, 0)),
        (Eq, &[a, b]) if a == b => Some(function.number(width(function, id)?, 1)),
        (opcode, &[a, b]) => match (opcode, number(function, b)?) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr | Offset, 0) | (Mul, 1) | (And, -1) => {
                Some(a)
            }
            (Mul | And, 0) | (Or, -1) => Some(b),
            (Ne, 0) => narrow(a),
            _ => None,
        },
        _ => None,
    }
}

fn remove_dead_code(function: &mut Function, order: &[usize], incoming: &Incoming) {
    let (mut is_live, mut pending) = (vec![false; function.insts.len()], Vec::<usize>::new());
    let mut homes = vec![(0, 0); function.insts.len()];
    pending.extend(&function.blocks[0].parameters);
    for &block in order {
        let Block { parameters, insts } = &function.blocks[block];
        parameters.iter().enumerate().for_each(|(index, &id)| homes[id] = (block, index));
        pending.extend(insts.iter().filter(|&&id| function.insts[id].opcode.has_effect()));
    }
    while let Some(id) = pending.pop() {
        if mem::replace(&mut is_live[id], true) {
            continue;
        }
        pending.extend(&function.insts[id].operands);
        if function.insts[id].opcode == Opcode::Parameter {
            let (block, index) = homes[id];
            let passed = |&(from, slot): &(_, usize)| function.targets(from)[slot].arguments[index];
            pending.extend(incoming[block].iter().map(passed));
        }
    }
    for &block in order {
        function.blocks[block].insts.retain(|&id| is_live[id]);
        if function.blocks[block].parameters.iter().all(|&id| is_live[id]) {
            continue;
        }
        for &(from, slot) in &incoming[block] {
            let last = function.terminator(from);
            let mut parameters = function.blocks[block].parameters.iter();
            let arguments = &mut function.insts[last].targets[slot].arguments;
            arguments.retain(|_| parameters.next().is_some_and(|&id| is_live[id]));
        }
        function.blocks[block].parameters.retain(|&id| is_live[id]);
    }
}

fn merge_chains(function: &mut Function, order: &[usize], incoming: &Incoming) {
    for &block in order {
        while let Some(&last) = function.blocks[block].insts.last() {
            let Inst { opcode: Opcode::Jump, targets, .. } = &function.insts[last] else { break };
            let next = targets[0].block;
            if incoming[next].len() > 1 || !targets[0].arguments.is_empty() {
                break;
            }
            let insts = mem::take(&mut function.blocks[next].insts);
            function.blocks[block].insts.pop();
            function.blocks[block].insts.extend(insts);
        }
    }
}

#[cfg(test)]
mod tests {
    use meetpoint::edit::Editor;
    use meetpoint_llvm::Module;

    use super::*;

    #[test]
    fn it_folds_numbers_and_cleans_up() {
        let text = "define i8 @f(i8 %x) {
            entry: %sum = add i8 200, 100
              %c = icmp ult i8 %sum, 45
              %a = mul i8 %x, 3
              br i1 %c, label %then, label %else
            then: %b = mul i8 3, %x
              br label %end
            else: br label %end
            end: %p = phi i8 [%b, %then], [0, %else]
              %zero = sub i8 %p, %a
              %r = or i8 %zero, %x
              ret i8 %r\n}";
        let (module, mut editor) = (Module::parse(text).unwrap(), Editor::default());
        editor.read(&module.functions().next().unwrap().parse().unwrap()).unwrap();
        let mut function = Function::convert(&editor);
        simplify(&mut function);
        assert_eq!(function.size(), 1);
        assert_eq!(function.insts[function.terminator(0)].operands, function.blocks[0].parameters);
    }
}
