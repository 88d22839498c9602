//! Moving a cut or a test of a join onto the edges into it, where each edge undoes or decides that.
//!
//! Rust keeps a `bool` in a byte and C a `char` in an `int`, and a comparison of tuples tests a join of three-way
//! compares. All three then need no more than the narrow value.

use alloc::vec::Vec;

use meetpoint::edit::{Inst, Value};
use meetpoint::meaning::{Constant, Flags, Op};

use super::walk::Walk;

/// The most edges into the join, the most joins that are searched for it, and the most that may read it.
const MOST_EDGES: usize = 8;
const MOST_JOINS: usize = 64;
const MOST_USES: usize = 2;

impl Walk<'_> {
    /// A join that can replace `inst`, a `Trunc` or a `Compare`.
    pub(super) fn narrowed_join(&mut self, inst: Inst) -> Option<Value> {
        let editor = &*self.editor;
        let (op, join, result) = (editor.op(inst), editor.operand(inst, 0), editor.result(inst)?);
        let block = editor.definition(join).map_or(editor.home(join), |_| None)?;
        let (ty, other) = (editor.ty(result), editor.operands_of(inst).nth(1));
        if editor.use_count(join) > MOST_USES
            || editor.is_entry(block)
            || editor.in_degree(block) > MOST_EDGES
            || other.is_some_and(|it| editor.int(it).is_none())
            || !editor.can_make(op, Flags::NONE, ty)
        {
            return None;
        }
        let index = editor.joins(block).iter().take(MOST_JOINS).position(|&it| it == join)?;
        let inputs =
            editor.incoming_edges(block).map(|edge| (edge.from, editor.input(edge, index)));
        let undoes = |input| match editor.definition(input).map(|it| (it, editor.op(it))) {
            Some((it, Op::ZExt | Op::SExt)) => {
                op == Op::Trunc && editor.ty(editor.operand(it, 0)) == ty
            }
            Some((_, Op::ThreeWay(_))) => op != Op::Trunc,
            _ => false,
        };
        let is_simple = |input| {
            matches!(
                editor.constant(input),
                Some(Constant::Int(_) | Constant::Undef(_) | Constant::Poison(_))
            )
        };
        let folds =
            |(from, input)| editor.start(from).is_some() && (undoes(input) || is_simple(input));
        // Constants alone are for jump threading.
        if !inputs.clone().all(folds) || op != Op::Trunc && !inputs.clone().any(|it| undoes(it.1)) {
            return None;
        }
        let (inputs, mut made) = (Vec::from_iter(inputs), Vec::new());
        for (index, &(from, input)) in inputs.iter().enumerate() {
            // Parallel edges must pass the same.
            if let Some(twin) = inputs[..index].iter().position(|&it| it == (from, input)) {
                made.push(made[twin]);
                continue;
            }
            let operands = Vec::from_iter([input].into_iter().chain(other));
            let value =
                self.editor.build(self.editor.terminator(from), op, Flags::NONE, ty, &operands)?;
            self.apply_rules(self.editor.definition(value)?);
            made.push(value);
        }
        let mut made = made.into_iter();
        self.editor.add_join(block, result, |_| made.next().expect("each edge has an input"))
    }
}
