//! Which releases of LLVM may read a module, and so which rules hold for it.
//!
//! A text does not name its release, but what it holds rules out those that came before. Each rule
//! that has changed is answered here so that it is safe in all the releases that are left.

use meetpoint_text::Span;

use super::Module;
use crate::syntax::{Kind, Parser};
use crate::{Instruction, Opcode};

/// The oldest release of LLVM that can read a text, as far as we can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Release(u32);

impl Release {
    const OLDEST: Self = Self(14);
    /// No rule below has changed since.
    const SETTLED: Self = Self(18);
    /// No flag that we write has come since.
    const HAS_ALL_FLAGS: Self = Self(20);

    /// LLVM 14 needs a flag to read `ptr`, whereas every release reads `i32*`.
    pub(crate) fn reads_opaque_pointers(self) -> bool {
        self.0 >= 15
    }

    /// Earlier, an untrue `!range`, `!nonnull` or `!align` was undefined behaviour.
    pub(crate) fn has_poison_metadata(self) -> bool {
        self.0 >= 17
    }

    /// Earlier, a lane that a shuffle's mask left open was undef.
    pub(crate) fn has_poison_lanes(self) -> bool {
        self.0 >= 17
    }

    /// Whether it heeds `!coro.outside.frame`.
    pub(crate) fn keeps_slots_outside_frames(self) -> bool {
        self.0 >= 18
    }

    /// Earlier, where no data layout was written, `opt` took the default and `llc` the target's.
    pub(crate) fn takes_layout_from_triple(self) -> bool {
        self.0 >= 18
    }

    /// Whether it has `nneg` and `disjoint`, the first of the flags that LLVM 14 lacks.
    pub(crate) fn has_newer_flags(self) -> bool {
        self.0 >= 18
    }

    /// It looks no further once it has come to `enough`.
    fn of(module: &Module<'_>, enough: Self) -> Self {
        let is_x86 = module.triple().is_some_and(|it| it.starts_with("x86_64"));
        let is_aligned = is_x86 && module.data_layout().is_some_and(|it| it.contains("-i128:128"));
        let mut oldest = if is_aligned { Self(18) } else { Self::OLDEST };
        if oldest < enough {
            oldest = oldest.max(module.producer().map_or(oldest, Self));
        }
        let mut parser = module.parser(Span::new(0, module.text.len()));
        while parser.kind() != Kind::End && oldest < enough {
            oldest = oldest.max(first_to_read(&parser).map_or(Self::OLDEST, Self));
            parser.bump();
        }
        oldest
    }
}

/// The release that brought the token in view.
fn first_to_read(parser: &Parser<'_>) -> Option<u32> {
    Some(match (parser.kind(), parser.text()) {
        (Kind::Word, "ptr") => 15,
        (Kind::Word, "memory") => 16,
        (Kind::Word, "target") if parser.ahead().at(b'(') => 16,
        (Kind::Word, "nofpclass") => 17,
        (Kind::Word, "disjoint" | "nneg" | "splat" | "dead_on_unwind" | "writable") => 18,
        (Kind::Word, "range" | "nusw" | "initializes") => 19,
        (Kind::Word, "trunc") if matches!(parser.ahead().text(), "nuw" | "nsw") => 19,
        (Kind::Word, "getelementptr" | "inbounds") if parser.ahead().at_word("nuw") => 19,
        (Kind::Word, "samesign") => 20,
        (Kind::Word, "captures") => 21,
        (Kind::Word, "nocreateundeforpoison" | "ptrtoaddr") => 22,
        (Kind::Hash, record) if record.starts_with("#dbg_") => 19,
        // It gained a third parameter, the only token among them.
        (Kind::Global, "@llvm.coro.end") => {
            let mut rest = parser.ahead();
            let start = rest.token.start;
            rest.skip_parentheses().ok()?;
            rest.slice(rest.since(start)).contains(", token").then_some(18)?
        }
        _ => return None,
    })
}

impl Module<'_> {
    pub(crate) fn release(&self) -> Release {
        *self.release.get_or_init(|| Release::of(self, Release::SETTLED))
    }

    /// Whether no release before this one, which is at most 20, can read it. It may read the whole text.
    pub(crate) fn needs_release(&self, number: u32) -> bool {
        let closer =
            || self.closer_release.get_or_init(|| Release::of(self, Release::HAS_ALL_FLAGS));
        self.release().0 >= number || closer().0 >= number
    }

    /// The newest clang that made part of it. No vendor's number is above that of its LLVM.
    fn producer(&self) -> Option<u32> {
        let names = self.elements("!llvm.ident")?;
        let versions = names.into_iter().filter_map(|node| {
            let (_, version) = self.elements(node)?.first()?.split_once("clang version ")?;
            version.split('.').next()?.parse().ok()
        });
        versions.max()
    }
}

impl Instruction<'_> {
    /// Whether it is a `callbr` as LLVM 14 has it, with no label among its constraints. Its indirect
    /// targets are arguments too, no two targets are the same, and only the first has its result.
    /// That of an intrinsic counts too, since its indirect edges are as fixed.
    pub(crate) fn is_old_callbr(self) -> bool {
        let has_labels = |asm: &str| asm.rsplit('"').nth(1).is_some_and(|it| it.contains('!'));
        self.opcode() == Opcode::CallBr && !self.callee().is_some_and(|it| has_labels(it.text()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_an_older_release_cannot_read_rules_it_out() {
        for (text, oldest) in [
            ("declare void @f(i8*)", 14),
            ("; captures(none)\n@range = global [4 x i8] c\"nneg\"", 14),
            ("declare i1 @llvm.coro.end(i8*, i1)", 14),
            ("target triple = \"aarch64\" target datalayout = \"e-i128:128\"", 14),
            ("declare void @f(ptr)", 15),
            ("declare void @f(ptr) memory(none)", 16),
            ("!llvm.ident = !{!0} !0 = !{!\"Debian clang version 17.0.6\"}", 17),
            ("declare i1 @llvm.coro.end(ptr, i1, token)", 18),
            ("target triple = \"x86_64\" target datalayout = \"e-i128:128\"", 18),
            ("declare void @f(ptr captures(none)) !llvm.ident = !{!{!\"clang version 14.0\"}}", 21),
        ] {
            assert_eq!(Module::parse(text).unwrap().release(), Release(oldest), "{text}");
        }
    }
}
