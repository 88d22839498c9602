//! Rewriting all the functions of a module together.

use meetpoint::calls::Member;
use meetpoint::edit::{Editor, OriginsOf, Refusal};

use super::{Rewrite, print};
use crate::error::Result;
use crate::{Function, FunctionText, Module};

/// The functions of a module by their numbers, as they were read.
#[derive(Clone, Copy, Default)]
pub(super) struct Callees<'f>(&'f [Member<Function<'f>>]);

impl<'f> Callees<'f> {
    pub(super) fn get(self, number: u32) -> Option<&'f Function<'f>> {
        self.0.get(number as usize)?.body.as_ref()
    }
}

impl Module<'_> {
    /// Reads every function into a working copy, runs `edit` on them all, and returns the module's new
    /// text. To do that on several threads, take the steps of this yourself.
    ///
    /// # Errors
    ///
    /// As for [`Function::rewrite`], for any function. `edit` names the one that it refuses by its number.
    pub fn rewrite(
        &self,
        edit: impl FnOnce(&mut [Member<Editor>]) -> std::result::Result<(), (u32, Refusal)>,
    ) -> Result<String> {
        let (texts, mut functions) = (self.members(), Vec::new());
        let mut symbols = Vec::from_iter(texts.iter().map(|member| member.symbol));
        let (mut editors, mut origins) = (Vec::new(), Vec::new());
        for (number, Member { symbol, body }) in (0..).zip(texts) {
            let (body, mut editor) =
                (body.map(FunctionText::parse).transpose()?, Editor::default());
            body.iter().for_each(|body| body.restrict(number, &mut symbols));
            origins.push(body.as_ref().map(|body| body.read_into(&mut editor)).transpose()?);
            editors.push(Member { symbol, body: body.is_some().then_some(editor) });
            functions.push(Member { symbol, body });
        }
        editors.iter_mut().zip(symbols).for_each(|(member, symbol)| member.symbol = symbol);
        let (mut refusal, mut rewrites) = (edit(&mut editors).err(), Vec::new());
        for (index, mut member) in editors.into_iter().enumerate() {
            let Some((function, own)) = functions[index].body.as_ref().zip(origins[index].as_ref())
            else {
                continue;
            };
            if let Some((_, it)) = refusal.take_if(|it| it.0 as usize == index) {
                let whole = || function.refused(&Refusal::whole(it.reason.clone()));
                let placed = |editor| function.refused_in(editor, own, it.clone());
                return Err(member.body.as_ref().map_or_else(whole, placed));
            }
            rewrites.push(function.rewritten(member.body.as_mut(), own, &functions, &origins)?);
        }
        Ok(self.write(rewrites))
    }
}

impl Function<'_> {
    /// Reads the function into `editor`, for passes on its whole module.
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
    ///
    /// # Errors
    ///
    /// As for [`rewrite`](Self::rewrite).
    pub fn rewritten(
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
    pub fn refused_in(
        &self,
        editor: &Editor,
        origins: &OriginsOf<Self>,
        refusal: Refusal,
    ) -> crate::Error {
        self.refused(&origins.refusal(editor, refusal))
    }
}
