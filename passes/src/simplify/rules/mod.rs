//! The algebraic rules, by topic.
//!
//! A rule is `PATTERN => NEW;` or `PATTERN if GUARD => NEW;`:
//!
//! | In a pattern | Matches |
//! | --- | --- |
//! | `x`, `y`, `z` | Any value, and the same one each time |
//! | `a`, `b`, `c` | Any constant integer, likewise |
//! | `0`, `1`, `ones` | That constant |
//! | `(Add x a)`, `([And Or] x y)`, `({COMPARES} x y)` | The result of such an operation, whatever its flags. One that can be swapped is tried both ways, with a constant second |
//!
//! The new side has the same form, with Rust in braces for an operation or a constant, and in brackets
//! for flags: `({m.op} [m.flags] x {a + b})`. Constants are cut to the width that is needed, and so is
//! the result of an extension. The [`Match`] `m` tells what was matched.
//!
//! A rule fires only if the root cannot fail, the IR can make the new side, and that has the root's type
//! and no more instructions than it lets go. No rule may undo another: constants go second and are added
//! rather than subtracted, and casts move away from the leaves unless they cut.
//!
//! The tests prove each rule from its pattern, so a new one needs no test of its own.

/// A list of [`Rule`]s, in which `$m` is the [`Match`].
macro_rules! rules {
    ($m:ident; $($pattern:tt $(if $guard:expr)? => $new:tt;)*) => {
        &[$(Rule {
            #[cfg(test)]
            text: stringify!($pattern $(if $guard)? => $new),
            pattern: rules!(@pattern $pattern),
            needs: rules!(@pattern $pattern).needs(),
            rewrite: |$m| {
                rules!(@bind $m $pattern);
                $(if !$guard {
                    return None;
                })?
                $m.replace(&rules!(@new $new))
            },
        }),*]
    };

    (@pattern x) => { Pattern::Value(0) };
    (@pattern y) => { Pattern::Value(1) };
    (@pattern z) => { Pattern::Value(2) };
    (@pattern a) => { Pattern::Number(0) };
    (@pattern b) => { Pattern::Number(1) };
    (@pattern c) => { Pattern::Number(2) };
    (@pattern ones) => { Pattern::Literal(-1) };
    (@pattern ([$($op:ident)*] $($rest:tt)*)) => { rules!(@pattern ({&[$($op),*]} $($rest)*)) };
    (@pattern ($op:ident $($rest:tt)*)) => { rules!(@pattern ({&[$op]} $($rest)*)) };
    (@pattern ({$ops:expr} $($rest:tt)*)) => { Pattern::Op($ops, &[$(rules!(@pattern $rest)),*]) };
    (@pattern $number:literal) => { Pattern::Literal($number) };

    (@bind $m:ident ($ops:tt $($rest:tt)*)) => { $(rules!(@bind $m $rest);)* };
    (@bind $m:ident ones) => {};
    (@bind $m:ident $name:ident) => {
        #[allow(unused_variables, reason = "a rule need not read all that it matches")]
        let $name = rules!(@bound $m $name);
    };
    (@bind $m:ident $number:literal) => {};

    (@bound $m:ident x) => { $m.values[0]? };
    (@bound $m:ident y) => { $m.values[1]? };
    (@bound $m:ident z) => { $m.values[2]? };
    (@bound $m:ident a) => { $m.number(0)? };
    (@bound $m:ident b) => { $m.number(1)? };
    (@bound $m:ident c) => { $m.number(2)? };

    (@new ($op:ident $($rest:tt)*)) => { rules!(@new ({$op} $($rest)*)) };
    (@new ({$op:expr} [$flags:expr] $($rest:tt)*)) => {
        New::Op($op, $flags, &[$(rules!(@new $rest)),*])
    };
    (@new ({$op:expr} $($rest:tt)*)) => { rules!(@new ({$op} [Flags::NONE] $($rest)*)) };
    (@new {$leaf:expr}) => { New::from($leaf) };
    (@new $name:ident) => { New::from($name) };
    (@new $number:literal) => { New::Int(Int::new(Int::MOST_BITS, $number)) };
}

mod arithmetic;
mod bits;
mod casts;
mod compares;
mod known_bits;
mod matching;
mod pointers;
#[cfg(test)]
mod proof;
mod replacing;
mod selects;
mod tuples;

use meetpoint::edit::{Editor, Inst};
use meetpoint::meaning::{Flags, Int, Op, Op::*, Predicate::*};

use matching::{Match, Pattern};
use replacing::New;
pub(super) use replacing::Rewritten;

struct Rule {
    #[cfg(test)]
    text: &'static str,
    pattern: Pattern,
    needs: [u64; 3],
    rewrite: fn(&mut Match<'_>) -> Option<Rewritten>,
}

const EQ: Op = Compare(Eq);
const NE: Op = Compare(Ne);
const COMPARES: &[Op] = &[
    EQ,
    NE,
    Compare(Ult),
    Compare(Uge),
    Compare(Ugt),
    Compare(Ule),
    Compare(Slt),
    Compare(Sge),
    Compare(Sgt),
    Compare(Sle),
];

/// The rules whose root may be `op`.
#[inline]
fn rules_for(op: Op) -> &'static [Rule] {
    match op {
        Add | Sub | Mul | UDiv | SDiv | URem | SRem | UMin | UMax | SMin | SMax => {
            arithmetic::RULES
        }
        And | Or | Xor | Shl | LShr | AShr => bits::RULES,
        Trunc | ZExt | SExt | Bitcast | Copy | Freeze | FNeg => casts::RULES,
        Compare(_) => compares::RULES,
        Offset => pointers::RULES,
        Select => selects::RULES,
        Extract(_) => tuples::RULES,
        _ => &[],
    }
}

/// Applies the first rule that fits `inst`, which must be removable.
#[inline]
pub(super) fn rewrite(editor: &mut Editor, inst: Inst) -> Option<Rewritten> {
    Match::first(editor, inst, rules_for(editor.op(inst)))
}
