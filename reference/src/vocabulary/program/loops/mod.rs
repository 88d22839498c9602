//! Random loops on small integers, which are run with every argument.

mod arithmetic;
mod counts;
mod expressions;
mod facts;
mod generate;
mod machine;

use meetpoint::edit::Editor;
use meetpoint::induction::LoopOf;
use meetpoint::ranges::RangesOf;

use super::Program;
use super::check::listing;
use crate::Failure;
use counts::Counts;
use facts::Facts;
use machine::{End, Machine};

/// How many blocks a run may take: enough for an 8-bit counter to go all the way round.
const FUEL: usize = 800;

/// A random function of nested loops, on integers of 8 and 16 bits and on pointers of 16.
///
/// It is run with each value of its first argument. The second goes through the extremes, and the
/// neighbours of the first.
///
/// ```
/// use meetpoint_reference::vocabulary::Loops;
///
/// let loops = Loops::random(0);
/// loops.check(|editor| _ = meetpoint_passes::loop_rotate(editor))?;
/// loops.check_facts(|editor| (editor.analyses().ranges(), editor.analyses().induction()))?;
/// # Ok::<(), meetpoint_reference::Failure>(())
/// ```
#[derive(Clone, Debug)]
pub struct Loops(Program);

/// How many answers of each kind said something, and were put to the test by a run.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Informative {
    /// Ranges at definitions that are not full.
    pub ranges: usize,
    /// Ranges that are narrower at a later point.
    pub narrowed: usize,
    /// Compares that two ranges alone do not decide.
    pub relations: usize,
    /// Induction variables.
    pub variables: usize,
    /// Those of them that are said not to wrap.
    pub no_wraps: usize,
    /// Loops with an exact count.
    pub counts: usize,
    /// Loops with only a bound.
    pub bounds: usize,
    /// Exits with a formula.
    pub formulas: usize,
}

impl Loops {
    /// A working copy of it. Each has the same ids.
    pub fn to_editor(&self) -> Editor {
        self.0.to_editor()
    }

    /// Checks what `analyze` says of a working copy.
    ///
    /// # Errors
    ///
    /// If a run contradicts an answer. The failure has the smallest program that was found to fail.
    pub fn check_facts(
        &self,
        analyze: impl Fn(&Editor) -> (RangesOf<Editor>, Vec<LoopOf<Editor>>),
    ) -> Result<Informative, Failure> {
        self.0.shrinking(|_, editor| {
            let (ranges, loops) = analyze(editor);
            let (mut facts, mut counts) =
                (Facts::new(editor, &ranges), Counts::new(editor, &loops));
            let machine = Machine::new(editor);
            for input in inputs() {
                let run = machine.run(input, FUEL, |moment, values| {
                    facts.check(moment, values).and_then(|()| counts.check(moment, values))
                });
                run.map_err(|fault| format!("for the arguments {input:?}: {fault}"))?;
            }
            let mut informative = Informative::default();
            facts.tally(&mut informative);
            counts.tally(&mut informative);
            Ok(informative)
        })
    }

    /// Checks what `pass` makes of it, and tells whether that changed it.
    ///
    /// # Errors
    ///
    /// If the result is not in SSA form, or shows something that the program could not.
    pub fn check(&self, pass: impl Fn(&mut Editor)) -> Result<bool, Failure> {
        self.0.shrinking(|program, before| {
            let mut after = program.to_editor();
            if !after.changes(&pass) {
                return Ok(false);
            }
            let verdict = after.verify().map_err(|fault| fault.to_string());
            let verdict = verdict.and_then(|()| compare(before, &after)).map(|()| true);
            verdict.map_err(|fault| format!("{fault}\nafter the pass:\n{}", listing(&after)))
        })
    }
}

fn inputs() -> impl Iterator<Item = [u8; 2]> {
    (0..=u8::MAX).map(|x| {
        let seconds =
            [0, 255, 127, 128, x, x.wrapping_add(1), x.wrapping_sub(1), x.wrapping_mul(37)];
        [x, seconds.get(usize::from(x % 11)).copied().unwrap_or(x / 16)]
    })
}

fn compare(before: &Editor, after: &Editor) -> Result<(), String> {
    let (before, after) = (Machine::new(before), Machine::new(after));
    for input in inputs() {
        let old = before.run(input, FUEL, |_, _| Ok(()))?;
        if old.end == End::Undefined || old.has_chosen {
            continue;
        }
        let is_cut = old.end == End::Cut;
        let new = after.run(input, if is_cut { FUEL } else { 4 * FUEL }, |_, _| Ok(()))?;
        let fail = |fault| Err(format!("for the arguments {input:?}: {fault}"));
        let mut pairs = old.shown.iter().zip(&new.shown).enumerate();
        if let Some((index, (a, b))) = pairs.find(|(_, (a, b))| a.is_some() && a != b) {
            return fail(format!("call {index} is given {b:?}, and was given {a:?}"));
        }
        let (was, is) = ((old.end, old.shown.len()), (new.end, new.shown.len()));
        // What lies beyond the end of the first run may be anything.
        if if is_cut { new.end != End::Cut && is.1 < was.1 } else { is != was } {
            return fail(format!("the end and the number of calls are {is:?}, and were {was:?}"));
        }
    }
    Ok(())
}
