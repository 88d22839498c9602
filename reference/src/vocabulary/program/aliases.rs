//! The answers of alias analysis, against what runs touch.

use std::collections::HashSet;

use meetpoint::edit::Editor;
use meetpoint::meaning::Object;
use meetpoint::memory::AliasInfoOf;

use super::Program;
use super::check::INPUTS;
use super::machine::{End, Machine, Visit};
use super::world::{Input, OWN, OWN_ARGUMENT};
use crate::Failure;

impl Program {
    /// Checks what `analyze` says of a working copy, and returns how many pairs of accesses that have run
    /// it tells apart.
    ///
    /// # Errors
    ///
    /// If two accesses that are said to be apart share a byte, or a callee finds an object that is said
    /// not to have escaped.
    pub fn check_aliases(
        &self,
        analyze: impl Fn(&Editor) -> AliasInfoOf<Editor>,
    ) -> Result<usize, Failure> {
        self.shrinking(|program, editor| {
            let (info, mut apart) = (analyze(editor), HashSet::new());
            for number in 0..INPUTS {
                let input = Input::new(number, program);
                let (mut run, End::Finished | End::Cut) = Machine::run(editor, &input, None) else {
                    continue;
                };
                run.visits.retain(|visit| !visit.places.is_empty());
                // Each pair is compared, and a long run mostly repeats itself.
                run.visits.truncate(60);
                for (index, a) in run.visits.iter().enumerate() {
                    check_escapes(editor, &info, a)?;
                    for b in
                        run.visits[..index].iter().filter(|b| b.inst != a.inst || b.time != a.time)
                    {
                        if are_apart(&info, a, b) {
                            if let Some(place) = a.places.iter().find(|it| b.places.contains(it)) {
                                return Err(format!(
                                    "{:?} and {:?} both touch {place:?}",
                                    b.inst, a.inst
                                ));
                            }
                            apart.insert((a.inst, b.inst));
                        }
                    }
                }
            }
            Ok(apart.len())
        })
    }
}

fn are_apart(info: &AliasInfoOf<Editor>, a: &Visit, b: &Visit) -> bool {
    let is_apart =
        |x| info.places(b.inst).iter().all(|y| info.separation_in_one_iteration(x, y).is_some());
    !info.may_overlap(a.inst, b.inst)
        || a.time == b.time && info.places(a.inst).iter().all(is_apart)
}

fn check_escapes(editor: &Editor, info: &AliasInfoOf<Editor>, visit: &Visit) -> Result<(), String> {
    let entry = editor.entry_blocks()[0];
    for &object in &visit.escaped {
        let pointer = match object {
            Object::Slot(index) => {
                let slot = editor.instructions_of(entry).find(|it| it.index() == index as usize);
                slot.and_then(|it| editor.result(it))
            }
            _ => (object == OWN).then(|| editor.joins(entry)[OWN_ARGUMENT]),
        };
        let place = pointer.map(|pointer| info.object_of(pointer));
        if place.is_some_and(|it| !info.escapes(&it) || !info.has_escaped(&it, visit.inst)) {
            return Err(format!("{object:?} has escaped at {:?}", visit.inst));
        }
    }
    Ok(())
}
