//! Numbers for texts, which mean the same in every function of a module.
//!
//! Functions are read in parallel, so the numbers depend on chance. They are only ever compared.

use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;

#[derive(Default)]
pub(crate) struct Interner(RwLock<Tables>);

#[derive(Default)]
struct Tables {
    numbers: FxHashMap<Arc<str>, u32>,
    texts: Vec<Arc<str>>,
}

impl Interner {
    /// The number of `text`, which is not 0.
    pub(crate) fn number(&self, text: &str) -> u32 {
        let known =
            self.0.read().unwrap_or_else(PoisonError::into_inner).numbers.get(text).copied();
        known.unwrap_or_else(|| {
            let Tables { numbers, texts } =
                &mut *self.0.write().unwrap_or_else(PoisonError::into_inner);
            *numbers.entry(text.into()).or_insert_with_key(|text| {
                texts.push(text.clone());
                texts.len() as u32
            })
        })
    }

    /// The text with this `number`, if there is one.
    pub(crate) fn text(&self, number: u32) -> Option<Arc<str>> {
        let tables = self.0.read().unwrap_or_else(PoisonError::into_inner);
        tables.texts.get((number as usize).checked_sub(1)?).cloned()
    }
}
