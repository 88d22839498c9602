//! An interpreter of the vocabulary of [`meetpoint::meaning`], one operation at a time.
//!
//! It computes with unbounded integers and then asks whether the result fits, so it shares no logic with
//! [`fold`](meetpoint::meaning::fold) or with the arithmetic of [`Int`](meetpoint::meaning::Int).
//!
//! ```
//! use meetpoint::meaning::{Constant, Flags, Op, Type};
//! use meetpoint_reference::vocabulary::{Operation, Outcome};
//!
//! let (byte, hundred) = (Type::Int(8), Constant::int(8, 100));
//! let add = |flags| Operation::new(Op::Add, flags, [byte]).outcomes(&[hundred, hundred]);
//! assert_eq!(add(Flags::NONE), [Outcome::Gives(vec![Constant::int(8, 200)])]);
//! assert_eq!(add(Flags::NO_SIGNED_WRAP), [Outcome::Gives(vec![Constant::Poison(byte)])]);
//! assert_eq!(add(Flags::TRAPS_ON_SIGNED_WRAP), [Outcome::Traps]);
//! ```
//!
//! | Topic | Here |
//! | --- | --- |
//! | Undef | Each operation that computes with one picks a value for it. Copies pass it on |
//! | Poison | It passes through all that computes. Where its value would decide a trap, a value is picked |
//! | Tuples | One stands as its fields, in order, among the operands or the results |
//! | Floats | They round to nearest. The flags that only allow other results, such as `REASSOCIATE`, change nothing |
//! | Pointers | One is an object and an offset. What needs its address is [`Outcome::Unknown`] |
//!
//! A [`Program`] is a whole function of these operations, on which to test a pass that works on memory.
//! [`Loops`] is one that counts, on which to test ranges, induction variables and the passes on loops.

mod floats;
mod integers;
mod memory;
mod operation;
mod pointers;
mod program;
mod samples;

pub use memory::Memory;
pub use operation::{Operation, Outcome};
pub use program::{Informative, Loops, Program};
pub use samples::samples;
