//! Adapters that stand for other adapters: pointers to them, and views that change part of them.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

#[cfg(feature = "code")]
use crate::code::{Code, InstKind, Operand, PhiInputs};
#[cfg(feature = "code")]
use crate::meaning::{
    Argument, Behavior, Description, OperandRole, RegisterAccess, Semantics, Type,
};
#[cfg(feature = "code")]
use crate::ssa::{Access, CopyPoint, CopyRules, StandIn, Variables};
#[cfg(feature = "code")]
use crate::uniformity::{Divergence, Rule};
use crate::{Cfg, Edge, Predecessors, Sink};

/// An adapter with some of its methods replaced, as its [`Overrides`] say.
///
/// It implements each of this crate's reading traits that the adapter does, with the same ids.
///
/// ```
/// use meetpoint::{Cfg, DominatorTree, Overrides, Sink, View};
///
/// /// Follows only the first edge out of each block.
/// struct HappyPath;
///
/// impl<C: Cfg> Overrides<C> for HappyPath {
///     fn successors(&self, base: &C, block: C::Block, out: &mut Sink<C::Block>) {
///         out.extend(Sink::new().collect(|all| base.successors(block, all)).take(1));
///     }
/// }
///
/// let diamond: [&[usize]; 4] = [&[1, 2], &[3], &[3], &[]];
/// let cfg = meetpoint::from_fn([0], |b, out| out.extend(diamond[b]));
/// assert!(DominatorTree::new(&View::new(&cfg, HappyPath)).dominates(1, 3));
/// ```
#[derive(Debug)]
pub struct View<'c, C: ?Sized, O> {
    base: &'c C,
    overrides: O,
}

impl<'c, C: ?Sized, O: Overrides<C>> View<'c, C, O> {
    /// `base`, as `overrides` change it.
    pub fn new(base: &'c C, overrides: O) -> Self {
        Self { base, overrides }
    }
}

/// From one list of each trait's items, writes [`Overrides`], and the trait's impls for [`View`] and
/// for pointers. In a signature, `C` is the adapter that is stood for.
macro_rules! forward {
    ($(#[$gate:meta] $trait:ident { $(type $type:ident;)* $(fn $method:ident($($name:ident: $ty:ty),*) $(-> $out:ty)? $(=> $default:ident)?;)* })*) => {
        /// What a [`View`] changes in the adapter `C`.
        ///
        /// There is a method for each method of the reading traits, which is also given the adapter,
        /// and by default asks it. Write those that should answer otherwise, and keep them
        /// consistent: new successors, say, need new predecessors and new branch arguments.
        pub trait Overrides<C: ?Sized> {$($(
            #[doc = concat!("Stands in for [`", stringify!($trait), "::", stringify!($method), "`].")]
            #[$gate]
            #[inline]
            fn $method(&self, base: &C, $($name: $ty),*) $(-> $out)? where C: $trait {
                by_default!($($default)?; self, base.$method($($name),*))
            }
        )*)*}

        $(
            #[$gate]
            impl<C: $trait + ?Sized, O: Overrides<C>> $trait for View<'_, C, O> {
                $(type $type = <C as $trait>::$type;)*
                $(
                    #[inline]
                    fn $method(&self, $($name: $ty),*) $(-> $out)? {
                        self.overrides.$method(self.base, $($name),*)
                    }
                )*
            }
            #[$gate]
            forward_through_pointers! {
                $trait { $(type $type;)* $(fn $method(&self $(, $name: $ty)*) $(-> $out)?;)* }
            }
        )*
    };
}

macro_rules! by_default {
    (; $this:ident, $call:expr) => { $call };
    ($default:ident; $this:ident, $base:ident.$method:ident($($name:ident),*)) => {
        $default($this, $base, $($name),*)
    };
}

/// The description of `base`, unless `overrides` gives the instruction another behaviour.
#[cfg(feature = "code")]
fn describe_or_behave<C: Semantics + ?Sized>(
    overrides: &(impl Overrides<C> + ?Sized),
    base: &C,
    inst: C::Inst,
    out: &mut Description<C::Value>,
) {
    let (mut own, mut roles) = (Sink::new(), Sink::new());
    let behavior = overrides.behavior(base, inst, &mut roles);
    base.describe(inst, out);
    if behavior != base.behavior(inst, &mut own) || own.items != roles.items {
        let passed = core::mem::take(&mut out.passed);
        *out = Description { passed, roles, ..Description::default() };
        out.behaves(behavior);
    }
}

macro_rules! forward_through_pointers {
    ($trait:ident $items:tt) => {
        forward_through_pointers!(&C: $trait $items);
        forward_through_pointers!(&mut C: $trait $items);
        forward_through_pointers!(Box<C>: $trait $items);
    };
    ($pointer:ty: $trait:ident {
        $(type $type:ident;)* $(fn $method:ident(&self $(, $name:ident: $ty:ty)*) $(-> $out:ty)?;)*
    }) => {
        impl<C: $trait + ?Sized> $trait for $pointer {
            $(type $type = <C as $trait>::$type;)*
            $(
                #[inline]
                fn $method(&self, $($name: $ty),*) $(-> $out)? {
                    (**self).$method($($name),*)
                }
            )*
        }
    };
}

forward! {
    #[cfg(not(any()))]
    Cfg {
        type Block;
        type Numbering;
        fn entries(out: &mut Sink<C::Block>);
        fn successors(block: C::Block, out: &mut Sink<C::Block>);
        fn blocks(out: &mut Sink<C::Block>);
        fn block_count_hint() -> usize;
    }
    #[cfg(not(any()))]
    Predecessors {
        fn predecessors(block: C::Block, out: &mut Sink<C::Block>);
    }
    #[cfg(feature = "code")]
    Code {
        type Inst;
        type InstNumbering;
        type Value;
        type ValueNumbering;
        fn parameters(block: C::Block, out: &mut Sink<C::Value>);
        fn instructions(block: C::Block, out: &mut Sink<C::Inst>);
        fn operands(inst: C::Inst, out: &mut Sink<Operand<C::Block, C::Value>>);
        fn kind(inst: C::Inst) -> InstKind;
        fn phi_inputs() -> PhiInputs;
        fn same_constant(inst: C::Inst, first: usize, second: usize) -> bool;
    }
    #[cfg(feature = "code")]
    Semantics {
        fn behavior(inst: C::Inst, roles: &mut Sink<(C::Value, OperandRole)>) -> Behavior;
        fn describe(inst: C::Inst, out: &mut Description<C::Value>) => describe_or_behave;
        fn value_type(value: C::Value) -> Type;
        fn argument(argument: C::Value) -> Argument;
        fn is_well_defined_argument(argument: C::Value) -> bool;
        fn registers(inst: C::Inst, out: &mut Sink<RegisterAccess>);
        fn local_promises(inst: C::Inst) -> Vec<String>;
    }
    #[cfg(feature = "code")]
    Divergence {
        fn value_rules(out: &mut Sink<(C::Value, Rule)>);
        fn branch_rules(out: &mut Sink<(C::Block, Rule)>);
        fn is_early_terminator(inst: C::Inst) -> bool;
    }
    #[cfg(feature = "code")]
    Variables {
        type Value;
        type ValueNumbering;
        fn variables(out: &mut Sink<C::Value>);
        fn accesses(block: C::Block, out: &mut Sink<Access<C::Value>>);
        fn fits(variable: C::Value, value: C::Value) -> bool;
        fn stand_in(value: C::Value) -> StandIn<C::Block>;
    }
    #[cfg(feature = "code")]
    CopyRules {
        fn can_share(a: C::Value, b: C::Value) -> bool;
        fn can_split(edge: Edge<C::Block>) -> bool;
        fn copy_point(edge: Edge<C::Block>) -> CopyPoint<C::Inst>;
        fn is_made_on_edge(inst: C::Inst, operand: usize) -> bool;
        fn reads_part(inst: C::Inst, operand: usize) -> bool;
    }
}
