//! Rewriting all the functions of a module together.

use std::sync::{Arc, Mutex, PoisonError};

use meetpoint::calls::{Linkage, Member};
use meetpoint::edit::{Editor, OriginsOf, PackedEditor, Refusal};

use super::{Rewrite, print};
use crate::error::{Error, Result};
use crate::{Function, FunctionText, Module, Span};

/// The functions that have been inlined into one, as they were read, in the order of their numbers.
#[derive(Clone, Copy, Default)]
pub(super) struct Callees<'f>(&'f [(u32, Arc<Function<'f>>)]);

impl<'f> Callees<'f> {
    pub(super) fn get(self, number: u32) -> Option<&'f Function<'f>> {
        Some(&self.0[self.0.binary_search_by_key(&number, |it| it.0).ok()?].1)
    }
}

/// Parsed functions take five times the memory of their text. Those of a larger module are dropped once they
/// are read, which costs 4% more time.
const MOST_BYTES_KEPT_PARSED: usize = 4 << 20;

/// A function whose text is needed to print others, or itself. Unless it was kept, it is parsed again for the
/// first that needs it. It is dropped after the last.
struct Shared<'m> {
    text: FunctionText<'m>,
    users: usize,
    parsed: Option<Arc<Function<'m>>>,
}

impl<'m> Shared<'m> {
    fn take(&mut self) -> Result<Arc<Function<'m>>> {
        let parsed = self.parsed.take().map_or_else(|| self.text.parse().map(Arc::new), Ok)?;
        self.users -= 1;
        self.parsed = (self.users > 0).then(|| parsed.clone());
        Ok(parsed)
    }
}

/// By function: its working copy, its origins, and itself if it is kept.
type Read<'m> = (
    Vec<Member<PackedEditor>>,
    Vec<Option<OriginsOf<Function<'m>>>>,
    Vec<Option<Arc<Function<'m>>>>,
);

/// How [`Module::rewrites`] does its work.
pub trait Driver: Sync {
    /// Why it may stop.
    type Error: From<Error>;

    /// Runs `job` on each of `items`, on any threads. Returns the results in order, or the first error.
    ///
    /// # Errors
    ///
    /// If a job fails.
    fn map<I: Send, T: Send>(
        &self,
        items: Vec<I>,
        job: impl Fn(I) -> std::result::Result<T, Self::Error> + Sync,
    ) -> std::result::Result<Vec<T>, Self::Error>;

    /// The [spans](crate::FunctionText::span) of the only functions that may change. The others can still be
    /// inlined, and may be faulty. No function is then removed.
    fn only(&self) -> Option<&[Span]> {
        None
    }

    /// Sees each `rewrite` as soon as it is printed.
    ///
    /// # Errors
    ///
    /// To stop the work, for example if the text grows too much.
    fn admit(&self, rewrite: &Rewrite) -> std::result::Result<(), Self::Error> {
        let _ = rewrite;
        Ok(())
    }
}

fn is_chosen(driver: &impl Driver, function: Span) -> bool {
    driver.only().is_none_or(|spans| spans.contains(&function))
}

struct Serial;

impl Driver for Serial {
    type Error = Error;

    fn map<I, T>(&self, items: Vec<I>, job: impl Fn(I) -> Result<T>) -> Result<Vec<T>> {
        items.into_iter().map(job).collect()
    }
}

/// A refusal names its function by its number.
type Outcome = std::result::Result<(), (u32, Refusal)>;

impl Module<'_> {
    /// Reads every function into a working copy, runs `edit` on them all, and returns the module's new
    /// text. [`rewrites`](Self::rewrites) can do that on several threads.
    ///
    /// # Errors
    ///
    /// As for [`Function::rewrite`], for any function. `edit` names the one that it refuses by its number.
    ///
    /// # Panics
    ///
    /// If that is not the number of a function with a body.
    pub fn rewrite(
        &self,
        edit: impl FnOnce(&mut [Member<PackedEditor>]) -> Outcome,
    ) -> Result<String> {
        Ok(self.write(self.rewrites(&Serial, edit)?))
    }

    /// Like [`rewrite`](Self::rewrite), but `driver` reads and prints the functions, and the new texts of
    /// those that changed are left for [`write`](Self::write).
    ///
    /// # Errors
    ///
    /// As for `rewrite`, or if the driver stops.
    ///
    /// # Panics
    ///
    /// As for `rewrite`.
    pub fn rewrites<D: Driver>(
        &self,
        driver: &D,
        edit: impl FnOnce(&mut [Member<PackedEditor>]) -> Outcome,
    ) -> std::result::Result<Vec<Rewrite>, D::Error> {
        let texts = self.members();
        let (mut editors, origins, kept) = read_members(&texts, driver)?;
        if let Err((number, refusal)) = edit(&mut editors) {
            let index = number as usize;
            let function = texts[index].body.expect("only a body can be refused").parse()?;
            let own = origins[index].as_ref().expect("only a body can be refused");
            return Err(function.refused(&own.packed_refusal(refusal)).into());
        }
        let all = texts.iter().zip(editors).enumerate();
        let changed = Vec::from_iter(all.filter_map(|(index, (text, editor))| {
            let text = text.body.filter(|it| is_chosen(driver, it.span()))?;
            let is_changed = editor.body.as_ref().is_none_or(PackedEditor::has_changed);
            Some((index, text, editor.body, origins[index].as_ref()?)).filter(|_| is_changed)
        }));
        let mut users = vec![0; texts.len()];
        for (index, editor) in changed.iter().filter_map(|it| Some((it.0, it.2.as_ref()?))) {
            users[index] += 1;
            editor.inlined_functions().into_iter().for_each(|callee| users[callee as usize] += 1);
        }
        let shared =
            Vec::from_iter(texts.iter().zip(users).zip(kept).map(|((member, users), parsed)| {
                member.body.map(|text| Mutex::new(Shared { text, users, parsed }))
            }));
        let parsed = |index: usize| {
            let shared = shared[index].as_ref().expect("only a body can be inlined");
            shared.lock().unwrap_or_else(PoisonError::into_inner).take()
        };
        driver.map(changed, |(index, text, editor, own)| {
            let Some(editor) = editor else { return Ok(Rewrite::removal(text)) };
            let callees = editor.inlined_functions().into_iter();
            let callees: Vec<_> =
                callees.map(|it| Ok((it, parsed(it as usize)?))).collect::<Result<_>>()?;
            let rewrite =
                parsed(index)?.rewritten(&mut editor.unpack(), own, Callees(&callees), &origins)?;
            driver.admit(&rewrite).map(|()| rewrite)
        })
    }
}

/// A function that is not chosen, and cannot be read, gets no body.
fn read_members<'m, D: Driver>(
    texts: &[Member<FunctionText<'m>>],
    driver: &D,
) -> std::result::Result<Read<'m>, D::Error> {
    let symbols = Mutex::new(Vec::from_iter(texts.iter().map(|member| member.symbol)));
    let changes = |member: &Member<FunctionText<'_>>| {
        member.body.is_some_and(|it| is_chosen(driver, it.span()))
    };
    let read = |number, text: FunctionText<'m>| {
        let (function, mut editor) = (text.parse()?, Editor::default());
        function.restrict(number, &mut symbols.lock().unwrap_or_else(PoisonError::into_inner));
        let origins = function.read_into(&mut editor)?;
        let is_kept = text.module.text.len() <= MOST_BYTES_KEPT_PARSED;
        Ok::<_, Error>((editor.pack(), (origins, is_kept.then(|| Arc::new(function)))))
    };
    let read = driver.map((0..).zip(texts).collect(), |(number, member)| {
        match member.body.map(|text| read(number, text)).transpose() {
            Err(error) if changes(member) => Err(error.into()),
            other => Ok(other.ok().flatten().unzip()),
        }
    })?;
    let symbols = symbols.into_inner().unwrap_or_else(PoisonError::into_inner);
    let members =
        symbols.into_iter().zip(texts).zip(read).map(|((mut symbol, text), (body, rest))| {
            symbol.is_named_elsewhere |= driver.only().is_some();
            // The body that runs will be the one that was read, not the one that the passes see.
            if !changes(text) && symbol.is_exact() {
                symbol.linkage = Linkage::Equivalent;
            }
            let (origins, kept) = rest.unzip();
            (Member { symbol, body }, origins, kept.flatten())
        });
    Ok(members.collect())
}

impl Function<'_> {
    /// Reads the function into `editor`.
    ///
    /// # Errors
    ///
    /// As for [`check_editable`](Self::check_editable).
    pub fn read_into(&self, editor: &mut Editor) -> Result<OriginsOf<Self>> {
        self.check_understood()?;
        editor.read(self).map_err(|it| self.unreadable(&it))
    }

    /// Prints what `editor` has made of the function. `all_origins` has, by their numbers, what reading the
    /// `callees` gave.
    pub(super) fn rewritten(
        &self,
        editor: &mut Editor,
        origins: &OriginsOf<Self>,
        callees: Callees<'_>,
        all_origins: &[Option<OriginsOf<Self>>],
    ) -> Result<Rewrite> {
        if !editor.has_changed() {
            return Ok(self.current_text());
        }
        let written = editor.written_in(origins, all_origins);
        let printed = written.and_then(|written| print::print(self, &written, callees));
        let print::Printed { text, history, numbers, .. } =
            printed.map_err(|it| self.refused(&it))?;
        Ok(Rewrite::changed(self.graph.definition, text, history, numbers))
    }
}
