//! The functions of a module, as a call graph and an inliner see them.

use std::borrow::Cow;

use meetpoint::calls::{Inlining, Linkage, Member, Symbol};
use meetpoint_text::Span;
use rustc_hash::FxHashMap;

use super::{FunctionText, Global, Module, Signature};
use crate::name::Name;
use crate::syntax::Kind;
use crate::{Attribute, Attributes, Function, Instruction, Opcode, OperandKind};

/// The attributes that a callee and its caller must agree on, besides most of those in quotes.
const FAMILY: [&str; 14] = [
    "null_pointer_is_valid",
    "strictfp",
    "ssp",
    "sspreq",
    "sspstrong",
    "safestack",
    "shadowcallstack",
    "noimplicitfloat",
    "noprofile",
    "nocf_check",
    "speculative_load_hardening",
    "vscale_range",
    "denormal_fpenv",
    "gc",
];

/// Attributes in quotes that say nothing about how the body is compiled.
const NEUTRAL: [&str; 3] = ["\"alloc-family\"", "\"tune-cpu\"", "\"frame-pointer\""];

/// With one of these, nothing is inlined into a function either.
const ALONE: [&str; 5] =
    ["naked", "optnone", "presplitcoroutine", "\"coroutine.presplit\"", "returns_twice"];

/// Intrinsics that mean something only in their own function, or that may unwind.
const BOUND: [&str; 13] = [
    "va_start",
    "localescape",
    "localrecover",
    "returnaddress",
    "addressofreturnaddress",
    "frameaddress",
    "sponentry",
    "icall.",
    "coro.",
    "eh.",
    "seh.",
    "wasm.",
    "experimental.",
];

impl Module<'_> {
    /// By the number of a function: its place among the entities.
    pub(crate) fn function_entities(&self) -> &[u32] {
        self.survey.function_entities.get_or_init(|| {
            let is_function = |&index: &u32| {
                let head = self.slice(self.outline.entities[index as usize].content);
                head.starts_with("define") || head.starts_with("declare")
            };
            (0..self.outline.entities.len() as u32).filter(is_function).collect()
        })
    }

    /// The number of the function that is `written` like `"@main"`.
    pub(crate) fn function_number(&self, written: &str) -> Option<u32> {
        let index = self.entity_index(written)? as u32;
        self.function_entities().binary_search(&index).ok().map(|number| number as u32)
    }

    /// The name of the function with this `number`, without sigil or quotes.
    pub fn function_name(&self, number: u32) -> Option<Cow<'_, str>> {
        let index = *self.function_entities().get(number as usize)?;
        Some(Name::after_sigil(self.entity_name(index as usize)).decoded())
    }

    /// Every function, declared or defined, in the order of the numbers that descriptions give them. A
    /// body can add to this: see [`Function::restrict`].
    pub fn members(&self) -> Vec<Member<FunctionText<'_>>> {
        let globals =
            self.function_entities().iter().map(|&index| Global::new(self, index as usize));
        let mut members =
            Vec::from_iter(globals.map(|_| Member { symbol: Symbol::default(), body: None }));
        let personalities = Vec::from_iter(self.functions().filter_map(FunctionText::personality));
        let is_mixed = personalities.windows(2).any(|pair| pair[0] != pair[1]);
        let mut families = FxHashMap::default();
        for body in self.functions() {
            let written = self.slice(body.syntax.head.name);
            let signature = self.global(written).and_then(Global::signature);
            let Some(number) = self.function_number(written) else { continue };
            let mut symbol = signature.map(|it| symbol(self, it)).unwrap_or_default();
            let personality = body.personality().filter(|_| is_mixed);
            let family = signature.and_then(|it| self.family(body, it)).map(|it| (it, personality));
            let next = families.len() as u32;
            symbol.family = family.map(|family| *families.entry(family).or_insert(next));
            // The numbers of the rest would have to close up.
            symbol.is_named_elsewhere |= matches!(body.symbol(), Name::Number(_));
            members[number as usize] = Member { symbol, body: Some(body) };
        }
        let mut start = 0;
        let bodies = self.functions().flat_map(|it| [it.syntax.head.name, it.syntax.body]);
        for skipped in bodies.chain([Span::new(self.text.len(), self.text.len())]) {
            for number in self.functions_named_in(Span::new(start, skipped.start())) {
                members[number as usize].symbol.is_named_elsewhere = true;
            }
            start = skipped.end();
        }
        members
    }

    /// The linkage of a definition with these `keywords`.
    pub(super) fn linkage(&self, keywords: Attributes<'_>) -> Linkage {
        let has_any = |names: &[&str]| keywords.iter().any(|it| names.contains(&it.name));
        let is_interposable = || {
            *self.survey.is_interposable.get_or_init(|| {
                let mut nodes = self.outline.metadata.iter().map(|node| self.slice(node.content));
                nodes.any(|it| it.contains("!\"SemanticInterposition\", i32 1"))
            })
        };
        if has_any(&["private", "internal"]) {
            Linkage::Private
        } else if has_any(&["linkonce_odr", "weak_odr", "available_externally"]) {
            Linkage::Equivalent
        } else if has_any(&["linkonce", "weak", "common"])
            || !has_any(&["dso_local", "hidden", "protected"]) && is_interposable()
        {
            Linkage::Replaceable
        } else {
            Linkage::Public
        }
    }

    fn functions_named_in(&self, span: Span) -> impl Iterator<Item = u32> {
        let may_name = self.slice(span).contains('@');
        let mut parser = self.parser(if may_name { span } else { Span::default() });
        let tokens = std::iter::from_fn(move || {
            (parser.kind() != Kind::End).then(|| (parser.kind(), parser.bump()))
        });
        let globals = tokens.filter(|&(kind, _)| kind == Kind::Global);
        globals.filter_map(|(_, span)| self.function_number(self.slice(span)))
    }

    /// What must be alike in a function that `body` is inlined into.
    fn family<'m>(
        &'m self,
        body: FunctionText<'_>,
        signature: Signature<'m>,
    ) -> Option<Vec<(&'m str, Option<&'m str>)>> {
        let attributes = signature.attributes();
        let is_missing =
            |it: Attribute<'_>| it.name.starts_with('#') && self.expand(it.name).is_none();
        let has_data = matches!(body.data().text(), "prefix" | "prologue");
        let matters = |it: &Attribute<'_>| {
            FAMILY.contains(&it.name)
                || it.name.starts_with("sanitize_")
                || it.name.starts_with('"') && !NEUTRAL.contains(&it.name)
        };
        // Every x86-64 has these, and Rust names them on each function that wraps an instruction.
        let is_baseline = |it: &Attribute<'_>| {
            it.name == "\"target-features\""
                && self.triple().is_some_and(|it| it.starts_with("x86_64"))
                && it.argument.is_some_and(|it| {
                    it.trim_matches('"').split(',').all(|it| matches!(it, "+sse" | "+sse2"))
                })
        };
        let matters = |it: &Attribute<'_>| matters(it) && !is_baseline(it);
        let is_alone = has_data
            || attributes.unexpanded().any(is_missing)
            || attributes.iter().any(|it| ALONE.contains(&it.name));
        (!is_alone)
            .then(|| attributes.iter().filter(matters).map(|it| (it.name, it.argument)).collect())
    }
}

fn symbol(module: &Module<'_>, signature: Signature<'_>) -> Symbol {
    let attributes = signature.attributes();
    let mut symbol = Symbol::new(module.linkage(signature.return_attributes()));
    // Its body is not what it seems.
    if attributes.has("naked") || attributes.has("presplitcoroutine") {
        symbol.linkage = Linkage::Replaceable;
    }
    let wishes = attributes.iter().map(|it| inlining(it.name));
    symbol.inlining =
        wishes.chain(signature.is_variadic().then_some(Inlining::Never)).max().unwrap_or_default();
    symbol.is_named_elsewhere = attributes.has("comdat");
    symbol.promises = attributes.has("mustprogress").into();
    symbol
}

/// What the attribute with this `name` asks of an inliner.
fn inlining(name: &str) -> Inlining {
    match name {
        "inlinehint" => Inlining::Hinted,
        "alwaysinline" => Inlining::Always,
        "noinline" => Inlining::Never,
        _ => Inlining::Weighed,
    }
}

impl<'m> FunctionText<'m> {
    /// A parser at what follows the attributes in the head.
    fn data(self) -> crate::syntax::Parser<'m> {
        let head = self.syntax.head.content;
        let signature = self
            .module
            .global(self.module.slice(self.syntax.head.name))
            .and_then(Global::signature);
        let start =
            signature.map_or(head.end(), |it| it.attributes_end().clamp(head.start(), head.end()));
        self.module.parser(Span::new(start, head.end()))
    }

    /// The like of `personality ptr @f`.
    pub(crate) fn personality(self) -> Option<&'m str> {
        let mut parser = self.data();
        while !parser.at_word("personality") {
            (parser.kind() != Kind::End).then(|| parser.skip().ok())??;
        }
        let start = parser.token.start;
        while !matches!(parser.kind(), Kind::End | Kind::Metadata) {
            parser.skip().ok()?;
        }
        Some(parser.slice(parser.since(start)))
    }
}

impl Instruction<'_> {
    /// Whether it calls an intrinsic that means something only in its own function, or that may unwind.
    pub(crate) fn is_bound(self) -> bool {
        let is_free =
            |name: &str| name.starts_with("experimental.noalias.") || name.starts_with("eh.typeid");
        self.intrinsic()
            .is_some_and(|name| BOUND.iter().any(|it| name.starts_with(it)) && !is_free(name))
    }
}

impl Function<'_> {
    /// Adds what only this body shows to the `symbols` of its module, in which it has `number`: the
    /// functions that it names inside constants, and what keeps it from being inlined.
    pub fn restrict(&self, number: u32, symbols: &mut [Symbol]) {
        let (module, operands) = (self.module(), &self.operands);
        let hidden = operands.list.iter().filter(|it| !matches!(it.kind, OperandKind::Global));
        let mut named = Vec::from_iter(
            hidden.chain(&operands.in_metadata).flat_map(|it| module.functions_named_in(it.span)),
        );
        for inst in self.all_instructions() {
            // Such an instruction may not list its operands.
            if inst.opcode() == Opcode::Unknown || inst.flags().contains(crate::Flag::Unknown) {
                named.extend(module.functions_named_in(inst.span()));
            }
        }
        named.into_iter().for_each(|named| symbols[named as usize].is_named_elsewhere = true);
        let (traits, own) = (self.traits(), &mut symbols[number as usize]);
        let is_special = |it: crate::module::Parameter<'_>| {
            ["swifterror", "inalloca", "preallocated", "swiftasync"]
                .iter()
                .any(|name| it.attributes.has(name))
                || it.attributes.has("byval") && self.copied_extent(it.attributes).is_none()
        };
        if traits.is_coroutine || self.signature().parameters().any(is_special) {
            own.linkage = Linkage::Replaceable;
        }
        if traits.is_coroutine || traits.has_funclets {
            own.family = None;
        } else if self.all_instructions().any(Instruction::is_bound)
            || !operands.in_metadata.is_empty() && self.has_value_in_metadata()
        {
            own.inlining = Inlining::Never;
        }
    }

    fn has_value_in_metadata(&self) -> bool {
        let is_debug =
            |inst: &Instruction<'_>| inst.intrinsic().is_some_and(|it| it.starts_with("dbg."));
        let mut others = self.all_instructions().filter(|inst| !is_debug(inst));
        others.any(|inst| {
            self.wrapped_in(inst.span()).iter().any(|it| matches!(it.kind, OperandKind::Value(_)))
        })
    }
}
