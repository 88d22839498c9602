//! The functions of a file, whatever its IR. Each is read only as far as a job needs.

use std::borrow::Cow;

use super::{Listing, Outline, Source, clif, json};
use crate::arguments::Ir;
use crate::failure::Failure;
use crate::names::{self, Name};

#[expect(clippy::large_enum_variant, reason = "there is one at a time")]
pub enum Module<'a> {
    Llvm(meetpoint_llvm::Module<'a>),
    Mir(meetpoint_mir::Module<'a>),
    Sparse(meetpoint_sparse::Module<'a>),
    Clif(Vec<clif::Function>),
    Json(Vec<Outline<'static>>),
}

#[derive(Clone, Copy)]
pub enum FunctionText<'a> {
    Llvm(meetpoint_llvm::FunctionText<'a>),
    Mir(meetpoint_mir::FunctionText<'a>),
    Sparse(meetpoint_sparse::FunctionText<'a>),
    Clif(&'a clif::Function),
    Json(&'a Outline<'static>),
}

/// A function with its instructions.
#[allow(clippy::large_enum_variant, reason = "each thread holds one at a time")]
pub enum Body<'a> {
    Llvm(meetpoint_llvm::Function<'a>),
    Mir(meetpoint_mir::Function<'a>),
    Sparse(meetpoint_sparse::Function<'a>),
    Clif(&'a clif::Function),
}

/// Evaluates an expression with a [`Body`] as a reference to its own [`Listing`] type.
macro_rules! with_code {
    ($body:expr, |$listing:ident| $result:expr) => {
        match $body {
            $crate::input::Body::Llvm($listing) => $result,
            $crate::input::Body::Mir($listing) => $result,
            $crate::input::Body::Sparse($listing) => $result,
            &$crate::input::Body::Clif($listing) => $result,
        }
    };
}
pub(crate) use with_code;

impl Body<'_> {
    /// Whether we know the intrinsics and address spaces of its target.
    pub fn is_for_gpu(&self) -> bool {
        match self {
            Self::Llvm(function) => function.is_for_gpu(),
            Self::Mir(function) => function.is_for_gpu(),
            Self::Sparse(_) | Self::Clif(_) => false,
        }
    }
}

pub const NO_SEMANTICS: &str =
    "what instructions do is known for LLVM IR, MIR and Cranelift, not for Sparse";

/// Like [`with_code`], for the IRs that have rules for poison. The expression gives a `Result`.
macro_rules! with_semantics {
    ($body:expr, |$listing:ident| $result:expr) => {
        match $body {
            $crate::input::Body::Llvm($listing) => $result,
            $crate::input::Body::Mir($listing) => $result,
            &$crate::input::Body::Clif($listing) => $result,
            $crate::input::Body::Sparse(_) => {
                Err($crate::failure::Failure::new($crate::input::NO_SEMANTICS))
            }
        }
    };
}
pub(crate) use with_semantics;

impl<'a> Module<'a> {
    pub fn parse(source: &'a Source) -> Result<Self, Failure> {
        let text = &source.text;
        Ok(match source.ir {
            Ir::Llvm if source.dump.is_some() => {
                Self::Llvm(meetpoint_llvm::Module::parse(text)?.into_part())
            }
            Ir::Llvm => Self::Llvm(meetpoint_llvm::Module::parse(text)?),
            Ir::Mir => Self::Mir(meetpoint_mir::Module::parse(text)?),
            Ir::Sparse => Self::Sparse(meetpoint_sparse::Module::parse(text)?),
            Ir::Clif => Self::Clif(clif::parse(text)?),
            Ir::Json => Self::Json(json::parse(text)?),
        })
    }

    fn functions(&self) -> Vec<FunctionText<'_>> {
        match self {
            Self::Llvm(module) => module.functions().map(FunctionText::Llvm).collect(),
            Self::Mir(module) => module.functions().map(FunctionText::Mir).collect(),
            Self::Sparse(module) => module.functions().map(FunctionText::Sparse).collect(),
            Self::Clif(functions) => {
                functions.iter().filter(|f| f.is_defined()).map(FunctionText::Clif).collect()
            }
            Self::Json(outlines) => outlines.iter().map(FunctionText::Json).collect(),
        }
    }

    /// The functions that `typed` names, or else that it names when demangled; all for `None`.
    pub fn select(&self, typed: Option<&str>) -> Vec<FunctionText<'_>> {
        let all = self.functions();
        let Some(typed) = typed else { return all };
        let exact = names::closest(&all, |function| function.with_name(|it| it.distance(typed)));
        if !exact.is_empty() {
            return exact.into_iter().copied().collect();
        }
        // Demanglers differ in where they put spaces.
        let squeeze = |name: &str| name.replace(' ', "");
        let is_meant = |function: &FunctionText<'_>| {
            names::demangled(&function.name()).iter().any(|form| squeeze(form) == squeeze(typed))
        };
        all.into_iter().filter(is_meant).collect()
    }

    /// The name by which a person would ask for each function.
    pub fn typeable_names(&self) -> Vec<String> {
        self.functions().into_iter().map(FunctionText::typeable_name).collect()
    }
}

/// The outline of a function from one of our readers, whose block ids are positions in the file.
macro_rules! outline {
    ($name:expr, $graph:expr) => {{
        let (mut outline, graph) = (Outline::new($name), $graph);
        for block in graph.layout() {
            outline.push_block(
                graph.block_name(block),
                graph.successors_of(block).iter().map(|b| b.index()),
            );
        }
        outline
    }};
}

impl<'a> FunctionText<'a> {
    pub fn name(self) -> Cow<'a, str> {
        match self {
            Self::Llvm(function) => function.name(),
            Self::Mir(function) => function.name(),
            Self::Sparse(function) => function.name().into(),
            Self::Clif(function) => function.name.as_str().into(),
            Self::Json(outline) => Cow::Borrowed(&outline.name),
        }
    }

    fn with_name<T>(self, take: impl FnOnce(Name<'_>) -> T) -> T {
        let quoted = if let Self::Llvm(function) = self { function.quoted_name() } else { None };
        take(Name { plain: &self.name(), quoted: quoted.as_deref() })
    }

    pub fn shown_name(self) -> String {
        self.with_name(|name| name.to_string())
    }

    /// Demangled, if it can be.
    pub fn typeable_name(self) -> String {
        self.with_name(|name| {
            names::demangled(name.plain).into_iter().next().unwrap_or_else(|| name.label().into())
        })
    }

    pub fn outline(self) -> Result<Outline<'a>, Failure> {
        Ok(match self {
            Self::Llvm(function) => {
                let graph = function.control_flow()?;
                let mut outline = outline!(self.name(), &graph);
                let quoted = |(block, index)| Some((index, graph.quoted_block_name(block)?));
                outline.quoted_names = graph.layout().zip(0..).filter_map(quoted).collect();
                outline
            }
            Self::Mir(function) => outline!(self.name(), function.parse()?),
            Self::Sparse(function) => outline!(self.name(), function.parse()?),
            Self::Clif(f) => {
                Outline::of_graph(f.name.clone(), &f.code(), |block| f.name_of_block(block))
            }
            Self::Json(outline) => outline.clone(),
        })
    }

    pub fn body(self) -> Result<Body<'a>, Failure> {
        Ok(match self {
            Self::Llvm(function) => Body::Llvm(function.parse()?),
            Self::Mir(function) => Body::Mir(function.parse()?),
            Self::Sparse(function) => Body::Sparse(function.parse()?),
            Self::Clif(function) => Body::Clif(function),
            Self::Json(_) => {
                return Err(Failure::new("a JSON graph has no instructions or values"));
            }
        })
    }
}
