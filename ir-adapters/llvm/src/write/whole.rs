//! Rewriting all the functions of a module together.

use meetpoint::calls::Member;
use meetpoint::edit::{Editor, OriginsOf, Refusal};

use super::{Rewrite, print};
use crate::Function;
use crate::error::Result;

/// The functions of a module by their numbers, as they were read.
#[derive(Clone, Copy, Default)]
pub(super) struct Callees<'f>(&'f [Member<Function<'f>>]);

impl<'f> Callees<'f> {
    pub(super) fn get(self, number: u32) -> Option<&'f Function<'f>> {
        self.0.get(number as usize)?.body.as_ref()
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
