//! Comparing the runs before and after a pass, and shrinking a program on which they differ.

use meetpoint::edit::Editor;
use meetpoint::meaning::{Access, Constant, Object, Op, Type};

use super::Program;
use super::bytes::{Byte, show};
use super::callee::Callee;
use super::machine::{End, Event, Kind, Machine};
use super::world::{Input, STATE};
use crate::Failure;

/// How many inputs a program is run on.
pub(super) const INPUTS: u64 = 4;

impl Program {
    /// Checks what `pass` makes of it. Tells whether that changed it, and some run was fit to judge.
    ///
    /// # Errors
    ///
    /// If the result is not in SSA form, or shows something that the program could not. The failure
    /// has the smallest program that was found to fail.
    pub fn check(&self, pass: impl Fn(&mut Editor)) -> Result<bool, Failure> {
        self.shrinking(|program, before| {
            let mut after = program.to_editor();
            if !after.changes(&pass) {
                return Ok(false);
            }
            let verdict = after.verify().map_err(|fault| fault.to_string());
            let verdict = verdict.and_then(|()| program.compare(before, &after));
            verdict.map_err(|fault| format!("{fault}\nafter the pass:\n{}", listing(&after)))
        })
    }

    fn compare(&self, before: &Editor, after: &Editor) -> Result<bool, String> {
        let mut is_judged = false;
        for number in 0..INPUTS {
            let input = Input::new(number, self);
            let (old, End::Finished | End::Cut) = Machine::run(before, &input, None) else {
                continue;
            };
            let (new, end) = Machine::run(after, &input, Some(&old.events));
            let arguments = input.arguments.map(|it| it.to_string()).join(", ");
            let fail = |fault| Err(format!("for the arguments {arguments}: {fault}"));
            if let Some(fault) = old.events.iter().zip(&new.events).find_map(difference) {
                return fail(fault);
            } else if let (End::Undefined(inst), Some(_)) = (end, old.events.get(new.events.len()))
            {
                return fail(format!("{inst:?} is undefined behaviour"));
            }
            let ends = |event: &Event| !matches!(event.kind, Kind::Call(_));
            let added = new.written.keys().filter(|it| !old.written.contains_key(it));
            let added = added.filter_map(|&(object, offset)| match object {
                Object::Variable(number) if input.outside.contains(&object) => {
                    Some((number, offset))
                }
                _ => None,
            });
            if let Some((number, offset)) =
                added.min().filter(|_| old.events.last().is_some_and(ends))
            {
                return fail(format!(
                    "byte {offset} of Variable({number}) is written, and was not"
                ));
            }
            is_judged = true;
        }
        Ok(is_judged)
    }

    /// The verdict of `judge`, which is given a program and a working copy of it.
    pub(super) fn shrinking<T>(
        &self,
        judge: impl Fn(&Self, &Editor) -> Result<T, String>,
    ) -> Result<T, Failure> {
        judge(self, &self.to_editor()).map_err(|mut fault| {
            let (mut program, mut has_shrunk) = (self.clone(), true);
            while std::mem::take(&mut has_shrunk) {
                for (id, way) in
                    (0..self.lines.len()).rev().flat_map(|id| (0..4).map(move |way| (id, way)))
                {
                    let Some(smaller) = program.cut(id, way) else { continue };
                    if let Ok(Err(found)) = smaller.read().map(|editor| judge(&smaller, &editor)) {
                        (program, fault, has_shrunk) = (smaller, found, true);
                    }
                }
            }
            Failure::new(format!("{fault}\nthe program:\n{}", listing(&program.to_editor())))
        })
    }

    /// It with one line gone or simpler, in one of four ways. The result may be invalid.
    fn cut(&self, id: usize, way: usize) -> Option<Self> {
        let home = self.blocks.iter().position(|block| block.lines.contains(&id))?;
        let mut new = self.clone();
        let (block, line) = (&mut new.blocks[home], &mut new.lines[id]);
        let (is_last, op) = (block.lines.last() == Some(&id), line.description.op());
        line.description.clear();
        let none: [usize; 0] = [];
        match (way, line.result) {
            (0, _) if !is_last && op != Op::Opaque => block.lines.retain(|&it| it != id),
            (1, Some(ty @ Type::Int(width))) if !matches!(op, Op::Copy | Op::Opaque) => {
                line.description.constant(Constant::int(width, (ty != STATE).into()));
            }
            (0, _) if !block.edges.is_empty() => {
                block.edges.clear();
                line.description.set(Op::Return, none);
            }
            _ if is_last
                && (1..=block.edges.len()).contains(&way)
                && op != Op::Jump
                && (op, way) != (Op::Call, 2) =>
            {
                block.edges = vec![block.edges.swap_remove(way - 1)];
                line.description.set(Op::Jump, none);
            }
            _ => return None,
        }
        Some(new)
    }
}

fn difference((old, new): (&Event, &Event)) -> Option<String> {
    let compare = |what: String, a: &[Byte], b: &[Byte]| {
        let is_right = a.len() == b.len() && a.iter().zip(b).all(|(a, &b)| a.may_become(b));
        (!is_right)
            .then(|| format!("at {:?}, {what}\n  was {}\n  is  {}", old.kind, show(a), show(b)))
    };
    if old.kind != new.kind {
        return Some(format!("{:?} takes the place of {:?}", new.kind, old.kind));
    }
    let mut objects = old.memory.iter().zip(&new.memory);
    compare("what is passed".into(), &old.values, &new.values)
        .or_else(|| objects.find_map(|(a, b)| compare(format!("{:?}", a.0), &a.1, &b.1)))
}

/// The editor's own text for the reachable blocks, with what that leaves out.
pub(super) fn listing(editor: &Editor) -> String {
    let (text, mut listing) = (editor.to_string(), String::new());
    let mut lines = text.lines();
    for block in editor.layout() {
        let mut own = format!("{}\n", lines.next().unwrap_or_default());
        for (inst, line) in editor.lines(block).zip(&mut lines) {
            own += &format!("{line}  ; {inst:?}");
            let Access { size, align, .. } = *editor.access(inst);
            own.extend((align > 0).then(|| format!(", size {size}, align {align}")));
            own.extend(editor.tags(inst).map(|tags| format!(", {tags:?}")));
            own.extend(editor.callee(inst).map(|it| format!(", {:?}", Callee::new(it))));
            own.push('\n');
        }
        listing.extend(editor.dominators().is_reachable(block).then_some(own));
    }
    listing
}
