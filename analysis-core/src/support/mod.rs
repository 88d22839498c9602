//! Flat data structures that the analyses share. None is public.

mod jump_tree;
mod lazy;
mod nest;
mod portable;
mod range_min;
mod shape;

pub(crate) use jump_tree::JumpTree;
pub(crate) use lazy::Lazy;
pub(crate) use nest::{Group, Nest};
pub(crate) use portable::{pop_if, push_if, select};
pub(crate) use range_min::RangeMin;
pub(crate) use shape::{Preorder, Shape};
