//! Rewriting all the functions of a module together.

use meetpoint::calls::{Linkage, Member};
use meetpoint::edit::{Editor, OriginsOf, Refusal};

use super::{Rewrite, print};
use crate::error::{Error, Result};
use crate::{Function, Module, Span};

/// The functions of a module by their numbers, as they were read.
#[derive(Clone, Copy, Default)]
pub(super) struct Callees<'f>(&'f [Member<Function<'f>>]);

impl<'f> Callees<'f> {
    pub(super) fn get(self, number: u32) -> Option<&'f Function<'f>> {
        self.0.get(number as usize)?.body.as_ref()
    }
}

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
    pub fn rewrite(&self, edit: impl FnOnce(&mut [Member<Editor>]) -> Outcome) -> Result<String> {
        Ok(self.write(self.rewrites(&Serial, edit)?))
    }

    /// Like [`rewrite`](Self::rewrite), but `driver` reads and prints the functions, and their new texts
    /// are left for [`write`](Self::write).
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
        edit: impl FnOnce(&mut [Member<Editor>]) -> Outcome,
    ) -> std::result::Result<Vec<Rewrite>, D::Error> {
        let functions = self.parse_members(driver)?;
        let is_chosen = |function: &Function<'_>| is_chosen(driver, function.span());
        let read = driver.map(functions.iter().collect(), |Member { symbol, body }| {
            let (mut symbol, mut editor) = (*symbol, Editor::default());
            let changes = body.as_ref().is_some_and(is_chosen);
            let origins = body.as_ref().map(|body| body.read_into(&mut editor)).transpose();
            let origins = origins.or_else(|error| if changes { Err(error) } else { Ok(None) })?;
            symbol.is_named_elsewhere |= driver.only().is_some();
            // The body that runs will be the one that was read, not the one that the passes see.
            if !changes && symbol.is_exact() {
                symbol.linkage = Linkage::Equivalent;
            }
            Ok((Member { symbol, body: origins.is_some().then_some(editor) }, origins))
        })?;
        let (mut editors, origins): (Vec<_>, Vec<_>) = read.into_iter().unzip();
        edit(&mut editors).map_err(|(number, refusal)| {
            let index = number as usize;
            let function = functions[index].body.as_ref().expect("only a body can be refused");
            match editors[index].body.as_ref().zip(origins[index].as_ref()) {
                Some((editor, own)) => function.refused_in(editor, own, refusal),
                None => function.refused(&Refusal::whole(refusal.reason)),
            }
        })?;
        let all = functions.iter().zip(editors).zip(&origins);
        let chosen = all.filter_map(|((function, editor), own)| {
            Some((function.body.as_ref().filter(|it| is_chosen(it))?, editor.body, own.as_ref()?))
        });
        driver.map(chosen.collect(), |(function, mut editor, own)| {
            let rewrite = function.rewritten(editor.as_mut(), own, &functions, &origins)?;
            driver.admit(&rewrite).map(|()| rewrite)
        })
    }

    /// The functions by their numbers. One that is not chosen, and cannot be read, has no body.
    fn parse_members<D: Driver>(
        &self,
        driver: &D,
    ) -> std::result::Result<Vec<Member<Function<'_>>>, D::Error> {
        let texts = self.members();
        let mut symbols = Vec::from_iter(texts.iter().map(|member| member.symbol));
        let bodies = driver.map(texts, |member| match member.body {
            Some(text) if is_chosen(driver, text.span()) => Ok(Some(text.parse()?)),
            other => Ok(other.and_then(|text| text.parse().ok())),
        })?;
        for (number, body) in (0..).zip(&bodies) {
            body.iter().for_each(|body| body.restrict(number, &mut symbols));
        }
        Ok(symbols.into_iter().zip(bodies).map(|(symbol, body)| Member { symbol, body }).collect())
    }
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

    /// Prints what `editor` has made of the function, or with none, removes that. `module` has the functions
    /// that may have been inlined, by their numbers, and `all_origins` has what reading them gave.
    pub(super) fn rewritten(
        &self,
        editor: Option<&mut Editor>,
        origins: &OriginsOf<Self>,
        module: &[Member<Function<'_>>],
        all_origins: &[Option<OriginsOf<Self>>],
    ) -> Result<Rewrite> {
        let Some(editor) = editor else {
            return Ok(Rewrite::changed(
                self,
                String::new(),
                super::History::default(),
                Vec::new(),
            ));
        };
        if !editor.has_changed() {
            return Ok(self.current_text());
        }
        let written = editor.written_in(origins, all_origins);
        let printed = written.and_then(|written| print::print(self, &written, Callees(module)));
        let print::Printed { text, history, numbers, .. } =
            printed.map_err(|it| self.refused(&it))?;
        Ok(Rewrite::changed(self, text, history, numbers))
    }

    /// The error, placed in the text, for what a pass has refused to do to the working copy.
    pub(super) fn refused_in(
        &self,
        editor: &Editor,
        origins: &OriginsOf<Self>,
        refusal: Refusal,
    ) -> crate::Error {
        self.refused(&origins.refusal(editor, refusal))
    }
}
