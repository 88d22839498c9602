//! The functions of a module, as their callers see them.

/// A function of a module, with some form of its body unless it is only declared.
#[derive(Clone, Debug)]
pub struct Member<B> {
    /// What the module says of it.
    pub symbol: Symbol,
    /// The IR's own function, an [`Outline`](super::Outline), or an [`Editor`](crate::edit::Editor).
    pub body: Option<B>,
}

impl<B> Member<B> {
    /// The same function, with another form of its body.
    pub fn map<'a, T>(&'a self, form: impl FnOnce(&'a B) -> T) -> Member<T> {
        Member { symbol: self.symbol, body: self.body.as_ref().map(form) }
    }
}

/// What a module says of a function. The default assumes the worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symbol {
    /// Who can call it, and whether its body is the one that will run.
    pub linkage: Linkage,
    /// Whether something names it other than as a described operand: the initialiser of a global, say.
    pub is_named_elsewhere: bool,
    /// Whether it is to be inlined.
    pub inlining: Inlining,
    /// It is inlined only into functions of the same family, such as those with the same target features.
    /// With none, nothing is inlined into it, nor it into anything.
    pub family: Option<u32>,
    /// A bit for each promise that it makes of all its code, such as that each loop ends. It takes only
    /// callees that make those too.
    pub promises: u32,
}

impl Symbol {
    /// A function with this `linkage`, in family 0.
    pub fn new(linkage: Linkage) -> Self {
        Self { linkage, family: Some(0), ..Self::default() }
    }

    /// Whether its body may be inlined into `caller`.
    pub fn fits_into(&self, caller: &Self) -> bool {
        self.linkage != Linkage::Replaceable
            && self.inlining != Inlining::Never
            && self.family.is_some_and(|family| caller.family == Some(family))
            && caller.promises & !self.promises == 0
    }

    /// Whether its callers may rely on what its body does not do.
    pub fn is_exact(&self) -> bool {
        matches!(self.linkage, Linkage::Private | Linkage::Public)
    }

    /// Whether it must stay though no body of the module names it.
    pub fn is_root(&self) -> bool {
        self.linkage != Linkage::Private || self.is_named_elsewhere
    }
}

/// Who can call a function, and whether its body is the one that will run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Linkage {
    /// Only this module can name it.
    Private,
    /// Other modules can name it too.
    Public,
    /// The linker may pick another body from the same source, which may have been optimised less.
    Equivalent,
    /// The linker may pick any other body.
    #[default]
    Replaceable,
}

/// What a function or a call asks of an inliner. Of two wishes, the greater counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Inlining {
    /// Nothing.
    #[default]
    Weighed,
    /// To be inlined more readily.
    Hinted,
    /// To be inlined wherever that can be done.
    Always,
    /// To be left alone.
    Never,
}
